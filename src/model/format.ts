import type { Call } from './trace';
import { DAY, HOUR, KIB, MIB, MINUTE, SECOND } from './units';
import type { EpochMs, Ms, Timestamp, Tokens, Usd } from './units';

const LOCALE = 'en-US';
const SMALLEST_USD = 0.0001;

/** Making a formatter takes milliseconds, which the extension's activation should not pay. */
function onFirstUse<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

const numbers = (options?: Intl.NumberFormatOptions) =>
  onFirstUse(() => new Intl.NumberFormat(LOCALE, options));
const times = (options: Intl.DateTimeFormatOptions) =>
  onFirstUse(() => new Intl.DateTimeFormat(undefined, options));
const dollars = (minimumFractionDigits: number, maximumFractionDigits: number) =>
  numbers({ style: 'currency', currency: 'USD', minimumFractionDigits, maximumFractionDigits });

const whole = numbers();
const compact = numbers({ notation: 'compact', maximumSignificantDigits: 3 });
const cents = dollars(2, 2);
const tenthsOfCents = dollars(3, 3);
const hundredthsOfCents = dollars(4, 4);
const exactDollars = dollars(2, 8);
const clock = times({ timeStyle: 'short' });
const dayAndClock = times({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
const fullDay = times({ dateStyle: 'medium' });
const fullTime = times({ dateStyle: 'medium', timeStyle: 'medium' });

export function formatCount(count: number): string {
  return whole().format(count);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

export function formatTokens(tokens: Tokens): string {
  return compact().format(tokens).replace('K', 'k');
}

/** Small sums get more places, so that nothing that cost money reads as zero. */
export function formatUsd(usd: Usd): string {
  if (usd === 0 || usd >= 0.0995) return cents().format(usd);
  if (usd >= 0.00995) return tenthsOfCents().format(usd);
  return usd >= SMALLEST_USD ? hundredthsOfCents().format(usd) : `<$${SMALLEST_USD}`;
}

export function formatExactUsd(usd: Usd): string {
  return exactDollars().format(usd);
}

/** Only none is 0% and only all is 100%. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  if (share < 1 && share > 0.99) return '99%';
  return `${Math.round(share * 100)}%`;
}

/** Failure rates are small, so one under 10% keeps a decimal. */
export function formatRate(rate: number): string {
  const percent = 100 * rate;
  if (percent === 0 || percent >= 10) return formatShare(rate);
  return percent < 0.1 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

const DURATION_UNITS = [
  { size: DAY, name: 'd', partSize: HOUR, partName: 'h' },
  { size: HOUR, name: 'h', partSize: MINUTE, partName: 'm' },
  { size: MINUTE, name: 'm', partSize: SECOND, partName: 's' },
];

export function formatDuration(duration: Ms): string {
  if (Math.round(duration) < SECOND) return `${Math.round(duration)}ms`;
  if (duration < 10 * SECOND) return `${Number((duration / SECOND).toFixed(1))}s`;
  const rounded = Math.round(duration / SECOND) * SECOND;
  const unit = DURATION_UNITS.find(({ size }) => rounded >= size);
  if (!unit) return `${rounded / SECOND}s`;
  const major = `${Math.floor(rounded / unit.size)}${unit.name}`;
  const part = Math.floor((rounded % unit.size) / unit.partSize);
  return part === 0 ? major : `${major} ${part}${unit.partName}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < KIB) return `${bytes} B`;
  if (bytes >= KIB * MIB) return `${(bytes / KIB / MIB).toFixed(2)} GB`;
  return bytes < MIB ? `${(bytes / KIB).toFixed(1)} KB` : `${(bytes / MIB).toFixed(1)} MB`;
}

/** The time of day, with the date unless it is today. In another year, the date alone. */
export function formatWhen(time: Timestamp | EpochMs): string {
  const date = new Date(time);
  if (date.getFullYear() !== new Date().getFullYear()) return fullDay().format(date);
  const isToday = date.toDateString() === new Date().toDateString();
  return (isToday ? clock : dayAndClock)().format(date);
}

export function formatFullTime(time: Timestamp | EpochMs): string {
  return fullTime().format(new Date(time));
}

/** A model's name without the vendor's prefix and date, for a narrow column. */
export function shortModel(model: string): string {
  return model.replace(/^(.*[/.])?claude-/, '').replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, '');
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast((part) => part !== '') ?? path;
}

/** A path as it reads from inside the workspace. */
export function relativePath(path: string, workspace: string | null): string {
  if (!workspace || !path.startsWith(workspace)) return path;
  return /^[\\/]./.test(path.slice(workspace.length)) ? path.slice(workspace.length + 1) : path;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

/** How full the context was: "118k of 200k (59%)". */
export function contextText(
  { contextTokens, contextWindow }: Call,
  compactsAt: Tokens | null = null,
): string {
  if (contextTokens === null) return '';
  if (compactsAt !== null) {
    const share = formatShare(contextTokens / compactsAt);
    return `${formatTokens(contextTokens)}, compacts at ${formatTokens(compactsAt)} (${share})`;
  }
  if (contextWindow === null) return `${formatTokens(contextTokens)}, window unknown`;
  const share = formatShare(contextTokens / contextWindow);
  return `${formatTokens(contextTokens)} of ${formatTokens(contextWindow)} (${share})`;
}
