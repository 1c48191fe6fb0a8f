import { streamEvents } from '../../dialects';
import { readableBody } from '../../dialects/event-stream';
import { promptOf, responseOf } from '../../facts/parse';
import { callDetail } from '../../history/queries/call';
import { Bodies, requireCall } from '../../history/queries/history';
import { maskedText, passagesOf } from '../../history/queries/passages';
import { sessionDetail } from '../../history/queries/session';
import { toolCallDetail } from '../../history/queries/tool-call';
import type { ParsedOnce } from '../../journal/assemble';
import { splitBody } from '../../journal/split';
import type { EmbeddedCall, EmbeddedSession } from '../../model/embedded';
import { MIB } from '../../model/units';
import { promptSections } from '../../trace/prompt-text';
import type { PackedNode } from '../../util/packed';
import { entriesOf } from './conversation';
import { advance, type ExportJob } from './job';
import { Packer, type Packed } from './packer';

/** Routes of a session that take no parameter, and that the viewer answers as the engine did. */
const SESSION_ROUTES = ['changes', 'findings', 'profile', 'context'] as const;
/** Each is as large as its call's history, so a longer session gets evenly spaced ones. */
const MAX_MAKE_UPS = 200;
/** The nodes leave in batches of about this length, so that no session is ever whole in memory. */
const BATCH_LENGTH = MIB;
/** An image in a request's piece. Set apart, it is the same text as in the call's messages. */
const MEDIA = /(?<=;base64,|"data": ?")([\w+/]{1024}[^"]*)/;

/** Everything that the viewer can ask about a session, masked and packed. */
export async function* embedSession(job: ExportJob, id: string): AsyncGenerator<PackedNode[]> {
  const packer = new Packer();
  for await (const calls of packSession(job, id, packer)) {
    await advance(job, calls);
    if (packer.length >= BATCH_LENGTH) yield packer.take();
  }
  yield packer.take();
}

/** Packs a session, pausing after each part to say how many calls that was. */
async function* packSession(job: ExportJob, id: string, packer: Packer): AsyncGenerator<number> {
  const { history, masker, signal } = job;
  const pack = (part: unknown) => packer.pack(masker.value(part));
  const detail = sessionDetail(history, id);
  const embedder = new CallEmbedder(job, packer);
  const session = {
    detail: pack(detail),
    calls: {} as Record<string, Packed>,
    toolCalls: {} as Record<string, Packed>,
    conversations: {} as Record<string, Packed[]>,
    passages: [] as Packed[],
    answers: {} as Record<string, Packed>,
    makeUps: {} as Record<string, Packed>,
  } satisfies Record<keyof EmbeddedSession, unknown>;

  for (const call of detail.calls) {
    session.calls[call.id] = packer.pack(await embedder.embed(call.id));
    yield 1;
  }
  for (const toolCall of detail.toolCalls) {
    session.toolCalls[toolCall.id] = pack(await toolCallDetail(history, id, toolCall.id));
    yield 0;
  }
  for (const agent of detail.agents) {
    const entries: Packed[] = (session.conversations[agent.id] = []);
    for await (const entry of entriesOf(job, id, agent.id)) {
      entries.push(pack(entry));
      yield 0;
    }
  }
  for await (const passage of passagesOf(history, id, signal)) {
    const { call, toolCallId } = passage;
    const ids = toolCallId ? [call.id, toolCallId] : [call.id];
    session.passages.push(packer.pack({ ids, text: maskedText(passage, masker) }));
    yield 0;
  }
  for (const route of SESSION_ROUTES) {
    const answer = await job.ask(`GET /api/sessions/:id/${route}`, id, {}, signal);
    session.answers[`/api/sessions/${id}/${route}`] = pack(answer);
  }
  for (const call of spaced(detail.calls.filter(({ kind }) => kind !== 'other'))) {
    const context = await job.ask('GET /api/sessions/:id/context', id, { call: call.id }, signal);
    session.makeUps[call.id] = pack(context.makeUp);
    yield 0;
  }
  packer.pack(session);
}

function spaced<Item>(items: Item[]): Item[] {
  const stride = Math.ceil(items.length / MAX_MAKE_UPS);
  return items.filter((_, index) => index % stride === 0);
}

class CallEmbedder {
  private readonly bodies: Bodies;
  private readonly pieces = new WeakMap<ParsedOnce, Packed[]>();

  constructor(
    private readonly job: ExportJob,
    private readonly packer: Packer,
  ) {
    this.bodies = new Bodies(job.history);
  }

  async embed(id: string): Promise<Record<keyof EmbeddedCall, unknown>> {
    const { history, masker } = this.job;
    const stored = await this.bodies.stored(requireCall(history, id));
    const { system, tools, newMessages, ...detail } = await callDetail(history, id);
    const prompt = promptOf(stored);
    const masked = prompt && masker.prompt(prompt);
    const response = responseOf(stored);
    const body = masker.response(stored.responseBody());
    const request = stored.requestPieces()?.flatMap((piece) => this.pack(piece)) ?? null;
    const isChanged = request && stored.request.forwarded;
    const forwarded = isChanged ? splitBody(stored.forwardedBody()) : null;
    return {
      detail: {
        ...masker.value(detail),
        system: masker.shared(system),
        tools: masker.shared(tools),
        newMessages: masker.shared(newMessages),
      },
      messages: masked?.messages ?? [],
      request,
      forwarded: forwarded?.flatMap((bytes) => this.pack({ bytes })) ?? null,
      normalised: masked && promptSections(masked),
      response: readableBody(body).toString(),
      events: response ? streamEvents({ ...response, body }) : [],
    };
  }

  private pack(piece: ParsedOnce): Packed[] {
    const texts = () => this.job.masker.bytes(piece.bytes).toString().split(MEDIA);
    const packed = this.pieces.get(piece) ?? texts().map((text) => this.packer.pack(text));
    this.pieces.set(piece, packed);
    return packed;
  }
}
