import { callerOf } from '../clients';
import { limitReadingsOf } from '../clients/limits';
import { streamEvents } from '../dialects';
import { searchableText, type Block, type Prompt, type Reply } from '../model/message';
import type { TranscriptNote } from '../model/transcript';
import type { Ms } from '../model/units';
import { marksOf, upstreamUrlOf } from '../model/wire';
import { namedSecretsAmong } from '../secrets/shapes/known';
import { findSecretShapes } from '../secrets/shapes';
import { compacted } from '../util/compacted';
import { ContextReader, type CallSetting } from './context';
import type { CallFacts, ContentTable } from './facts';
import { replyKeysOf } from './lineage';
import { outlinedRequest, outlinedToolUses, requestOutlineOf } from './outline';
import {
  chargeOf,
  problemsOf,
  promptOf,
  replyOf,
  responseOf,
  routeOfRequest,
  sentPromptOf,
  type RecordedCall,
} from './parse';
import { outcomeOf, previewOf, serversUsedIn, summaryIn, toolUsesIn } from './reply';
import { RequestReader } from './request';

declare const READER_HASH: string | undefined;

/** The build makes it from the code that reads a call, so stored facts last until that changes. */
export const READER_VERSION = typeof READER_HASH === 'string' ? READER_HASH : 'source';

/** What is kept of one journal from one run to the next. */
export interface StoredFacts extends ContentTable {
  calls: CallFacts[];
}

/** Takes what is kept of a journal's text, beside the facts of its calls. */
export interface TextNotes {
  /** Every text that a search can match. */
  addText(text: string): void;
  /** A secret that is known only by its name, and may be repeated without it. */
  addSecret(secret: string): void;
}

export function progressOf({ request, response, responseBytes, end, gaps }: RecordedCall): string {
  if (request.transcript) return String(request.transcript.revision);
  return [response?.status, responseBytes, end?.ending, gaps.length].join();
}

/** Makes facts of the calls of one journal, given in order of start. */
export class FactsReader {
  readonly calls = new Map<string, CallFacts>();
  readonly table: ContentTable;
  private readonly requests = new RequestReader();
  private readonly contexts: ContextReader;
  /** The requests of the calls that are running, against which each part of the reply is read. */
  private readonly openPrompts = new Map<string, Prompt | null>();

  constructor(
    private readonly journalId: string,
    { calls, blocks, messages }: StoredFacts,
    private readonly notes: TextNotes,
  ) {
    this.table = { blocks, messages };
    this.contexts = new ContextReader(this.table, (block) => this.note(block));
    for (const facts of calls) this.remember(facts);
  }

  /** Of a call that it has seen before, it reads only the reply again. */
  read(call: RecordedCall): CallFacts {
    const known = this.calls.get(call.id);
    const prompt = this.openPrompts.get(call.id) ?? promptOf(call);
    if (call.end) this.openPrompts.delete(call.id);
    else this.openPrompts.set(call.id, prompt);

    const outline = requestOutlineOf(call);
    const route = routeOfRequest(call.request);
    const request =
      known?.request ?? outlinedRequest(this.requests.read(call.request, route, prompt), outline);
    const setting: CallSetting = {
      client: callerOf(call.request),
      tools: prompt?.tools ?? [],
      workspace: this.requests.workspace ?? request.workspace,
    };
    const context = known ? known.context : this.readContext(call, prompt, setting);
    const reply = replyOf(call, prompt);
    const blocks = reply?.blocks ?? [];
    const charge = chargeOf(call.request, (prompt ?? outline)?.model ?? null, reply);
    const toolUses = toolUsesIn(blocks, {
      ...setting,
      checkout: call.request.checkout,
      history: call.end && (prompt?.messages ?? []),
    });
    const ttftMs = roundMs(reply?.firstContentMs);
    const upstream = known?.upstream ?? new URL(upstreamUrlOf(call.request)).host;
    const limits = limitReadingsOf({
      upstream,
      model: charge.asked ?? charge.answered,
      at: call.startedAt + Math.round(ttftMs ?? 0),
      headers: call.response?.headers ?? [],
      events: eventsOf(call),
    });
    const lastByteMs = call.end?.atMs ?? call.arrivals().at(-1)?.atMs ?? 0;
    const { outcome, error } = outcomeOf(call, reply, request.kind);

    const facts: CallFacts = {
      id: call.id,
      source: 'wire',
      journalId: this.journalId,
      position: known?.position ?? this.calls.size,
      progress: progressOf(call),
      recorderRun: call.run,
      startedAt: call.startedAt,
      endedAt: call.startedAt + Math.round(lastByteMs),
      ttftMs,
      durationMs: roundMs(call.end?.atMs),
      dialect: route?.dialect ?? null,
      originId: call.request.origin?.id ?? null,
      checkout: call.request.checkout,
      upstream,
      status: call.response?.status ?? null,
      outcome,
      error,
      billing: call.subscription ? 'subscription' : 'metered',
      preview: previewOf(blocks),
      incomplete: problemsOf(call, prompt, reply).length > 0,
      ruleMarks: marksOf(call),
      hasText: !call.request.figuresOnly,
      isFinished: reply?.finished ?? false,
      request,
      charge,
      toolUses: outline ? outlinedToolUses(call, toolUses) : toolUses,
      replyId: reply?.id ?? null,
      replyKeys: reply ? replyKeysOf(request.offers[0] ?? null, reply) : [],
      context,
      replyBlocks: this.readReply(call, reply, setting),
      usedServers: serversUsedIn(blocks),
      summary: summaryIn(blocks, request.kind),
      limits,
    };
    const { transcript } = call.request;
    return this.remember(compacted(transcript ? asTranscribed(facts, transcript) : facts));
  }

