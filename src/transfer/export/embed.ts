import { streamEvents } from '../../dialects';
import type { ConversationEntry } from '../../model/api';
import type { EmbeddedCall, EmbeddedSession } from '../../model/embedded';
import { Packer, type PackedNode } from '../../model/packed';
import type { ContextProfile } from '../../model/profile';
import { promptOf, responseOf } from '../../store/index/parse-call';
import type { ParsedOnce } from '../../store/journal/assemble';
import { splitBody } from '../../store/journal/split';
import { callDetail } from '../../store/queries/call';
import { Bodies, requireCall } from '../../store/queries/history';
import { maskedText, passagesOf } from '../../store/queries/passages';
import { sessionDetail } from '../../store/queries/session';
import { toolCallDetail } from '../../store/queries/tool-call';
import { promptSections } from '../../trace/prompt-text';
import { entriesOf } from './conversation';
import { advance, type ExportJob } from './job';

/** Routes of a session that take no parameter, and that the viewer answers as the engine did. */
const SESSION_ROUTES = ['findings', 'profile', 'context'];
/** Each is as large as its call's history, so a longer session gets evenly spaced ones. */
const MAX_MAKE_UPS = 200;

/** Everything that the viewer can ask about a session, masked and packed. */
export async function embedSession(job: ExportJob, id: string): Promise<PackedNode[]> {
  const { history, masker, signal } = job;
  const packer = new Packer(masker.text.bind(masker), masker.field.bind(masker));
  const detail = sessionDetail(history, id);
  const embedder = new CallEmbedder(job);
  const session: EmbeddedSession = {
    detail,
    calls: {},
    toolCalls: {},
    conversations: {},
    passages: [],
    answers: {},
    makeUps: {},
  };
  // Packing each part as it comes keeps the thread free for other requests in between.
  const packed = <Part>(part: Part): Part => {
    packer.add(part);
    return part;
  };

  for (const call of detail.calls) {
    session.calls[call.id] = packed(await embedder.embed(call.id));
    await advance(job);
  }
  for (const toolCall of detail.toolCalls) {
    session.toolCalls[toolCall.id] = packed(await toolCallDetail(history, id, toolCall.id));
    await advance(job, 0);
  }
  for (const agent of detail.agents) {
    const entries: ConversationEntry[] = (session.conversations[agent.id] = []);
    for await (const entry of entriesOf(job, id, agent.id)) entries.push(packed(entry));
  }
  for await (const passage of passagesOf(history, id, signal)) {
    const { call, toolCallId } = passage;
    const ids = toolCallId ? [call.id, toolCallId] : [call.id];
    session.passages.push(packed({ ids, text: maskedText(passage, masker) }));
  }
  for (const route of SESSION_ROUTES) {
    const path = `/api/sessions/${id}/${route}`;
    session.answers[path] = await job.ask(path);
  }
  for (const call of spaced(detail.calls.filter(({ kind }) => kind !== 'other'))) {
    const context = await job.ask(`/api/sessions/${id}/context?call=${call.id}`);
    session.makeUps[call.id] = packed((context as ContextProfile).makeUp);
    await advance(job, 0);
  }
  packer.add(session);
  return packer.nodes;
}

function spaced<Item>(items: Item[]): Item[] {
  const stride = Math.ceil(items.length / MAX_MAKE_UPS);
  return items.filter((_, index) => index % stride === 0);
}

class CallEmbedder {
  private readonly bodies: Bodies;
  private readonly texts = new WeakMap<ParsedOnce, string>();

  constructor(private readonly job: ExportJob) {
    this.bodies = new Bodies(job.history);
  }

  async embed(id: string): Promise<EmbeddedCall> {
    const { history, masker } = this.job;
    const stored = await this.bodies.stored(requireCall(history, id));
    const prompt = promptOf(stored);
    const response = responseOf(stored);
    const body = masker.response(stored.responseBody());
    const request = stored.requestPieces()?.map((piece) => this.textOf(piece)) ?? null;
    const isChanged = request && stored.request.forwarded;
    return {
      detail: await callDetail(history, id),
      messages: prompt?.messages ?? [],
      request,
      forwarded: isChanged ? splitBody(stored.forwardedBody()).map(String) : null,
      normalised: prompt && promptSections(prompt),
      response: body.toString(),
      events: response ? streamEvents({ ...response, body }) : [],
    };
  }

  private textOf(piece: ParsedOnce): string {
    const text = this.texts.get(piece) ?? piece.bytes.toString();
    this.texts.set(piece, text);
    return text;
  }
}
