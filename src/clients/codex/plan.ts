import { MINUTE, SECOND, type EpochMs } from '../../model/units';
import { headerValue } from '../../model/wire';
import { asNumber, asObject, asString, tryParseJson, type JsonObject } from '../../util/json';
import type { Plan } from '../client';
import { numberIn, planGauge, windowName, type Gauge } from '../gauge';

const LIMITS_EVENT = 'codex.rate_limits';

export const chatGptPlan: Plan = {
  pays: (headers) => Boolean(headerValue(headers, 'chatgpt-account-id')),
  limitsIn(headers, events) {
    const announced = events
      .filter(({ data }) => data.includes(LIMITS_EVENT))
      .map(({ data }) => asObject(tryParseJson(data)) ?? {})
      .filter(({ type }) => type === LIMITS_EVENT);
    if (announced.length > 0) return announced.flatMap(windowsInEvent);
    return windowsOf((window, name) => {
      return numberIn(headers.get(`x-codex-${window}-${name.replaceAll('_', '-')}`));
    });
  },
};

/** Codex gives a percentage, in headers or in an event, and says how long each window is. */
function windowsOf(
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
    return planGauge('Codex', name, windowMs, percent / 100, field(window, 'reset_at'));
  });
}

function windowsInEvent(event: JsonObject): Gauge[] {
  const pool = asString(event.metered_limit_name) ?? 'codex';
  const windows = asObject(event.rate_limits);
  return windowsOf(
    (window, name) => asNumber(asObject(windows?.[window])?.[name]),
    pool === 'codex' ? '' : pool,
  );
}

/** A rollout repeats the headers. Older versions give a reset as the seconds since `at`. */
export function windowsInRollout(limits: JsonObject, at: EpochMs): Gauge[] {
  const pool = asString(limits.limit_id) ?? 'codex';
  const field = (window: string, name: string) => {
    const fields = asObject(limits[window]);
    if (name !== 'reset_at') return asNumber(fields?.[name]);
    const wait = asNumber(fields?.resets_in_seconds);
    return wait === undefined ? asNumber(fields?.resets_at) : Math.round(at / SECOND) + wait;
  };
  return windowsOf(field, pool === 'codex' ? '' : pool);
}
