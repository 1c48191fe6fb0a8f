import type { CacheTerms, CallFacts, ContentTable, ContextFacts } from '../facts/facts';
import type { Call } from '../model/trace';
import type { MissingPart } from '../model/transcript';
import type { Tokens } from '../model/units';
import { promptTokens } from '../model/usage';
import type { Pricer } from '../pricing';
import type { CallRows } from '../trace/call-rows';
import { numbersIn } from '../util/runs';
import { Catalogue } from './catalogue';
import type { Piece } from './piece';
import { meterOf, type Meter } from './rates';

const LARGE_PARTS: MissingPart[] = ['system prompt', 'tools', 'history'];

/** A call's context as pieces, with the rates that they met. */
export interface Reading {
  facts: CallFacts;
  /** In the order that providers cache them: tools, system prompt, messages. */
  pieces: Piece[];
  replyPieces: Piece[];
  messageCount: number;
  /** The call whose history the server put before this one's messages. */
  continues: string | null;
  terms: CacheTerms | null;
  meter: Meter | null;
  /** The provider's count of the prompt; null where it gave none, or only a sum over passes. */
  reportedTokens: Tokens | null;
}

export function meterOfCall(call: Call, { charge, startedAt }: CallFacts, pricer: Pricer) {
  if (!charge.metering) return null;
  // A replayed reply keeps the counts that it was recorded with, and costs nothing.
  const metering = charge.isReplayed ? { ...charge.metering, unbilled: true } : charge.metering;
  const metered = { model: call.model ?? '', url: charge.url, metering, at: startedAt };
  return meterOf(metered, call.costUsd ?? call.estimatedUsd, pricer);
}

/** The readings of one session, kept up to date as facts arrive. */
export class ProfileFold {
  readonly readings = new Map<string, Reading>();
  readonly usedServers = new Set<string>();
  private readonly catalogue = new Catalogue();

  constructor(private readonly pricer: Pricer) {}

  get pieces(): readonly Piece[] {
    return this.catalogue.pieces;
  }

  /** Takes calls in order of start, and passes over one whose facts it has had. */
  add(rows: CallRows, table: ContentTable): void {
    const { facts, call } = rows;
    if (this.readings.get(facts.id)?.facts === facts) return;
    const { catalogue } = this;
    const { context } = facts;
    const continues = context?.isHeldByServer ? rows.continues : null;
    const messages = numbersIn(context?.messages ?? []);
    catalogue.begin(facts.id, table);
    const pieces = context
      ? this.leftOut(rows).concat(this.piecesOf(context, messages, continues))
      : catalogue.unseen('A request that was not recorded or cannot be read');

    const meter = meterOfCall(call, facts, this.pricer);
    const counted = meter && call.contextTokens !== null ? promptTokens(meter.pass.usage) : 0;
    this.readings.set(facts.id, {
      facts,
      pieces,
      replyPieces: context ? catalogue.blocks('messages', facts.replyBlocks) : [],
      messageCount: messages.length,
      continues,
      terms: context?.terms ?? null,
      meter,
      reportedTokens: counted > 0 ? counted : null,
    });
    for (const server of facts.usedServers) this.usedServers.add(server);
  }

  /** One piece for all of an agent's calls, or its tokens would be put down to what is shown. */
  private leftOut({ facts, call }: CallRows): Piece[] {
    const parts = facts.missing?.filter((part) => LARGE_PARTS.includes(part)) ?? [];
    if (parts.length === 0) return [];
    const name = `Not in the transcript: ${parts.join(', ')}`;
    const owner = call.kind === 'side' ? call.id : call.agentId;
    return this.catalogue.unseen(name, `${owner} ${name}`, 'system');
  }

  private piecesOf(context: ContextFacts, messages: number[], continues: string | null): Piece[] {
    const { catalogue } = this;
    const tools = catalogue.blocks('tools', numbersIn(context.tools));
    const system = catalogue.messages('system', numbersIn(context.system));
    if (!context.isHeldByServer) {
      return tools.concat(
        system,
        catalogue.messages('messages', messages, context.firstLiveMessage),
      );
    }

    const earlier = this.readings.get(continues ?? '');
    const held =
      earlier?.pieces.concat(earlier.replyPieces) ??
      catalogue.unseen('History that the server holds');
    const heldIn = (wanted: Piece['section']) => held.filter(({ section }) => section === wanted);
    const history = heldIn('messages');
    catalogue.inherit(history);
    // After an empty first call, the system prompt comes as the first items of a continuation.
    const preamble = history.length === 0 ? numbersIn(context.preamble) : [];
    return (tools.length > 0 ? tools : heldIn('tools')).concat(
      system.length > 0 ? system : heldIn('system'),
      catalogue.messages('system', preamble),
      history,
      catalogue.messages('messages', messages, preamble.length),
    );
  }
}
