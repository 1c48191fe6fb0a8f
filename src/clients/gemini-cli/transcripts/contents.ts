import { asArray, asObject, asString, type Json, type JsonObject } from '../../../util/json';
import { objectsIn } from '../../transcripts/common';

/** One message of a chat, with what it adds to a request. */
export interface Entry {
  row: JsonObject;
  content: JsonObject | null;
  /** Older versions keep the results of a reply's tools only in that reply. */
  results: JsonObject | null;
}

/** The client puts a tool's name before the id that it sends. */
function withWireId(call: JsonObject): JsonObject {
  const [id, prefix] = [asString(call.id), `${asString(call.name) ?? ''}__`];
  return id?.startsWith(prefix) ? { ...call, id: id.slice(prefix.length) } : call;
}

function partsOf(content: Json | undefined): JsonObject[] {
  return [content].flat().flatMap((each): JsonObject[] => {
    const part = typeof each === 'string' ? { text: each } : asObject(each);
    if (!part || part.text === '' || part.thought) return [];
    const [call, response] = [asObject(part.functionCall), asObject(part.functionResponse)];
    if (call) return [{ functionCall: withWireId(call) }];
    return [response ? { functionResponse: withWireId(response) } : part];
  });
}

function contentOf(role: string, parts: JsonObject[]): JsonObject | null {
  return parts.length > 0 ? { role, parts } : null;
}

/** Rows of other types, such as `info` and `error`, are for the screen. */
export function entryOf(row: JsonObject): Entry {
  const parts = partsOf(row.content);
  if (row.type !== 'gemini') {
    return { row, content: row.type === 'user' ? contentOf('user', parts) : null, results: null };
  }
  const tools = objectsIn(row.toolCalls);
  const calls = tools.map(({ id, name, args }) => ({
    functionCall: withWireId({ id, name, args }),
  }));
  const holdsCalls = parts.some((part) => part.functionCall);
  const results = tools.flatMap(({ result }) => partsOf(result));
  return {
    row,
    content: contentOf('model', holdsCalls ? parts : [...parts, ...calls]),
    results: contentOf('user', results),
  };
}

export function contentsOf(entries: Entry[]): JsonObject[] {
  const sent = entries.filter(({ content }) => content);
  return sent.flatMap(({ content, results }, at) => {
    const isAnswered = objectsIn(sent[at + 1]?.content?.parts).some(
      (part) => part.functionResponse,
    );
    return [content, isAnswered ? null : results].filter((each) => each !== null);
  });
}

export function textOf({ content }: Entry): string {
  return objectsIn(content?.parts)
    .map(({ text }) => asString(text) ?? '')
    .join('');
}

export function replyOf({ row, content }: Entry): JsonObject {
  const thoughts = objectsIn(row.thoughts).map(({ subject, description }) => {
    const heading = asString(subject) ? `**${asString(subject) ?? ''}**\n\n` : '';
    return { text: heading + (asString(description) ?? ''), thought: true };
  });
  const parts = [...thoughts, ...asArray(content?.parts)];
  const tokens = asObject(row.tokens);
  return {
    modelVersion: row.model,
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: tokens && {
      promptTokenCount: tokens.input,
      cachedContentTokenCount: tokens.cached,
      candidatesTokenCount: tokens.output,
      thoughtsTokenCount: tokens.thoughts,
      toolUsePromptTokenCount: tokens.tool,
    },
  };
}
