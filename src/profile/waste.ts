import { byAmount, rankOf, sumAmounts } from '../model/amount';
import { FINDING_KINDS, type Finding, type Waste, type WasteCause } from '../model/profile';
import { groupBy } from '../util/group-by';
import { totalsOfFindings } from './findings';

export interface SessionFindings {
  sessionId: string;
  findings: Finding[];
}

/** A title that names a file or a count would be untrue of the others. */
function titleOf({ kind, cause, title }: Finding): string {
  if (kind === 'retries') return cause === 'failed' ? 'Failed calls sent again' : 'Rate limits';
  return cause === null ? FINDING_KINDS[kind] : title;
}

/** The findings that cost money or time, summed by kind and cause. */
export function wasteOf(sessions: readonly SessionFindings[]): Waste {
  const found = sessions.flatMap(({ sessionId, findings }) => {
    return findings.filter(({ money }) => money !== null).map((it) => ({ ...it, sessionId }));
  });
  const groups = groupBy(found, ({ kind, cause }) => `${kind} ${cause ?? ''}`);
  const causes = [...groups.values()].map((group): WasteCause => {
    const [first] = group;
    const bySession = [...groupBy(group, ({ sessionId }) => sessionId)];
    const ranked = bySession.sort(([, a], [, b]) => rankOf(sumAmounts(b)) - rankOf(sumAmounts(a)));
    return {
      kind: first.kind,
      cause: first.cause,
      money: first.money,
      title: titleOf(first),
      advice: first.advice,
      ...sumAmounts(group),
      lostMs: first.lostMs === null ? null : group.reduce((sum, it) => sum + (it.lostMs ?? 0), 0),
      findingCount: group.length,
      sessionCount: bySession.length,
      sessionId: ranked[0]?.[0] ?? first.sessionId,
    };
  });
  return {
    causes: causes.sort(byAmount),
    ...totalsOfFindings(found),
    sessionCount: sessions.length,
  };
}
