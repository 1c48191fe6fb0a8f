import { newMessagesOf } from '../../facts/lineage';
import { requestOutlineOf, TEXT_NOT_KEPT } from '../../facts/outline';
import { chargeOf, problemsOf, promptOf, replyOf } from '../../facts/parse';
import { priceOf } from '../../facts/price';
import type { CallDetail } from '../../model/api';
import { changesBetween } from '../../trace/changes';
import { Bodies, findCall, requireCall, type History } from './history';
import { toCall } from './views';

export async function callDetail(
  history: History,
  id: string,
): Promise<Omit<CallDetail, 'clipped'>> {
  const row = requireCall(history, id);
  const bodies = new Bodies(history);
  const stored = await bodies.stored(row);
  const prompt = promptOf(stored);
  const reply = replyOf(stored, prompt);
  const named = (prompt ?? requestOutlineOf(stored))?.model ?? null;
  const charge = chargeOf(stored.request, named, reply);
  const { price } = priceOf(charge, stored.startedAt, history.context().pricer);
  const problems = problemsOf(stored, prompt, reply);
  const previous = await bodies.prompt(findCall(history, row.previousCallId));
  return {
    call: toCall(row),
    method: stored.request.method,
    url: stored.request.url,
    requestHeaders: stored.request.headers,
    responseHeaders: stored.response?.headers ?? [],
    requestedModel: prompt?.model ?? null,
    forwarded: stored.request.forwarded ?? null,
    missing: stored.request.transcript?.missing ?? [],
    requestBytes: stored.requestBytes,
    responseBytes: stored.responseBytes,
    headersMs: stored.request.transcript ? null : (stored.response?.atMs ?? null),
    price,
    settings: prompt?.settings ?? {},
    system: prompt?.system ?? [],
    tools: prompt?.tools ?? [],
    messageCount: prompt?.messages.length ?? 0,
    newMessages: prompt ? newMessagesOf(prompt, previous) : [],
    changed: prompt && previous ? changesBetween(previous, prompt) : [],
    reply,
    problems: stored.request.figuresOnly ? [TEXT_NOT_KEPT, ...problems] : problems,
  };
}
