import { cachingIn } from '../../dialects/cache';
import { fingerprintOf } from '../../facts/labels';
import type { Session } from '../../model/trace';
import { HOUR, type Ms, type Tokens } from '../../model/units';
import { promptTokens, totalTokens } from '../../model/usage';
import { groupBy } from '../../util/group-by';
import { sharedLength, startsWith, type Piece } from '../piece';
import { costAt, type Meter } from '../rates';
import { isCompaction, type MeasuredCall, type MeasuredSession } from '../session';
import type { Digest, DigestCall, DigestTariff } from './digest';
import { PieceTable, type Placed } from './piece-table';
import { SubjectTable } from './subject-table';

/** Less than this is left over from adding floats, not from any work. */
const ROUNDING_USD = 1e-12;
/** A prompt in which more subjects changed was rewritten. */
const MOST_BREAKING_SUBJECTS = 4;

type About = Pick<Session, 'id' | 'client' | 'clientVersion' | 'workspace'>;

export function digestOf(about: About, session: MeasuredSession): Digest {
  const subjects = new SubjectTable(session, about.workspace);
  const table = new PieceTable(session, subjects);
  const counted = session.calls.filter(({ reading }) => reading.meter);
  for (const calls of groupBy(counted, ({ call }) => call.agentId).values()) table.addAgent(calls);

  const list = new CallList(session, subjects);
  for (const measured of counted) {
    const placed = table.placed.get(measured);
    if (placed && measured.reading.meter) list.add(measured, measured.reading.meter, placed);
  }
  const uncounted = session.calls.filter(
    ({ call, reading }) => !reading.meter && call.outcome === 'ok',
  );
  return {
    sessionId: about.id,
    client: about.client,
    clientVersion: about.clientVersion,
    workspace: about.workspace,
    subjects: subjects.subjects,
    agents: table.agents,
    pieces: table.pieces,
    results: [...table.results],
    tariffs: list.tariffs,
    calls: list.calls,
    uncounted: uncounted.map(({ startedAt }) => startedAt),
    summaries: counted
      .filter(isCompaction)
      .flatMap((it) => it.reading.meter?.pass.usage.output || []),
  };
}

function dollarsOf({ call, reading }: MeasuredCall): DigestTariff['dollars'] {
  if (call.costUsd === null) return call.estimatedUsd === null ? 'unpriced' : 'estimate';
  return reading.facts.charge.isReplayed ? 'replayed' : call.billing;
}

/** A transcript does not say which lifetime was asked for, but its counts show an hour. */
function ttlShownBy({ pass }: Meter, previous: DigestCall | undefined): Ms | null {
  if (pass.cacheWrite1h > 0) return HOUR;
  return pass.usage.cacheWrite === 0 && pass.usage.cacheRead > 0 && previous?.ttlMs === HOUR
    ? HOUR
    : null;
}

class CallList {
  readonly calls: DigestCall[] = [];
  readonly tariffs: DigestTariff[] = [];
  private readonly tariffNumbers = new Map<string, number>();
  private readonly callNumbers = new Map<MeasuredCall, number>();
  private readonly latestSteps = new Map<string, MeasuredCall>();
  private lastHead = { pieces: [] as Piece[], key: '' };

  constructor(
    private readonly session: MeasuredSession,
    private readonly subjects: SubjectTable,
  ) {}

  add(measured: MeasuredCall, meter: Meter, placed: Placed): void {
    const { call, reading } = measured;
    const { usage, cacheWrite1h } = meter.pass;
    const scale = placed.tokens > 0 ? promptTokens(usage) / placed.tokens : 0;
    const previous = this.previousOf(measured);
    const previousNumber = (previous && this.callNumbers.get(previous)) ?? -1;
    const used = reading.replyPieces.filter(({ isUse }) => isUse);
    const entry: DigestCall = {
      input: usage.input,
      cacheRead: usage.cacheRead,
      cacheWrite: usage.cacheWrite,
      output: usage.output,
      cacheWrite1h,
      at: measured.startedAt,
      kind: call.kind,
      agent: placed.agent,
      model: call.model,
      tariff: this.tariffOf(measured, meter),
      usd: call.costUsd ?? call.estimatedUsd ?? 0,
      isPartial: call.partial || undefined,
      runs: placed.runs,
      scale,
      wrote: this.outputOf(measured, usage.output),
      uses: [...placed.uses, ...used.map((piece) => this.subjects.ofPiece(piece, measured))],
      extra: this.extraOf(measured, meter, scale > 0),
      ttlMs: reading.terms?.ttlMs ?? ttlShownBy(meter, this.calls[previousNumber]),
      head: this.headOf(measured, scale),
      previous: previousNumber,
      brokenBy: previous && this.breakOf(previous, measured),
    };
    this.callNumbers.set(measured, this.calls.push(entry) - 1);
    if (call.kind === 'step') this.latestSteps.set(call.agentId, measured);
  }

