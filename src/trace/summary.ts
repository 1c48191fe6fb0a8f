import type { CallFacts } from '../facts/facts';
import { TEXT_NOT_KEPT } from '../facts/outline';
import { hasFailed, isModelCall, type Session } from '../model/trace';
import { MISSING_PARTS, type MissingPart } from '../model/transcript';
import { toTimestamp, type EpochMs } from '../model/units';
import type { CallRows } from './call-rows';
import { attentionOf, isInTurn, NO_CLIENT_NOTES, titleGivenBy, type ClientNotes } from './state';
import { Tally, TotalsTally, type Sign } from './tally';
import { openingOf, type PlacedCall, type Threads } from './threads';
import type { TracedTool } from './tool-calls';
import type { AgentTree } from './tree';

/** What is known of a session beside its calls. */
export interface SessionNotes extends Pick<Session, 'pinned' | 'gaps'> {
  /** The user's own name for it. */
  title: string | null;
  now: EpochMs;
  hasExited: (originId: string) => boolean;
  client?: ClientNotes;
}

export interface TracedSession extends Session {
  /** False while it holds nothing but a client's start-up probes. */
  listed: boolean;
  hasOpenCall: boolean;
}

/** A trace as it stands. */
interface Standing {
  threads: Threads;
  tree: AgentTree;
  rows: ReadonlyMap<string, CallRows>;
  last: PlacedCall;
  isOver: boolean;
}

/** The fields of a session that the fold keeps itself. */
type Placement =
  | 'id'
  | 'workspace'
  | 'repository'
  | 'worktrees'
  | 'branches'
  | 'lastActiveAt'
  | 'agentCount';

type Count =
  | 'modelCalls'
  | 'failedCalls'
  | 'transcriptCalls'
  | 'runningCalls'
  | 'listedCalls'
  | 'stepsWithoutText'
  | 'toolCalls'
  | 'runningTools';

/** A session's own row: its sums, its title and its state. */
export class SessionSummary {
  private readonly counts = new Tally<Count>();
  private readonly missing = new Tally<MissingPart>();
  private readonly totals = new TotalsTally();
  /** The first title that the client had a model write. */
  private generated: { title: string; at: EpochMs } | undefined;

  count({ facts, call, toolCalls }: CallRows, sign: Sign): void {
    const isCounted = isModelCall(call);
    this.counts.add(
      {
        modelCalls: Number(isCounted),
        failedCalls: Number(isCounted && hasFailed(call.outcome)),
        transcriptCalls: Number(isCounted && call.source === 'transcript'),
        runningCalls: Number(call.outcome === 'running'),
        listedCalls: Number(!facts.request.isProbe),
        stepsWithoutText: Number(call.kind === 'step' && !facts.hasText),
        toolCalls: toolCalls.length,
        runningTools: toolCalls.filter(({ status }) => status === 'running').length,
      },
      sign,
    );
    // A side call is no part of the context that the profile shows.
    for (const part of call.kind === 'step' ? (facts.missing ?? []) : []) {
      this.missing.add({ [part]: 1 }, sign);
    }
    this.totals.add(call, sign);
  }

  noteTitle(call: PlacedCall): void {
    const [title, at] = [titleGivenBy(call), call.facts.startedAt];
    if (title !== null && at <= (this.generated?.at ?? at)) this.generated = { title, at };
  }

  describe(standing: Standing, notes: SessionNotes): Omit<TracedSession, Placement> {
    const { counts } = this;
    const { threads, tree, rows, last, isOver } = standing;
    const isRoot = ({ thread }: PlacedCall) => tree.places.get(thread.id)?.parentId === null;
    const isRootStep = (call: PlacedCall) => call.facts.request.kind === 'step' && isRoot(call);
    const hasContext = ({ facts }: PlacedCall) => !!facts.charge.metering?.contextTokens;

    const opening = openingOf((threads.calls.find(isRoot) ?? last).thread);
    const measured = threads.calls.findLast((call) => hasContext(call) && isRootStep(call));
    const latest = rows.get((measured?.facts ?? opening).id)?.call;
    const lacksText = counts.count('stepsWithoutText') > 0;
    const { title, presence } = notes.client ?? NO_CLIENT_NOTES;
    const live = isOver ? null : presence;
    const status = isInTurn(live)
      ? 'running'
      : this.statusOf(threads.calls.findLast(isRootStep), isOver);
    const hasOpenCall = counts.count('runningCalls') > 0;
    return {
      title: notes.title ?? title ?? this.generated?.title ?? titleOf(opening, standing),
      client: opening.request.client,
      clientSessionId: opening.request.identity,
      clientVersion: (measured?.facts ?? opening).request.clientVersion,
      originId: last.facts.originId,
      status,
      attention: attentionOf(live, () => runningTools(standing)),
      noResultYet: status === 'running' && !hasOpenCall && !isInTurn(live),
      startedAt: toTimestamp((threads.calls[0] ?? last).facts.startedAt),
      callCount: counts.count('modelCalls'),
      failedCallCount: counts.count('failedCalls'),
      transcriptCalls: counts.count('transcriptCalls'),
      missing: MISSING_PARTS.filter((part) => this.missing.count(part) > 0),
      toolCallCount: counts.count('toolCalls'),
      model: latest?.model ?? null,
      contextTokens: latest?.contextTokens ?? null,
      contextWindow: latest?.contextWindow ?? null,
      compactsAt: live?.compactsAt ?? null,
      pinned: notes.pinned,
      gaps: lacksText ? [...notes.gaps, TEXT_NOT_KEPT] : notes.gaps,
      ...this.totals.totals,
      listed: counts.count('listedCalls') > 0,
      hasOpenCall,
    };
  }

  private statusOf(lastRootStep: PlacedCall | undefined, isOver: boolean): Session['status'] {
    if (this.counts.count('runningCalls') > 0) return 'running';
    if (lastRootStep && hasFailed(lastRootStep.outcome)) return 'error';
    if (isOver) return 'ok';
    return this.counts.count('runningTools') > 0 ? 'running' : 'waiting';
  }
}

function titleOf({ request, hasText }: CallFacts, { threads, rows }: Standing): string {
  if (request.firstTyped !== null) return request.firstTyped;
  const promptOf = ({ facts }: PlacedCall) => rows.get(facts.id)?.turn?.prompt;
  const typed = hasText ? threads.calls.find(promptOf) : undefined;
  const purpose = request.kind === 'other' ? request.purpose : undefined;
  return (typed && promptOf(typed)) ?? purpose ?? `${request.client} session`;
}

function runningTools({ threads, rows }: Standing): TracedTool[] {
  return [...threads.byId.values()].flatMap(({ lastStep }) => {
    const toolCalls = rows.get(lastStep?.facts.id ?? '')?.toolCalls;
    return lastStep?.tools.filter((_, at) => toolCalls?.[at]?.status === 'running') ?? [];
  });
}
