import { shortModel } from '../model/format';
import type { StreamEvent } from '../model/message';
import { DAY, HOUR, MINUTE, SECOND, type EpochMs, type Ms } from '../model/units';
import type { HeaderList } from '../model/wire';
import { asNumber } from '../util/json';
import { CLIENTS } from '.';
import { numberIn, type Gauge } from './gauge';

export interface LimitReading extends Gauge {
  at: EpochMs;
}

/** What a response is read for limits by. */
export interface LimitSources {
  upstream: string;
  model: string | null;
  at: EpochMs;
  headers: HeaderList;
  events: StreamEvent[];
}

const KEY_LIMIT = /^(?:anthropic-ratelimit-([a-z-]+)-limit|x-ratelimit-limit-([a-z-]+))$/;
const DURATION_PART = /(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h|d)/g;
const UNITS: Record<string, Ms | undefined> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** A reset further off than this is a misread unit. */
const LONGEST_WINDOW: Ms = 400 * DAY;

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

function keyLimits(
  headers: ReadonlyMap<string, string>,
  { upstream, model, at }: LimitSources,
): Gauge[] {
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
  const headers = new Map(sources.headers.map(([name, value]) => [name.toLowerCase(), value]));
  const ofPlans = CLIENTS.flatMap(({ plan }) => plan?.limitsIn(headers, sources.events) ?? []);
  return [...ofPlans, ...keyLimits(headers, sources)]
    .filter(({ used }) => used >= 0)
    .map(({ used, resetsAt, ...gauge }) => ({
      ...gauge,
      at,
      used: Math.min(1, used),
      resetsAt: resetsAt !== null && Math.abs(resetsAt - at) < LONGEST_WINDOW ? resetsAt : null,
    }));
}
