import { cachingOf, minimumPrefix } from '../../dialects/cache';
import { sumAmounts, type Amount } from '../../model/amount';
import { plural } from '../../model/format';
import { MINUTE, type Ms, type Tokens } from '../../model/units';
import { groupBy } from '../../util/group-by';
import { amountOf } from '../bands';
import type { Ledger } from '../ledger';
import { sharedLength } from '../piece';
import { usedCache, type MeasuredCall, type MeasuredSession } from '../session';
import { about, type Detector } from './finding';

/** One repeat hardly pays for the write. */
const LEAST_REPEATS = 2;
const SHORTEST_LIFETIME: Ms = 5 * MINUTE;

const CAUSES = {
  'not-asked': {
    reason: 'No cache marker covers it.',
    advice: 'Set cache_control on the last block that repeats, or at the top level of the request.',
  },
  'not-honoured': {
    reason: 'It should have been cached, and the upstream reported no use of a cache.',
    advice: 'Check that your gateway passes on cache markers and reports cached tokens.',
  },
};

interface Repeat {
  measured: MeasuredCall;
  before: MeasuredCall;
  /** The stretch that the call before had sent, and that neither call had cached. */
  from: Tokens;
  to: Tokens;
}

function repeatOf(
  { sizes }: MeasuredSession,
  before: MeasuredCall,
  measured: MeasuredCall,
): Repeat | null {
  const [old, usage] = [before.reading.meter?.pass.usage, measured.reading.meter?.pass.usage];
  if (!old || !usage || measured.startedAt - before.startedAt > SHORTEST_LIFETIME) return null;
  const { pieces } = before.reading;
  const from = Math.max(old.cacheRead + old.cacheWrite, usage.cacheRead + usage.cacheWrite);
  const least = minimumPrefix(measured.call.model);
  if (Math.min(before.tokens, measured.tokens) - from < least) return null;
  const shared = sizes.sum(pieces.slice(0, sharedLength(pieces, measured.reading.pieces)));
  const to = Math.round(Math.min(shared * before.scale, measured.tokens));
  return to - from >= least ? { measured, before, from, to } : null;
}

/** What hits would have saved, less what it would have cost to write each stretch once. */
function netSaving(repeats: Repeat[], ledger: Ledger): Amount {
  const readUpTo = new Map(repeats.map(({ measured, to }) => [measured, to]));
  return sumAmounts(
    repeats.flatMap(({ measured, before, from, to }) => {
      const { meter } = measured.reading;
      if (!meter?.hasListedRates) return [];
      const written = Math.max(0, to - Math.max(from, readUpTo.get(before) ?? 0));
      const premiumUsd = written * (meter.rates.cacheWrite - meter.rates.input);
      return [ledger.claimAboveHit(measured, from, to), amountOf(measured.call, -premiumUsd)];
    }),
  );
}

export const noCaching: Detector = (session, ledger) => {
  const counted = session.calls.filter(({ call, reading }) => {
    return (
      call.kind === 'step' && reading.reportedTokens !== null && !reading.facts.charge.isReplayed
    );
  });
  return [...groupBy(counted, ({ call }) => call.model ?? '')].flatMap(([model, calls]) => {
    const neverCached = !calls.some(usedCache);
    const canTell =
      cachingOf(model) === 'explicit' || (cachingOf(model) === 'automatic' && neverCached);
    const rates = calls[0].reading.meter;
    const hasNoDiscount = rates?.hasListedRates && rates.rates.cacheRead >= rates.rates.input;
    if (!canTell || hasNoDiscount) return [];

    const repeats = calls.flatMap((measured, at) => {
      const before = measured.previous?.call.model === model ? measured.previous : calls[at - 1];
      return (before && repeatOf(session, before, measured)) ?? [];
    });
    if (repeats.length < LEAST_REPEATS) return [];

    const isMarked = repeats.some(({ measured }) => measured.reading.terms?.lastMarker !== null);
    const cause =
      neverCached && (isMarked || cachingOf(model) !== 'explicit') ? 'not-honoured' : 'not-asked';
    const repeated = repeats.reduce((sum, { from, to }) => sum + to - from, 0);
    return {
      kind: 'no-caching',
      key: model,
      cause,
      money: 'savable',
      amount: netSaving(repeats, ledger),
      title: 'A repeated prefix is not cached',
      evidence: [
        `${plural(repeats.length, 'call')} to ${model} paid the full rate for a prefix just sent, ${about(repeated)} in all.`,
        CAUSES[cause].reason,
        'The saving is net of what writing the cache would cost.',
      ],
      advice: CAUSES[cause].advice,
      calls: repeats.map(({ measured }) => measured),
    };
  });
};
