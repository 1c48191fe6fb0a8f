import { absolute, shortPath } from '../clients/tools/target';
import { byAmount, NO_AMOUNT, sumAmounts, type Amount } from '../model/amount';
import { subjectIdOf, type Owner, type Subject, type Subjects } from '../model/subjects';
import type { Tokens, Usd } from '../model/units';
import { promptTokens } from '../model/usage';
import { bandsOf } from './bands';
import {
  ALL_TIME,
  isWithin,
  itemAt,
  type Digest,
  type DigestCall,
  type DigestSubject,
  type DigestTariff,
  type Period,
} from './digest/digest';
import { runningSums, walkUpTo } from './digest/layout';

/** Less than these is left over from adding floats. */
const ROUNDING_USD = 1e-12;
const LEAST_TOKENS = 1e-3;

/** Dollars or tokens for each subject of one session. */
class Tally {
  private readonly bySubject: Float64Array;
  /** How much more a token of each piece has been charged than a token of the piece before. */
  private readonly steps: Float64Array;

  constructor(
    private readonly digest: Digest,
    private readonly sizes: Float64Array,
  ) {
    this.bySubject = new Float64Array(digest.subjects.length);
    this.steps = new Float64Array(sizes.length);
  }

  add(subject: number, value: number): void {
    this.bySubject[subject] = (this.bySubject[subject] ?? 0) + value;
  }

  /** Charges each of the first tokens of a prompt, in time that does not grow with the prompt. */
  addPrefix({ runs, scale }: DigestCall, tokens: Tokens, rate: number): void {
    const { steps } = this;
    if (rate === 0 || scale === 0) return;
    walkUpTo(runs, this.sizes, tokens / scale, (from, to, share) => {
      steps[from] = (steps[from] ?? 0) + rate * scale * share;
      steps[to] = (steps[to] ?? 0) - rate * scale * share;
    });
  }

  totals(): Float64Array {
    const { tokens, subject } = this.digest.pieces;
    let rate = 0;
    for (let piece = 0; piece < tokens.length; piece++) {
      rate += this.steps[piece] ?? 0;
      this.add(subject[piece] ?? 0, rate * (tokens[piece] ?? 0));
    }
    return this.bySubject;
  }
}

function charge(call: DigestCall, { rates }: DigestTariff, dollars: Tally, tokens: Tally): void {
  const bands = bandsOf({ rates, pass: { usage: call, cacheWrite1h: call.cacheWrite1h } });
  // Each band is the difference of two prefixes.
  for (const [at, { end, rate }] of bands.entries()) {
    dollars.addPrefix(call, end, rate - (bands[at + 1]?.rate ?? 0));
  }
  tokens.addPrefix(call, promptTokens(call), 1);
  for (const [subject, written] of call.wrote) {
    dollars.add(subject, written * rates.output);
    tokens.add(subject, written);
  }
  if (!call.extra) return;
  dollars.add(call.extra.subject, call.extra.usd);
  tokens.add(call.extra.subject, call.extra.tokens);
}

interface Share extends Amount {
  subject: DigestSubject;
  tokens: Tokens;
  useCount: number;
}

