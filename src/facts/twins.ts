import { hash } from 'node:crypto';
import { SECOND, type EpochMs, type Ms } from '../model/units';
import type { Usage } from '../model/usage';
import type { CallFacts } from './facts';

// A call that was captured is in its client's transcript too. The two records are twins, and only
// the wire's is counted.

/** How far a client's times may be from the relay's. */
export const TWIN_SLACK: Ms = 2 * SECOND;

/** What is compared of a wire call. */
export interface WireRecord {
  id: string;
  journalId: string;
  startedAt: EpochMs;
  replyKey: number | null;
  usage: Usage | null;
}

/** A reply's id, in the eight bytes that the index can spare for it. */
export function replyKeyOf(replyId: string | null): number | null {
  return replyId === null ? null : Number.parseInt(hash('sha256', replyId).slice(0, 13), 16);
}

/** What a transcript's call is known by: its reply's id, or else its counts. */
export function twinKeyOf(replyId: string | null, usage: Usage | null): string | null {
  return (
    replyId ?? (usage && [usage.input, usage.cacheRead, usage.cacheWrite, usage.output].join())
  );
}

export function wireRecordOf({ id, journalId, startedAt, replyId, charge }: CallFacts): WireRecord {
  const usage = charge.metering?.usage ?? null;
  return { id, journalId, startedAt, replyKey: replyKeyOf(replyId), usage };
}

/** For a call with no reply id: whether the wire call was made in its time, with its counts. */
export function isAlike(read: CallFacts, wire: WireRecord): boolean {
  const usage = read.charge.metering?.usage ?? null;
  const isInTime =
    wire.startedAt >= read.startedAt - TWIN_SLACK &&
    wire.startedAt <= read.endedAt + (usage ? TWIN_SLACK : 0);
  return isInTime && (!usage || twinKeyOf(null, usage) === twinKeyOf(null, wire.usage));
}
