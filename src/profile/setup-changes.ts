import type { MeanCost, SetupChange, SetupEdit } from '../model/subjects';
import { toTimestamp, type Tokens, type Usd } from '../model/units';
import type { Pricer } from '../pricing';
import { groupBy } from '../util/group-by';
import { itemAt, type Digest } from './digest/digest';
import { SYSTEM_PROMPT } from './digest/subject-table';
import { alterationsBetween, editsBetween, setupOf, type Setup } from './setup';
import { UnpricedModelError, whatIf } from './what-if';

/** The mean of fewer calls says more of their task than of the set-up. */
const LEAST_CALLS = 10;
/** A smaller change does not end the time over which an earlier one is judged. */
const LEAST_TOKENS: Tokens = 100;

interface Found {
  /** The place of the first session that has it. */
  index: number;
  before: Setup;
  after: Setup;
  edits: SetupEdit[];
  isRepeated: boolean;
}

function movesCost({ edits }: Found): boolean {
  const tokens = edits.reduce((sum, edit) => sum + Math.abs(edit.tokens), 0);
  return tokens >= LEAST_TOKENS || edits.some(({ what }) => what === 'model' || what === 'cache');
}

function findChanges(sessions: Digest[]): Found[] {
  const found: Found[] = [];
  const told = new Set<string>();
  let before: Setup | undefined;
  for (const [index, digest] of sessions.entries()) {
    const after = setupOf(digest, before);
    const edits = before ? editsBetween(before, after) : [];
    if (before && edits.length > 0) {
      // Someone who goes back and forth between two models has not changed anything each time.
      const key = edits.map(({ text }) => text.replace(/[\d,]+ tokens?/, '')).join();
      const isSwitch = edits.some(({ what }) => what !== 'instructions' && what !== 'system');
      found.push({ index, before, after, edits, isRepeated: isSwitch && told.has(key) });
      told.add(key);
    }
    before = after;
  }
  return found;
}

function meanOf(sessions: Digest[]): MeanCost {
  let [usd, callCount, isSubscription] = [0, 0, false];
  for (const { calls, tariffs } of sessions) {
    for (const call of calls) {
      const { dollars } = itemAt(tariffs, call.tariff);
      if (dollars !== 'metered' && dollars !== 'subscription') continue;
      usd += call.usd;
      callCount++;
      isSubscription ||= dollars === 'subscription';
    }
  }
  return { usdPerCall: callCount > 0 ? usd / callCount : null, callCount, isSubscription };
}

function predictedUsd(sessions: Digest[], { before, after }: Found, pricer: Pricer): Usd | null {
  try {
    return whatIf(sessions, Object.values(alterationsBetween(before, after)).flat(), pricer)
      .costUsd;
  } catch (error) {
    if (error instanceof UnpricedModelError) return null;
    throw error;
  }
}

function changesAmong(sessions: Digest[], pricer: Pricer): SetupChange[] {
  const found = findChanges(sessions);
  const bounds = found.filter(movesCost).map(({ index }) => index);
  return found
    .filter(({ isRepeated }) => !isRepeated)
    .map((change) => {
      const { index, edits } = change;
      const earlier = sessions.slice(bounds.findLast((bound) => bound < index) ?? 0, index);
      const later = sessions.slice(
        index,
        bounds.find((bound) => bound > index),
      );
      const [before, after] = [meanOf(earlier), meanOf(later)];
      const first = itemAt(sessions, index);
      const predicted = before.callCount > 0 ? predictedUsd(earlier, change, pricer) : null;
      return {
        at: toTimestamp(itemAt(first.calls, 0).at),
        workspace: first.workspace ?? '',
        client: first.client,
        beforeSessionId: itemAt(sessions, index - 1).sessionId,
        afterSessionId: first.sessionId,
        edits,
        before,
        after,
        predictedUsdPerCall: predicted === null ? null : predicted / before.callCount,
        isTooEarly: Math.min(before.callCount, after.callCount) < LEAST_CALLS,
      };
    });
}

/** A transcript or a figures-only record has no system prompt, which is no change of set-up. */
function seriesOf({ workspace, client, subjects }: Digest): string {
  const isWhole = subjects.some(
    ({ name, standingTokens }) => name === SYSTEM_PROMPT.name && standingTokens > 0,
  );
  return JSON.stringify([workspace, client, isWhole]);
}

/** Each session that began otherwise than its client's last one in that workspace, latest first. */
export function setupChangesOf(digests: readonly Digest[], pricer: Pricer): SetupChange[] {
  const worked = digests.filter(({ workspace, calls }) => {
    return workspace !== null && calls.some(({ kind }) => kind === 'step');
  });
  return [...groupBy(worked, seriesOf).values()]
    .flatMap((sessions) => changesAmong(sessions, pricer))
    .sort((first, second) => second.at.localeCompare(first.at));
}
