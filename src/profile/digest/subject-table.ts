import { shortPath } from '../../clients/tools/target';
import type { CostKind } from '../../model/profile';
import { subjectIdOf, type Owner } from '../../model/subjects';
import type { Tokens } from '../../model/units';
import type { Piece } from '../piece';
import type { MeasuredCall, MeasuredSession } from '../session';
import { itemAt, type DigestSubject } from './digest';

export const SYSTEM_PROMPT: Owner = { kind: 'client', name: 'System prompt' };
export const BUILT_IN_TOOLS: Owner = { kind: 'client', name: 'Built-in tools' };
const REPLIES: Owner = { kind: 'conversation', name: 'Replies' };

/** Where a main agent's dollars go when they are for nothing that a person owns. */
const REST: Record<CostKind, Owner> = {
  system: SYSTEM_PROMPT,
  tools: BUILT_IN_TOOLS,
  instructions: { kind: 'instructions', name: 'Instruction files' },
  injected: { kind: 'client', name: 'Reminders and environment' },
  user: { kind: 'conversation', name: 'Your prompts' },
  reasoning: { kind: 'conversation', name: 'Reasoning' },
  reply: REPLIES,
  output: REPLIES,
  result: { kind: 'conversation', name: 'Tool results' },
  image: { kind: 'conversation', name: 'Images and documents' },
  unseen: { kind: 'client', name: 'Text that was not recorded' },
  server: { kind: 'client', name: 'Server-side work' },
};

/** Numbers the subjects of one session, and says whose each piece is. */
export class SubjectTable {
  readonly subjects: DigestSubject[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly subagentTypes: Map<string, string>;

  constructor(
    private readonly session: MeasuredSession,
    private readonly workspace: string | null,
  ) {
    const subagents = session.agents.filter(({ parentId }) => parentId !== null);
    this.subagentTypes = new Map(subagents.map(({ id, name }) => [id, name]));
  }

  typeOf({ call }: MeasuredCall): string | undefined {
    return this.subagentTypes.get(call.agentId);
  }

  /** A file is one subject whichever agent read it. What has no owner is its subagent's. */
  ofPiece(piece: Piece, carrier: MeasuredCall): number {
    const { owner, kind } = piece;
    const isOwned = owner && (owner.kind !== 'client' || this.typeOf(carrier) === undefined);
    const number = isOwned ? this.numberOf(owner, carrier) : this.ofRest(kind, carrier);
    const subject = itemAt(this.subjects, number);
    subject.path ??= isOwned ? owner.path : undefined;
    if (piece.toolUseId !== undefined) this.offerExample(subject, piece, carrier);
    return number;
  }

  ofRest(kind: CostKind, measured: MeasuredCall): number {
    const { kind: callKind, purpose } = measured.call;
    const type = this.typeOf(measured);
    if (type !== undefined) return this.numberOf({ kind: 'subagent', name: type }, measured);
    if (callKind === 'step' || kind === 'server') return this.numberOf(REST[kind], measured);
    const name = callKind === 'compaction' ? 'Compactions' : `Side calls (${purpose ?? 'other'})`;
    return this.numberOf({ kind: 'client', name }, measured);
  }

  addStanding(number: number, piece: Piece, tokens: Tokens): void {
    const subject = itemAt(this.subjects, number);
    subject.standingTokens += tokens;
    subject.standingEstimate += piece.estimate;
    if (piece.fingerprint) subject.fingerprint = (subject.fingerprint ?? '') + piece.fingerprint;
  }

  private numberOf({ kind, name, heading }: Owner, { call }: MeasuredCall): number {
    const isPath = kind === 'file' || kind === 'instructions';
    const owner = { kind, name: isPath ? shortPath(name, this.workspace) : name, heading };
    const id = subjectIdOf(owner);
    let number = this.numbers.get(id);
    if (number === undefined) {
      const example = { callId: call.id, toolCallId: null, tokens: 0 };
      number =
        this.subjects.push({ ...owner, standingTokens: 0, standingEstimate: 0, example }) - 1;
      this.numbers.set(id, number);
    }
    return number;
  }

  private offerExample(subject: DigestSubject, result: Piece, carrier: MeasuredCall): void {
    if (result.estimate <= subject.example.tokens) return;
    const { callId, toolCallId } = this.session.sourceOf(result, carrier);
    subject.example = { callId, toolCallId, tokens: result.estimate };
  }
}
