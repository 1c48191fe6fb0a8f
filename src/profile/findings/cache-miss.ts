import { cachingIn, cachingOf, lookBackOf, minimumPrefix } from '../../dialects/cache';
import { formatCount, formatDuration } from '../../model/format';
import { MISS_CAUSES, type MissCause } from '../../model/profile';
import { MINUTE, type Ms, type Tokens } from '../../model/units';
import type { Usage } from '../../model/usage';
import { firstChange } from '../cache-change';
import type { Ledger } from '../ledger';
import { reuseOf, tokensBeforeReasoning } from '../reuse';
import { isCompaction, usedCache, type MeasuredCall, type MeasuredSession } from '../session';
import type { Detector, Draft } from './finding';

/** Less is within the rounding of a provider's cache blocks, and not worth a reader's time. */
const LEAST_MISSED: Tokens = 1024;
/** Where no lifetime is promised, OpenAI says that an idle cache goes after 5 to 10 minutes. */
const SHORTEST_LIFETIME: Ms = 5 * MINUTE;

const ADVICE: Record<MissCause, string> = {
  'tools-changed':
    'Connect MCP servers before the session starts, and keep the tools and their order fixed.',
  'system-changed': 'Keep the system prompt fixed, and put what varies in the latest message.',
  'history-changed':
    'Only add to the history, since an edit makes all that follows it be paid for again.',
  rewound: 'Nothing is wrong. The further back a rewind goes, the more may be paid for again.',
  'model-changed': 'Switch models at the start of a session or just after a compaction.',
  'settings-changed': 'Change this setting at the start of a session or just after a compaction.',
  'look-back':
    'Run fewer tools at once. In your own program, also mark the end of the previous request.',
  expired: 'Compact before a long break, or ask for a longer cache lifetime.',
  unknown:
    'If this recurs, check whether a gateway spreads calls over several accounts or regions.',
};

const CAPTURE_ADVICE = 'Run the agent in a captured terminal to see what changes.';

/** What the earlier call left in the cache. Older OpenAI models write without saying so. */
function leftInCache(before: MeasuredCall, usage: Usage, sessionCaches: boolean): Tokens {
  const { call, reading, tokens } = before;
  const isImplicit = cachingIn(call.dialect) !== 'explicit' && reading.terms?.lastMarker === null;
  if (!isImplicit || usage.cacheWrite > 0) return usage.cacheRead + usage.cacheWrite;
  return (sessionCaches || cachingOf(call.model) === 'automatic') &&
    tokens >= minimumPrefix(call.model)
    ? tokens
    : 0;
}

/** What lies behind a request's last marker was not asked to be cached, so it cannot miss. */
function askedToCache(before: MeasuredCall, { call, reading }: MeasuredCall, usage: Usage): Tokens {
  const marker = reading.terms?.lastMarker ?? null;
  const isImplicit =
    cachingIn(call.dialect) !== 'explicit' || before.reading.terms?.lastMarker === null;
  const marksEnd =
    marker === null
      ? isImplicit
      : marker >= Math.min(before.reading.messageCount, reading.messageCount) - 1;
  return marksEnd ? Infinity : usage.cacheRead + usage.cacheWrite;
}

/** A marker finds only what was written at or before it, so the step back is a first write. */
function movedMarkerBack({ reading: before }: MeasuredCall, { reading: after }: MeasuredCall) {
  const keepsMessages = after.messageCount >= before.messageCount;
  return keepsMessages && (after.terms?.lastMarker ?? -1) < (before.terms?.lastMarker ?? -1);
}

function addedBlocks({ reading: before }: MeasuredCall, { reading: after }: MeasuredCall): number {
  const added = after.pieces.slice(before.pieces.length);
  return new Set(added.map(({ key, place }) => `${key} ${String(place)}`)).size;
}

/** A side call that reads the same prefix keeps it alive too. */
function idleTime(
  session: MeasuredSession,
  before: MeasuredCall,
  after: MeasuredCall,
  cached: Tokens,
): Ms {
  const refresher = session.calls.findLast(({ call, startedAt }) => {
    const isBetween = startedAt > before.startedAt && startedAt < after.startedAt;
    return (
      isBetween && call.agentId === before.call.agentId && (call.usage?.cacheRead ?? 0) >= cached
    );
  });
  return after.startedAt - (refresher ?? before).startedAt;
}

