import type { Site } from '../../clients/fixer';
import { applyEdit, readContent } from '../../fixes/edit';
import { byAmount, NO_AMOUNT, sumAmounts, type Amount } from '../../model/amount';
import { daysCovered, perMonth, type Saving, type Savings } from '../../model/savings';
import type { Change, WhatIf } from '../../model/subjects';
import { DAY, type Usd } from '../../model/units';
import type { Pricer } from '../../pricing';
import { messageOf } from '../../util/errors';
import { groupBy } from '../../util/group-by';
import { yieldIfDue } from '../../util/yield';
import type { Digest, Period } from '../digest/digest';
import { UnpricedModelError, whatIf } from '../what-if';
import { lockFiles, longInstructions, unusedServers, unusedSkills } from './baggage';
import { recordOf, type Candidate, type Source, type WorkRecord } from './record';
import { cacheLifetimes, earlierCompaction, outputCaps, subagentModels } from './tuning';

/** Each is priced on top of those before it, so a shared dollar goes to the safer change. */
const SOURCES: Source[] = [
  unusedServers,
  unusedSkills,
  lockFiles,
  subagentModels,
  longInstructions,
  cacheLifetimes,
  outputCaps,
  earlierCompaction,
];

/** The part of a client's cost in a workspace that a change must save. */
const LEAST_SHARE = 0.01;
const LEAST_SHARE_OF_TRADE_OFF = 0.05;
const LEAST_USD: Usd = 0.005;

export interface SavingsContext {
  /** It ends now at the latest. */
  period: Period;
  pricer: Pricer;
  /** Where the clients' own files are. */
  env: Site['env'];
  /** Of a client's sessions in all workspaces, the ids of the subjects that were used. */
  usedAnywhere(client: string): Promise<ReadonlySet<string>>;
  signal?: AbortSignal;
}

interface Remedy {
  edit: Saving['edit'];
  isInPlace?: boolean;
  /** Why there is no edit. */
  obstacle?: string;
}

type Offer = Candidate & Remedy;

function remedyFor({ fix }: Candidate, { client, fixer, site }: WorkRecord): Remedy {
  if (!fix) return { edit: null };
  try {
    const edit = fixer?.editFor(fix, site);
    if (!edit) return { edit: null, obstacle: `Tracepane knows no setting of ${client} for this.` };
    const isInFile = applyEdit(edit, readContent(edit.file)).made.settings.length === 0;
    const isInPlace = isInFile || fixer?.isInForce?.(edit, site);
    const text = applyEdit(edit, null).after;
    return { edit: { file: edit.file, reach: edit.reach, text }, isInPlace };
  } catch (error) {
    return { edit: null, obstacle: messageOf(error) };
  }
}

function costOf({ costUsd, subscriptionUsd }: WhatIf): Amount {
  return { ...NO_AMOUNT, costUsd, subscriptionUsd };
}

function difference(before: WhatIf, after: WhatIf): Amount {
  const costUsd = (before.costUsd ?? 0) - (after.costUsd ?? 0);
  const covered = (before.subscriptionUsd ?? 0) - (after.subscriptionUsd ?? 0);
  return {
    ...NO_AMOUNT,
    costUsd,
    subscriptionUsd: covered > 0 ? Math.min(covered, costUsd) : null,
  };
}

/** Turning a thing off in all projects is no saving if another project uses it. */
async function isNeededElsewhere(offer: Offer, client: string, context: SavingsContext) {
  const removed = offer.changes.flatMap(({ without = [] }) => without);
  if (offer.edit?.reach !== 'user' || removed.length === 0) return false;
  const used = await context.usedAnywhere(client);
  return removed.some((id) => used.has(id));
}

function savingOf(offer: Offer, { client, site }: WorkRecord, saved: Amount, days: number): Saving {
  const { kind, key, title, evidence, changes, edit, sessionId } = offer;
  return {
    id: `${client}:${kind}:${key}`,
    kind,
    workspace: site.workspace,
    client,
    title,
    evidence,
    advice: offer.obstacle ?? offer.advice,
    saved,
    monthly: perMonth(saved, days),
    weeklyQuota: null,
    changes,
    fix: edit && offer.fix,
    edit,
    path: offer.path ?? null,
    sessionId,
  };
}

/** Null where it names a model that has no price. */
function replay({ digests }: WorkRecord, changes: Change[], { pricer, period }: SavingsContext) {
  try {
    return whatIf(digests, changes, pricer, period);
  } catch (error) {
    if (error instanceof UnpricedModelError) return null;
    throw error;
  }
}

async function savingsIn(record: WorkRecord, days: number, context: SavingsContext) {
  const recorded = whatIf(record.digests, [], context.pricer, context.period);
  const leastOf = ({ isTradeOff }: Candidate) => {
    const share = isTradeOff ? LEAST_SHARE_OF_TRADE_OFF : LEAST_SHARE;
    return Math.max(LEAST_USD, share * (recorded.costUsd ?? 0));
  };
  const offers = SOURCES.flatMap((source) => source(record))
    .filter((candidate) => candidate.mostUsd >= leastOf(candidate))
    .map((candidate): Offer => ({ ...candidate, ...remedyFor(candidate, record) }));
  const made = offers.filter(({ isDone, isInPlace }) => isDone === true || isInPlace);

  // What is already made comes first, so that no other change is credited with its dollars.
  const changes = made.flatMap((offer) => offer.changes);
  let before = (made.length > 0 ? replay(record, changes, context) : null) ?? recorded;
  const savings: Saving[] = [];
  for (const offer of offers.filter((each) => !made.includes(each))) {
    await yieldIfDue(context.signal);
    const after = replay(record, [...changes, ...offer.changes], context);
    if (!after) continue;
    const saved = difference(before, after);
    if ((saved.costUsd ?? 0) < leastOf(offer)) continue;
    if (await isNeededElsewhere(offer, record.client, context)) continue;
    savings.push(savingOf(offer, record, saved, days));
    changes.push(...offer.changes);
    before = after;
  }
  return { savings, recorded };
}

/** The changes worth making, for each client in each workspace. `digests` come oldest first. */
export async function savingsOf(digests: Digest[], context: SavingsContext): Promise<Savings> {
  const { period, env } = context;
  const placed = digests.filter(({ workspace, calls }) => workspace !== null && calls.length > 0);
  const firstAt = Math.max(period.from, placed[0]?.calls[0]?.at ?? period.to);
  const days = daysCovered((period.to - firstAt) / DAY);
  const savings: Saving[] = [];
  const totals: WhatIf[] = [];
  for (const group of groupBy(placed, (it) => `${it.client} ${it.workspace}`).values()) {
    const found = await savingsIn(recordOf(group, period, env), days, context);
    savings.push(...found.savings);
    totals.push(found.recorded);
  }
  const saved = sumAmounts(savings.map((saving) => saving.saved));
  return {
    savings: savings.sort((first, second) => byAmount(first.saved, second.saved)),
    saved,
    monthly: perMonth(saved, days),
    actual: sumAmounts(totals.map(costOf)),
    days,
    sessionCount: placed.length,
    folderlessSessions: digests.filter(
      ({ workspace, calls }) => workspace === null && calls.length > 0,
    ).length,
    callCount: totals.reduce((sum, { callCount }) => sum + callCount, 0),
    unpricedCalls: totals.reduce((sum, { unpricedCalls }) => sum + unpricedCalls, 0),
    partialCalls: totals.reduce((sum, { partialCalls }) => sum + partialCalls, 0),
  };
}
