import type { Block, ToolResultBlock, ToolUseBlock } from '../model/message';
import { SECOND, type EpochMs, type Ms } from '../model/units';
import type { Action } from './content/actions';
import { thought } from './content/prose';
import { durationOf, type Exchange } from './exchange';
import type { Identity, Invocation, Occasion } from './personas/persona';
import type { Attempt, Break, Refusal, Stage } from './stage';
import { extend, text, type Thread, type Request } from './thread';

export interface Outcome {
  use: ToolUseBlock;
  output: string;
  failed: boolean;
  durationMs: Ms;
}

/** One conversation, with a clock of its own. Stories tell it what happens next. */
export class Agent {
  readonly identity: Identity;
  /** What the next call will send. A story changes it to lose the cache. */
  request: Request;
  turnId: string;
  private finishedTools: Occasion['finishedTools'] = [];

  constructor(
    readonly stage: Stage,
    model: string,
    public at: EpochMs,
    child?: { name: string; parent: Agent },
  ) {
    const { persona, project, random } = stage;
    const id = `a${random.hex(16)}`;
    this.identity = { id, name: child?.name ?? 'main', parent: child?.parent.identity ?? null };
    this.turnId = child?.parent.turnId ?? random.uuid();
    this.request = {
      model,
      system: persona.system(project, this.identity),
      tools: persona.tools(this.identity),
      history: null,
      cacheTtlMs: persona.caching(this.identity)?.ttlMs ?? null,
      settings: persona.settings,
    };
  }

  get history(): Thread | null {
    return this.request.history;
  }

  change(changes: Partial<Request>): void {
    this.request = { ...this.request, ...changes };
  }

  wait(durationMs: Ms): void {
    this.at += durationMs;
  }

  /** Takes a prompt, a task or a notification. */
  hear(...blocks: Block[]): void {
    const { persona, project, random } = this.stage;
    if (!this.identity.parent) this.turnId = random.uuid();
    this.remember('user', this.history ? blocks : [...persona.preamble(project), ...blocks]);
  }

  /** Ends the turn. */
  say(words: string): void {
    this.reply([text(words)]);
  }

  /** Asks for tools, runs them, and takes their results. */
  act(actions: Action[]): void {
    const { persona } = this.stage;
    const outcomes = actions.map((action): Outcome => {
      const use = this.useOf(persona.invoke(action.operation));
      return { ...action, use, output: persona.outputOf?.(action) ?? action.output };
    });
    this.ask(
      actions[0]?.remark ?? '',
      outcomes.map(({ use }) => use),
    );
    this.receive(outcomes);
  }

  useOf(invocation: Invocation): ToolUseBlock {
    const prefix = this.stage.persona.provider === 'anthropic' ? 'toolu' : 'call';
    const id = `${prefix}_${this.stage.random.hex(22)}`;
    return { type: 'tool-use', id, runBy: 'client', ...invocation };
  }

  ask(remark: string, uses: ToolUseBlock[]): void {
    const { project, random } = this.stage;
    const reasoning: Block[] = [{ type: 'reasoning', text: thought(project, random) }];
    this.reply([...(random.chance(0.45) ? reasoning : []), text(remark), ...uses]);
  }

  /** Tools run side by side, so the slowest sets the wait. */
  receive(outcomes: Outcome[]): void {
    this.wait(Math.max(...outcomes.map(({ durationMs }) => durationMs)));
    this.finishedTools = outcomes.map(({ use, durationMs }) => ({ name: use.name, durationMs }));
    this.remember('user', outcomes.map(resultOf));
  }

  /** The provider turns the call down; the next step is its retry. */
  beRefused(refusal: Refusal, retryAfterSeconds: number): void {
    this.sitThrough(this.stage.refuse(this.attempt('step'), refusal, retryAfterSeconds));
    this.wait(retryAfterSeconds * SECOND);
  }

  beCutOff(how: Break): void {
    const words = thought(this.stage.project, this.stage.random);
    this.sitThrough(this.stage.answer(this.attempt('step'), [text(words)], how));
  }

  /** A call whose reply does not join the conversation. */
  callAside(purpose: Occasion['purpose'], changes: Partial<Request>, reply: string): void {
    const attempt = { ...this.attempt(purpose), request: { ...this.request, ...changes } };
    this.sitThrough(this.stage.answer(attempt, [text(reply)]));
  }

  private reply(blocks: Block[]): void {
    this.sitThrough(this.stage.answer(this.attempt('step'), blocks));
    this.finishedTools = [];
    this.remember('assistant', blocks);
  }

  private remember(role: 'user' | 'assistant', blocks: Block[]): void {
    this.change({ history: extend(this.history, { role, blocks }) });
  }

  private attempt(purpose: Occasion['purpose']): Attempt {
    const { identity: agent, turnId, finishedTools } = this;
    const occasion = { sessionId: this.stage.sessionId, agent, turnId, purpose, finishedTools };
    return { at: this.at, request: this.request, occasion };
  }

  private sitThrough(exchange: Exchange): void {
    this.wait(durationOf(exchange) + this.stage.random.between(15, 70));
  }
}

function resultOf({ use, output, failed }: Outcome): ToolResultBlock {
  const content = [text(output)];
  return { type: 'tool-result', toolUseId: use.id, name: use.name, content, isError: failed };
}
