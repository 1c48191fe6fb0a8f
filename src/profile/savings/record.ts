import type { Fixer, Site } from '../../clients/fixer';
import { fixerOf } from '../../clients/fixers';
import type { Saving } from '../../model/savings';
import type { Subject } from '../../model/subjects';
import type { Usd } from '../../model/units';
import { groupBy } from '../../util/group-by';
import { isWithin, itemAt, type Digest, type DigestCall, type Period } from '../digest/digest';
import { subjectsOf } from '../subjects';

export interface Step {
  call: DigestCall;
  /** `main`, or the subagent's type. */
  agent: string;
  digest: Digest;
}

/** What one client did in one workspace. */
export interface WorkRecord {
  client: string;
  site: Site;
  fixer: Fixer | undefined;
  digests: Digest[];
  callCount: number;
  /** Costliest first. */
  subjects: Subject[];
  /** Those of the latest session, which shows how the client is set up now. */
  current: Subject[];
  /** In order of session. */
  steps: Step[];
  stepsByAgent: Map<string, [Step, ...Step[]]>;
}

/** A change that may be worth making, before it is priced. */
export interface Candidate extends Pick<
  Saving,
  'kind' | 'title' | 'evidence' | 'advice' | 'changes' | 'fix' | 'sessionId'
> {
  /** Tells it from the others of its kind. */
  key: string;
  path?: string | null;
  /** It cannot save more than this, which spares the replay of a small one. */
  mostUsd: Usd;
  /** The agent may work less well for it, so it must save more to be offered. */
  isTradeOff?: boolean;
  /** The latest session shows that it has been done. */
  isDone?: boolean;
}

export type Source = (record: WorkRecord) => Candidate[];

export function costOf(steps: readonly Step[]): Usd {
  return steps.reduce((sum, { call }) => sum + call.usd, 0);
}

export function recordOf(
  digests: [Digest, ...Digest[]],
  period: Period,
  env: Site['env'],
): WorkRecord {
  const [{ client, workspace }] = digests;
  const [site, fixer] = [{ workspace: workspace ?? '', env }, fixerOf(client)];
  const steps = digests.flatMap((digest) => {
    return digest.calls
      .filter((call) => call.kind === 'step' && isWithin(call.at, period))
      .map((call) => ({ call, digest, agent: itemAt(digest.agents, call.agent).name }));
  });
  const { subjects, callCount } = subjectsOf(digests, period);
  const latest = steps.slice(-1).map(({ digest }) => digest);
  const current = subjectsOf(latest).subjects;
  const stepsByAgent = groupBy(steps, ({ agent }) => agent);
  return { client, site, fixer, digests, callCount, subjects, current, steps, stepsByAgent };
}
