import { LRUCache } from 'lru-cache';
import type { LiveSession } from '../../history/index/live-sessions';
import { requireSession, type History } from '../../history/queries/history';
import type { Finding } from '../../model/profile';
import { isModelCall } from '../../model/trace';
import { findingsOf } from '../../profile/findings';
import { ProfileFold } from '../../profile/fold';
import { MeasuredSession } from '../../profile/session';
import { yieldIfDue } from '../../util/yield';

const KEPT_FINDINGS = 20_000;

interface Profiling {
  fold: ProfileFold;
  /** The session as it was at that revision. */
  latest?: { revision: number; measured: MeasuredSession };
}

/** Feeds the facts of sessions to the profiler, so that asking again costs only what is new. */
export class MeasuredSessions {
  /** Each lasts for as long as its session is in memory. */
  private readonly profilings = new WeakMap<LiveSession, Profiling>();
  /** The overview sums the findings of a whole week, which are far smaller than its sessions. */
  private readonly found = new LRUCache<string, { revision: number; findings: Finding[] }>({
    maxSize: KEPT_FINDINGS,
    sizeCalculation: ({ findings }) => findings.length + 1,
  });

  constructor(private readonly history: History) {}

  async measure(alias: string): Promise<MeasuredSession> {
    const { history } = this;
    const { id, revision } = requireSession(history, alias);
    const session = await history.sessions.open(id);
    const profiling = this.profilings.get(session) ?? {
      fold: new ProfileFold(history.context().pricer),
    };
    this.profilings.set(session, profiling);
    if (profiling.latest?.revision === revision) return profiling.latest.measured;

    const { trace, journals } = session;
    const agents = trace.agentsInOrder;
    const calls = trace.calls.filter(({ call }) => isModelCall(call));
    for (const rows of calls) {
      const table = journals.get(rows.facts.journalId)?.reader.table;
      if (table) profiling.fold.add(rows, table);
      await yieldIfDue();
    }
    const measured = new MeasuredSession(agents, calls, profiling.fold);
    profiling.latest = { revision, measured };
    return measured;
  }

  async findings(alias: string): Promise<Finding[]> {
    const { id, revision } = requireSession(this.history, alias);
    const known = this.found.get(id);
    if (known?.revision === revision) return known.findings;
    const measured = await this.measure(id);
    await yieldIfDue();
    const findings = findingsOf(measured);
    this.found.set(id, { revision, findings });
    return findings;
  }
}