  private tariffOf(measured: MeasuredCall, { rates }: Meter): number {
    const { url, metering } = measured.reading.facts.charge;
    const { speed, serviceTier, region } = metering ?? {};
    const caching = cachingIn(measured.call.dialect) === 'explicit' ? 'explicit' : 'automatic';
    const dollars = dollarsOf(measured);
    const tariff: DigestTariff = { url, rates, caching, dollars, speed, serviceTier, region };
    const key = JSON.stringify(tariff);
    const number = this.tariffNumbers.get(key) ?? this.tariffs.push(tariff) - 1;
    this.tariffNumbers.set(key, number);
    return number;
  }

  /** Reasoning is seldom shown whole, so it gets what the rest of the reply does not explain. */
  private outputOf(measured: MeasuredCall, output: Tokens): DigestCall['wrote'] {
    const { replyPieces, facts } = measured.reading;
    const { sizes } = this.session;
    const said = replyPieces.filter(({ kind }) => kind !== 'reasoning');
    const saidTokens = sizes.sum(said);
    const unexplained = said.length < replyPieces.length ? output - saidTokens : 0;
    const reported = facts.charge.metering?.reasoningTokens ?? 0;
    const reasoning = Math.min(output, Math.max(0, reported > 0 ? reported : unexplained));

    const wrote = new Map<number, Tokens>();
    const add = (subject: number, tokens: Tokens) =>
      wrote.set(subject, (wrote.get(subject) ?? 0) + tokens);
    const left = output - reasoning;
    if (reasoning > 0) add(this.subjects.ofRest('reasoning', measured), reasoning);
    if (saidTokens === 0 && left > 0) add(this.subjects.ofRest('output', measured), left);
    for (const piece of saidTokens > 0 ? said : []) {
      add(this.subjects.ofPiece(piece, measured), (left * sizes.of(piece)) / saidTokens);
    }
    return [...wrote];
  }

  private extraOf(measured: MeasuredCall, { pass, rates }: Meter, hasPieces: boolean) {
    const { costUsd, estimatedUsd, usage } = measured.call;
    const { output } = pass.usage;
    const explainedUsd = hasPieces ? costAt(rates, pass) : output * rates.output;
    const usd = (costUsd ?? estimatedUsd ?? 0) - explainedUsd;
    const tokens =
      totalTokens(usage ?? pass.usage) - (hasPieces ? totalTokens(pass.usage) : output);
    if (Math.abs(usd) < ROUNDING_USD && tokens <= 0) return undefined;
    return { subject: this.subjects.ofRest('server', measured), usd, tokens: Math.max(0, tokens) };
  }

  private headOf({ reading: { pieces } }: MeasuredCall, scale: number): DigestCall['head'] {
    const end = pieces.findIndex(({ section }) => section === 'messages');
    const head = end < 0 ? pieces : pieces.slice(0, end);
    const last = this.lastHead;
    if (head.length !== last.pieces.length || !startsWith(head, last.pieces)) {
      this.lastHead = { pieces: head, key: fingerprintOf(head.map(({ key }) => key).join()) };
    }
    return { key: this.lastHead.key, tokens: Math.round(this.session.sizes.sum(head) * scale) };
  }

  /** A side call belongs to no thread, but may begin with all of one. */
  private previousOf(measured: MeasuredCall): MeasuredCall | undefined {
    if (measured.followsCompaction) return undefined;
    if (measured.previous) return measured.previous;
    const latest = this.latestSteps.get(measured.call.agentId);
    return latest && startsWith(measured.reading.pieces, latest.reading.pieces)
      ? latest
      : undefined;
  }

  private breakOf(before: MeasuredCall, after: MeasuredCall): number[] | undefined {
    const settingsOf = ({ reading }: MeasuredCall) => JSON.stringify(reading.terms?.settings);
    if (settingsOf(before) !== settingsOf(after)) return [];
    const [old, now] = [before.reading.pieces, after.reading.pieces];
    const shared = sharedLength(old, now);
    if (shared === old.length) return undefined;

    const [sent, kept] = [new Set(old), new Set(now)];
    const resent = now.slice(shared, now.findLastIndex((piece) => sent.has(piece)) + 1);
    const changed: Piece[] = [
      ...old.slice(shared).filter((piece) => !kept.has(piece)),
      ...resent.filter((piece) => !sent.has(piece)),
    ];
    const subjects = new Set(changed.map((piece) => this.subjects.ofPiece(piece, after)));
    return subjects.size > MOST_BREAKING_SUBJECTS ? [] : [...subjects];
  }
}
