import type { History } from '../../history/queries/history';
import { MONTH_DAYS, type Savings } from '../../model/savings';
import { DAY } from '../../model/units';
import { savingsOf } from '../../profile/savings';
import { WEEK, weeklyQuotaOf } from '../../profile/savings/quota';
import { subjectsOf } from '../../profile/subjects';
import type { Digests } from './digests';
import type { Quotas } from './quota';

interface Sources {
  history: History;
  digests: Digests;
  quotas: Quotas;
}

/** What the last month says is worth changing, in one workspace or in each. */
export async function findSavings(
  { history, digests, quotas }: Sources,
  workspace: string | null,
  signal: AbortSignal,
): Promise<Savings> {
  const now = Date.now();
  const period = { from: now - MONTH_DAYS * DAY, to: now };
  const own = await digests.within({ ...period, workspace }, signal);
  const found = await savingsOf(own, {
    period,
    pricer: history.context().pricer,
    env: process.env,
    signal,
    async usedAnywhere(client) {
      const all = await digests.within({ ...period, workspace: null, client }, signal);
      const used = subjectsOf(all, period).subjects.filter(({ useCount }) => useCount > 0);
      return new Set(used.map(({ id }) => id));
    },
  });
  if (found.saved.subscriptionUsd === null) return found;

  const { limits } = await quotas.since(now - WEEK, signal);
  const savings = found.savings.map((saving) => {
    return { ...saving, weeklyQuota: weeklyQuotaOf(saving, found.days, limits, own) };
  });
  return { ...found, savings };
}