function findMiss(
  session: MeasuredSession,
  ledger: Ledger,
  after: MeasuredCall,
  sessionCaches: boolean,
): Draft | null {
  const before = after.previous;
  const [left, usage] = [before?.reading.meter?.pass.usage, after.reading.meter?.pass.usage];
  if (!before || !left || !usage || after.reading.reportedTokens === null) return null;
  const cached = leftInCache(before, left, sessionCaches);
  if (cached - usage.cacheRead < LEAST_MISSED) return null;
  const reuse = reuseOf(before, after, session.sizes);
  if (!reuse) return null;

  const change = firstChange(before, after);
  const idleMs = idleTime(session, before, after, cached);
  const ttlMs = before.reading.terms?.ttlMs ?? null;
  // Anthropic's lifetime is exact, so past it a change lost nothing. Others promise only a minimum.
  const hasLapsed = idleMs > (ttlMs ?? SHORTEST_LIFETIME);
  const isExpired =
    hasLapsed && (!change || (ttlMs !== null && cachingIn(after.call.dialect) === 'explicit'));
  const [added, lookBack] = [addedBlocks(before, after), lookBackOf(after.call.model)];
  const changed = change?.cause ?? (added >= lookBack ? 'look-back' : 'unknown');
  const isRewind = after.rewinds && (changed === 'history-changed' || changed === 'unknown');
  const cause = isExpired ? 'expired' : isRewind ? 'rewound' : changed;
  if (!change && !sessionCaches) return null;
  const isAddition = cause === 'unknown' || cause === 'look-back';
  if (isAddition && movedMarkerBack(before, after)) return null;

  const opensTurn = after.call.turnId !== before.call.turnId;
  const unstripped =
    isAddition && opensTurn ? tokensBeforeReasoning(before, session.sizes) : Infinity;
  const reach = Math.round(
    Math.min(cached, reuse.tokens, askedToCache(before, after, usage), unstripped),
  );
  const missed = reach - usage.cacheRead;
  if (missed < LEAST_MISSED + reuse.margin) return null;

  const isRebuilt = !!after.reading.facts.missing?.some((part) => part !== 'billing');
  const lifetime =
    ttlMs === null ? 'the provider promises no lifetime' : `it lives for ${formatDuration(ttlMs)}`;
  const explanations: Partial<Record<MissCause, string[]>> = {
    expired: [`The cache had been idle for ${formatDuration(idleMs)}, and ${lifetime}.`],
    unknown: [
      isRebuilt
        ? 'The transcript leaves out part of the request, where the cause may be.'
        : `The request only adds to the one ${formatDuration(idleMs)} before it.`,
    ],
    rewound: ['Its prompt took the place of the turns that the user went back on.'],
    'look-back': [
      `The request adds ${added} blocks to the one before it, and the provider looks back only ${lookBack} blocks from a cache marker.`,
    ],
  };
  const difference = [
    `First difference: ${change?.firstDifference ?? ''}`,
    ...(change?.details ?? []),
  ];
  return {
    kind: 'cache-miss',
    key: after.call.id,
    cause,
    money: 'lost',
    amount: ledger.claimAboveHit(after, usage.cacheRead, reach),
    title: `Cache missed: ${MISS_CAUSES[cause]}`,
    evidence: [
      `Step ${after.step} of ${session.agentName(after.call.agentId)} read ${formatCount(usage.cacheRead)} tokens from the cache, and paid again for ${formatCount(missed)}.`,
      ...(explanations[cause] ?? difference),
    ],
    advice: cause === 'unknown' && isRebuilt ? CAPTURE_ADVICE : ADVICE[cause],
    calls: [after],
    diff:
      change && !isExpired
        ? {
            beforeCallId: before.call.id,
            afterCallId: after.call.id,
            firstDifference: change.firstDifference,
          }
        : null,
  };
}

/** A miss is proved by the provider's counts. Comparing the requests only names its cause. */
export const cacheMiss: Detector = (session, ledger) => {
  const cachingModels = new Set(session.calls.filter(usedCache).map(({ call }) => call.model));
  return session.calls.flatMap((measured) => {
    const { call, followsCompaction, previous } = measured;
    // Gemini's cache is a matter of luck, so no hit is owed.
    if (call.kind !== 'step' || cachingIn(call.dialect) === 'best-effort') return [];
    if (measured.reading.facts.charge.isReplayed || previous?.reading.facts.charge.isReplayed)
      return [];
    if (followsCompaction || isCompaction(measured)) return [];
    return (
      findMiss(session, ledger, measured, cachingModels.has(previous?.call.model ?? null)) ?? []
    );
  });
};
