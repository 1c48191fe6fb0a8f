import { asNumber, asObject, asString, tryParseJson, type JsonObject } from '../model/json';
import { formatDuration, shortModel } from '../model/format';
import type { StreamEvent } from '../model/message';
import type { QuotaLimit } from '../model/quota';
import { DAY, HOUR, MINUTE, SECOND, type EpochMs, type Ms } from '../model/units';
import type { HeaderList } from '../model/wire';

export interface LimitReading extends Pick<
  QuotaLimit,
  'account' | 'name' | 'billing' | 'windowMs' | 'allowance' | 'used'
> {
  at: EpochMs;
  resetsAt: EpochMs | null;
}

/** What a response is read for limits by. */
export interface LimitSources {
  upstream: string;
  model: string | null;
  at: EpochMs;
  headers: HeaderList;
  events: StreamEvent[];
}

type Gauge = Omit<LimitReading, 'at'>;
type Headers = ReadonlyMap<string, string>;

const ABOUT_LIMITS = /ratelimit|^x-codex-/i;
const CODEX_EVENT = 'codex.rate_limits';
const CLAUDE_WINDOW = /^anthropic-ratelimit-unified-(\d+)([hd])(?:[_-](\w+))?-utilization$/;
const KEY_LIMIT = /^(?:anthropic-ratelimit-([a-z-]+)-limit|x-ratelimit-limit-([a-z-]+))$/;
const DURATION_PART = /(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h|d)/g;
const UNITS: Record<string, Ms | undefined> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** A reset further off than this is a misread unit. */
const LONGEST_WINDOW: Ms = 400 * DAY;

function numberIn(text: string | undefined): number | undefined {
  return text?.trim() ? asNumber(Number(text)) : undefined;
}

function windowName(windowMs: Ms): string {
  if (windowMs === 7 * DAY) return 'weekly';
  return windowMs % HOUR === 0 && windowMs < DAY
    ? `${windowMs / HOUR}-hour`
    : formatDuration(windowMs);
}

function subscription(
  account: string,
  name: string,
  windowMs: Ms | null,
  used: number,
  resetSeconds?: number,
): Gauge {
  const resetsAt = resetSeconds ? resetSeconds * SECOND : null;
  return { account, name, billing: 'subscription', windowMs, allowance: null, used, resetsAt };
}

/** Anthropic gives a fraction. */
function claudeWindows(headers: Headers): Gauge[] {
  return [...headers].flatMap(([header, value]) => {
    const [, count, unit = '', model] = CLAUDE_WINDOW.exec(header) ?? [];
    const used = numberIn(value);
    if (!count || used === undefined) return [];
    const windowMs = Number(count) * (UNITS[unit] ?? 0);
    const name = model ? `${windowName(windowMs)}, ${model}` : windowName(windowMs);
    const reset = numberIn(headers.get(header.replace(/utilization$/, 'reset')));
    return subscription('Claude', name, windowMs, used, reset);
  });
}

/** Codex gives a percentage, in headers or in an event, and says how long each window is. */
function codexWindows(
  field: (window: string, name: string) => number | undefined,
  pool = '',
): Gauge[] {
  return ['primary', 'secondary'].flatMap((window) => {
    const percent = field(window, 'used_percent');
    const minutes = field(window, 'window_minutes');
    // A plan with one window fills the other's fields with zeros.
    if (percent === undefined || minutes === 0) return [];
    const windowMs = minutes ? minutes * MINUTE : null;
    const name = (windowMs ? windowName(windowMs) : window) + (pool && `, ${pool}`);
    return subscription('Codex', name, windowMs, percent / 100, field(window, 'reset_at'));
  });
}

function codexEvent(event: JsonObject): Gauge[] {
  const pool = asString(event.metered_limit_name) ?? 'codex';
  const windows = asObject(event.rate_limits);
  return codexWindows(
    (window, name) => asNumber(asObject(windows?.[window])?.[name]),
    pool === 'codex' ? '' : pool,
  );
}

/** Anthropic gives a time, and OpenAI a duration such as `6m0s`. */
function resetOf(text: string, at: EpochMs): EpochMs | null {
  if (/^\d{4}-/.test(text)) return asNumber(Date.parse(text)) ?? null;
  const parts = [...text.matchAll(DURATION_PART)];
  if (parts.length === 0) return null;
  return parts.reduce(
    (time, [, count, unit = '']) => time + Number(count) * (UNITS[unit] ?? 0),
    at,
  );
}

function keyLimits(headers: Headers, { upstream, model, at }: LimitSources): Gauge[] {
  return [...headers].flatMap(([header, value]): Gauge[] => {
    const unit = KEY_LIMIT.exec(header)?.slice(1).find(Boolean);
    if (!unit) return [];
    const sibling = (word: string) => headers.get(header.replace('-limit', `-${word}`));
    const [allowance, remaining] = [numberIn(value), numberIn(sibling('remaining'))];
    if (!allowance || allowance < 0 || remaining === undefined) return [];
    return [
      {
        account: model ? `${upstream} · ${shortModel(model)}` : upstream,
        name: unit.replaceAll('-', ' '),
        billing: 'metered',
        windowMs: null,
        allowance,
        used: Math.max(0, 1 - remaining / allowance),
        resetsAt: resetOf(sibling('reset') ?? '', at),
      },
    ];
  });
}

/** What one response says of the account's limits. */
export function limitReadingsOf(sources: LimitSources): LimitReading[] {
  const { at } = sources;
  const about = sources.headers.filter(([name]) => ABOUT_LIMITS.test(name));
  const headers = new Map(about.map(([name, value]) => [name.toLowerCase(), value]));
  const events = sources.events
    .filter(({ data }) => data.includes(CODEX_EVENT))
    .map(({ data }) => asObject(tryParseJson(data)) ?? {})
    .filter(({ type }) => type === CODEX_EVENT);
  if (headers.size + events.length === 0) return [];
  const inHeader = (window: string, name: string) =>
    numberIn(headers.get(`x-codex-${window}-${name.replaceAll('_', '-')}`));
  const codex = events.length > 0 ? events.flatMap(codexEvent) : codexWindows(inHeader);
  return [...claudeWindows(headers), ...codex, ...keyLimits(headers, sources)]
    .filter(({ used }) => used >= 0)
    .map(({ used, resetsAt, ...gauge }) => ({
      ...gauge,
      at,
      used: Math.min(1, used),
      resetsAt: resetsAt !== null && Math.abs(resetsAt - at) < LONGEST_WINDOW ? resetsAt : null,
    }));
}