  private remember(facts: CallFacts): CallFacts {
    const { id, request } = facts;
    if (!this.calls.has(id)) this.requests.file(id, request.offers);
    this.requests.file(id, facts.replyKeys);
    // The wire's calls must name it themselves, since their twins are not counted.
    if (facts.source === 'wire') this.requests.workspace ??= request.workspace;
    this.calls.set(id, facts);
    return facts;
  }

  private readContext(call: RecordedCall, prompt: Prompt | null, setting: CallSetting) {
    if (!prompt) {
      if (call.gaps.length === 0) this.noteText(call.requestBody().toString());
      return null;
    }
    // Search finds what the client sent, so that is read even where something else went upstream.
    const context = this.contexts.read(prompt, call.request, setting);
    const sent = sentPromptOf(call, prompt);
    return sent === prompt ? context : this.contexts.read(sent, call.request, setting);
  }

  private readReply(call: RecordedCall, reply: Reply | null, setting: CallSetting): number[] {
    if (!reply) return [];
    if (reply.error) this.noteText(reply.error.message);
    if (call.end) return this.contexts.readReply(reply.blocks, setting);
    for (const block of reply.blocks) this.note(block, { isWhole: false });
    return [];
  }

  private noteText(text: string): void {
    this.note({ type: 'text', text });
  }

  /** Says whether the block holds anything like a secret. */
  private note(block: Block, { isWhole = true } = {}): boolean {
    const text = searchableText(block);
    this.notes.addText(text);
    const shapes = findSecretShapes(block.type === 'tool-use' ? JSON.stringify(block.input) : text);
    for (const secret of namedSecretsAmong(shapes)) {
      // What is still arriving may prove to be ordinary code.
      if (isWhole || !text.endsWith(secret)) this.notes.addSecret(secret);
    }
    return shapes.length > 0;
  }
}

/** Takes out what only the wire can know. */
function asTranscribed(facts: CallFacts, { missing, limits = [] }: TranscriptNote): CallFacts {
  return {
    ...facts,
    source: 'transcript',
    missing,
    upstream: 'unknown',
    status: null,
    ttftMs: null,
    durationMs: null,
    limits: limits.map((gauge) => ({ ...gauge, at: facts.endedAt })),
  };
}

/** Only a subscription's streams tell its limits. */
function eventsOf(call: RecordedCall) {
  const response = call.subscription && call.request.provider === 'openai' && responseOf(call);
  return response ? streamEvents(response) : [];
}

function roundMs(ms: Ms | null | undefined): Ms | null {
  return typeof ms === 'number' ? Math.round(ms * 10) / 10 : null;
}