function sharesOf(digest: Digest, calls: DigestCall[]): Share[] {
  const sizes = runningSums(digest.pieces.tokens);
  const tokens = new Tally(digest, sizes);
  const dollars = new Map<DigestTariff['dollars'], Tally>();
  const useCounts = new Map<number, number>();
  for (const call of calls) {
    const tariff = itemAt(digest.tariffs, call.tariff);
    const tally = dollars.get(tariff.dollars) ?? new Tally(digest, sizes);
    dollars.set(tariff.dollars, tally);
    charge(call, tariff, tally, tokens);
    for (const subject of call.uses) useCounts.set(subject, (useCounts.get(subject) ?? 0) + 1);
  }

  const billed = tokens.totals();
  const [metered, subscription, estimate] = (['metered', 'subscription', 'estimate'] as const).map(
    (kind) => dollars.get(kind)?.totals(),
  );
  const isPriced = !!metered || !!subscription || dollars.has('replayed');
  return digest.subjects.flatMap((subject, at): Share | [] => {
    const partOf = (totals: Float64Array | undefined): Usd => {
      const usd = totals?.[at] ?? 0;
      return Math.abs(usd) < ROUNDING_USD ? 0 : usd;
    };
    const usd = partOf(metered) + partOf(subscription);
    if ((billed[at] ?? 0) < LEAST_TOKENS && usd === 0) return [];
    return {
      subject,
      costUsd: isPriced ? usd : null,
      subscriptionUsd: partOf(subscription) || null,
      estimatedUsd: partOf(estimate) || null,
      tokens: billed[at] ?? 0,
      useCount: useCounts.get(at) ?? 0,
    };
  });
}

function hasPath({ kind }: Owner): boolean {
  return kind === 'file' || kind === 'instructions';
}

/** Two workspaces may each have a `CLAUDE.md`, so among several a file goes by its whole path. */
export function withWholePath(owner: Owner, workspace: string | null): Owner {
  return hasPath(owner) ? { ...owner, name: absolute(owner.name, workspace) } : owner;
}

function newSubject(id: string, owner: Owner, digest: Digest, isAmongSeveral: boolean): Subject {
  const { kind, heading = null } = owner;
  const path = hasPath(owner) ? absolute(owner.name, digest.workspace) : null;
  const above = isAmongSeveral ? digest.workspace?.replace(/[\\/][^\\/]+[\\/]?$/, '') : undefined;
  const name = path && above !== undefined ? shortPath(path, above || null) : owner.name;
  return {
    id,
    kind,
    name: heading === null ? name : `${name} › ${heading}`,
    ...NO_AMOUNT,
    path,
    heading,
    standingTokens: 0,
    standingEstimate: 0,
    billedTokens: 0,
    useCount: 0,
    sessionCount: 0,
    example: {
      workspace: digest.workspace,
      sessionId: digest.sessionId,
      callId: '',
      toolCallId: null,
    },
  };
}

/** Charges every call to what it carried and what it wrote. `digests` come oldest first. */
export function subjectsOf(digests: readonly Digest[], period: Period = ALL_TIME): Subjects {
  const isAmongSeveral = new Set(digests.map(({ workspace }) => workspace)).size > 1;
  const rows = new Map<string, Subject>();
  const largestUses = new Map<Subject, Tokens>();
  let [sessionCount, callCount] = [0, 0];
  for (const digest of digests) {
    const calls = digest.calls.filter(({ at }) => isWithin(at, period));
    if (calls.length > 0) sessionCount++;
    callCount += calls.length;
    for (const share of calls.length > 0 ? sharesOf(digest, calls) : []) {
      const { subject } = share;
      const id = subjectIdOf(isAmongSeveral ? withWholePath(subject, digest.workspace) : subject);
      const row = rows.get(id) ?? newSubject(id, subject, digest, isAmongSeveral);
      rows.set(id, Object.assign(row, sumAmounts([row, share])));
      row.path ??= subject.path ?? null;
      row.standingTokens = Math.round(subject.standingTokens) || row.standingTokens;
      row.standingEstimate = subject.standingEstimate || row.standingEstimate;
      row.billedTokens += Math.round(share.tokens);
      row.useCount += share.useCount;
      row.sessionCount++;

      const { tokens, callId, toolCallId } = subject.example;
      if (tokens < (largestUses.get(row) ?? 0)) continue;
      largestUses.set(row, tokens);
      row.example = {
        workspace: digest.workspace,
        sessionId: digest.sessionId,
        callId,
        toolCallId,
      };
    }
  }
  const subjects = [...rows.values()].sort(
    (first, second) => byAmount(first, second) || second.billedTokens - first.billedTokens,
  );
  return { subjects, ...sumAmounts(subjects), sessionCount, callCount };
}
