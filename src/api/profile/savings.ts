import type { History } from '../../history/queries/history';
import { MONTH_DAYS, type Savings } from '../../model/savings';
import { DAY } from '../../model/units';
import { savingsOf } from '../../profile/savings';
import { WEEK, weeklyQuotaOf } from '../../profile/savings/quota';
import { subjectsOf } from '../../profile/subjects';
import type { Digests } from './digests';
import type { Quotas } from './quota';
import type { Scope } from './scope';

interface Sources {
  history: History;
  digests: Digests;
  quotas: Quotas;
}

/** What a period says is worth changing, in one workspace or in each. */
export async function findSavings(
  { history, digests, quotas }: Sources,
  { workspace, from, to }: Scope,
  signal: AbortSignal,
): Promise<Savings> {
  const now = Date.now();
  const period = { from, to: Math.min(to, now) };
  const own = await digests.within({ ...period, workspace }, signal);
  const found = await savingsOf(own, {
    period,
    pricer: history.context().pricer,
    env: process.env,
    signal,
    async usedAnywhere(client) {
      // A short period must not offer to turn off what is used every other week.
      const lately = { from: Math.min(from, now - MONTH_DAYS * DAY), to: now };
      const all = await digests.within({ ...lately, workspace: null, client }, signal);
      const used = subjectsOf(all, lately).subjects.filter(({ useCount }) => useCount > 0);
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
