import type { LimitReading } from '../../clients/limits';
import type { QuotaLimit, QuotaPoint, QuotaShare } from '../../model/quota';
import { HOUR, MINUTE, toTimestamp, type Ms } from '../../model/units';
import { groupBy } from '../../util/group-by';

export interface QuotaReading extends LimitReading {
  /** Null once the session is deleted. */
  sessionId: string | null;
}

/** The reset of one window wanders by a few seconds from reading to reading. */
const RESET_JITTER: Ms = 2 * MINUTE;
/** What went in a longer silence was probably used elsewhere: in a chat, or on another machine. */
const LONGEST_SILENCE: Ms = 15 * MINUTE;
const MAX_POINTS = 400;
/** Readings come in whole percents, so a pace over less time would be mostly rounding. */
const SHORTEST_PACE: Ms = 10 * MINUTE;
/** An hour's pace says nothing of a week, which has nights in it. */
const LONGEST_FORECAST: Ms = 12 * HOUR;

function isSameWindow(first: QuotaReading, second: QuotaReading): boolean {
  return Math.abs((first.resetsAt ?? 0) - (second.resetsAt ?? 0)) <= RESET_JITTER;
}

/** Each rise goes to the session that reported it. Readings are coarse, so this evens out slowly. */
function sharesOf(window: QuotaReading[], titleOf: (sessionId: string) => string): QuotaShare[] {
  const shares = new Map<string, number>();
  const latest = window.at(-1)?.used ?? 0;
  let highest = 0;
  for (const [at, { sessionId, used: read, at: time }] of window.entries()) {
    // A provider may take some use back, and the shares must not come to more than is left.
    const used = Math.min(read, latest);
    const isWatched = time - (window[at - 1]?.at ?? -Infinity) <= LONGEST_SILENCE;
    const rise = isWatched ? Math.max(0, used - highest) : 0;
    if (sessionId !== null) shares.set(sessionId, (shares.get(sessionId) ?? 0) + rise);
    highest = Math.max(highest, used);
  }
  return [...shares]
    .map(([sessionId, share]) => ({
      sessionId,
      title: titleOf(sessionId),
      share: Number(share.toFixed(6)),
    }))
    .sort((first, second) => second.share - first.share);
}

/** Over the readings of the last hour or, where those span too little, since the window opened. */
function paceOf(window: QuotaReading[], latest: QuotaReading): number | null {
  const { at, used, resetsAt, windowMs } = latest;
  if (resetsAt === null || windowMs === null || windowMs > LONGEST_FORECAST) return null;
  const bases = [window.find((it) => at - it.at <= HOUR), { at: resetsAt - windowMs, used: 0 }];
  const base = bases.find((it) => it && at - it.at >= SHORTEST_PACE);
  return base ? (Math.max(0, used - base.used) / (at - base.at)) * HOUR : null;
}

function pointOf({ at, used, resetsAt }: QuotaReading): QuotaPoint {
  return { at: toTimestamp(at), used, resetsAt: resetsAt === null ? null : toTimestamp(resetsAt) };
}

/** The highest reading of each slice of time, which is all that a chart can show. */
function thinned(readings: QuotaReading[]): QuotaReading[] {
  if (readings.length <= MAX_POINTS) return readings;
  const start = readings[0]?.at ?? 0;
  const sliceMs = ((readings.at(-1)?.at ?? 0) - start) / MAX_POINTS + 1;
  const slices = groupBy(readings, ({ at }) => String(Math.floor((at - start) / sliceMs)));
  return [...slices.values()].map((slice) =>
    slice.reduce((most, it) => (it.used >= most.used ? it : most)),
  );
}

/** Subscriptions first, and of one account the shortest window first. */
export function limitsOf(
  readings: readonly QuotaReading[],
  titleOf: (sessionId: string) => string,
): QuotaLimit[] {
  const inOrder = readings.toSorted((first, second) => first.at - second.at);
  const series = groupBy(inOrder, ({ account, name }) => `${account} ${name}`);
  const limits = [...series].map(([id, all]): QuotaLimit => {
    const latest = all.at(-1) ?? all[0];
    const window =
      latest.billing === 'subscription' ? all.filter((it) => isSameWindow(it, latest)) : [];
    const shares = sharesOf(window, titleOf);
    const rest = shares.reduce((left, { share }) => left - share, latest.used);
    return {
      id,
      ...latest,
      ...pointOf(latest),
      history: thinned(all).map(pointOf),
      shares,
      unrecorded: Number(Math.max(0, rest).toFixed(6)),
      pace: paceOf(window, latest),
    };
  });
  return limits.sort(
    (first, second) =>
      second.billing.localeCompare(first.billing) ||
      first.account.localeCompare(second.account) ||
      (first.windowMs ?? 0) - (second.windowMs ?? 0),
  );
}
