import { callDetail } from '../../history/queries/call';
import type { History } from '../../history/queries/history';
import { toolCallDetail } from '../../history/queries/tool-call';
import type { CallDetail, SessionDetail } from '../../model/api';
import { textOf, type Block, type Message } from '../../model/message';
import { cutText } from '../../model/text';
import { KIB } from '../../model/units';
import type { Masker } from '../../secrets/masker';
import { asNumber } from '../../util/json';
import type { Span } from './span';
import type { Outline } from './spans';

/** Collectors refuse large requests. */
const MAX_TEXT_LENGTH = 32 * KIB;

type Attributes = Span['attributes'];

/** The attributes of a span that come from bodies. Without `content`, none holds captured text. */
export async function detailsOf(
  { subject }: Outline,
  { session, agents }: SessionDetail,
  { history, masker, content }: { history: History; masker: Masker; content: boolean },
): Promise<Attributes> {
  if (subject.type === 'call') {
    const detail = await callDetail(history, subject.id);
    return { ...callFacts(detail), ...(content ? callContent(masker.value(detail)) : {}) };
  }
  if (!content) return {};
  if (subject.type === 'session') return { 'tracepane.session.title': masker.text(session.title) };
  if (subject.type === 'agent') {
    const description = agents.find(({ id }) => id === subject.id)?.description;
    return { 'gen_ai.agent.description': description && masker.text(description) };
  }
  const { input, result } = masker.value(await toolCallDetail(history, session.id, subject.id));
  return {
    'gen_ai.tool.call.arguments': clippedJson(input),
    'gen_ai.tool.call.result': result && clipped(textOf(result)),
  };
}

type Detail = Omit<CallDetail, 'clipped'>;

function callFacts({ settings, reply }: Detail): Attributes {
  const maxTokens =
    settings.max_tokens ?? settings.max_completion_tokens ?? settings.max_output_tokens;
  return {
    'gen_ai.request.max_tokens': asNumber(maxTokens),
    'gen_ai.request.temperature': asNumber(settings.temperature),
    'gen_ai.response.id': reply?.id,
    'gen_ai.response.model': reply?.model,
    'gen_ai.response.finish_reasons': reply?.stopReason ? [reply.stopReason] : null,
    'gen_ai.usage.reasoning.output_tokens': reply?.metering?.reasoningTokens,
  };
}

/** An agent resends its history on every call, so each span has only what is new in its own. */
function callContent({ call, system, newMessages, changed, reply }: Detail): Attributes {
  const hasNewSystem = call.previousCallId === null || changed.includes('system');
  const instructions = system.flatMap(({ blocks }) => blocks.map(partOf));
  const finish_reason = reply?.stopReason ?? 'error';
  return {
    'gen_ai.system_instructions':
      hasNewSystem && system.length > 0 ? clippedJson(instructions) : null,
    'gen_ai.input.messages': clippedJson(newMessages.map(messageOf)),
    'gen_ai.output.messages':
      reply && clippedJson([{ role: 'assistant', parts: reply.blocks.map(partOf), finish_reason }]),
    'tracepane.call.error': call.error && clipped(call.error),
  };
}

function messageOf({ role, blocks }: Message) {
  const isResults = blocks.length > 0 && blocks.every(({ type }) => type === 'tool-result');
  return { role: isResults ? 'tool' : role, parts: blocks.map(partOf) };
}

function partOf(block: Block) {
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return { type: block.type, content: block.text };
    case 'tool-use':
      return { type: 'tool_call', id: block.id, name: block.name, arguments: block.input };
    case 'tool-result':
      return { type: 'tool_call_response', id: block.toolUseId, response: textOf(block.content) };
    case 'image':
    case 'document':
      return { type: block.type, mime_type: block.mediaType };
    case 'unknown':
      return { type: block.wireType };
  }
}

function clipped(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${cutText(text, MAX_TEXT_LENGTH)}…` : text;
}

function clippedJson(value: unknown): string {
  return JSON.stringify(value, (_, field: unknown) => {
    return typeof field === 'string' ? clipped(field) : field;
  });
}
