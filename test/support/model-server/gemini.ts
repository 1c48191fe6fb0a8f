import {
  deltasOf,
  promptTokens,
  textIn,
  type Answer,
  type Dialect,
  type StreamEvent,
  type Wire,
} from './dialect';
import { HOUR_MS, implicitlyCached } from './prompt-cache';
import type { ModelRequest, NeutralMessage } from './script';

function readContent({ role, parts }: Wire): NeutralMessage {
  const toolResults = parts
    .flatMap((part: Wire) => part.functionResponse ?? [])
    .map(({ id, name, response }: Wire) => ({
      id: id ?? name,
      text: JSON.stringify(response),
      isError: response?.error !== undefined,
    }));
  return {
    role: role === 'model' ? 'assistant' : (role ?? 'user'),
    text: textIn(parts),
    toolResults,
  };
}

function partsOf(answer: Answer, cut: (text: string) => string[]): Wire[] {
  return [
    ...(answer.thinking ? [{ text: answer.thinking, thought: true }] : []),
    ...(answer.text ? cut(answer.text) : []).map((text) => ({ text })),
    // Like the real API, it gives its calls no ids.
    ...answer.toolCalls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
}

function chunk(answer: Answer, request: ModelRequest, parts: Wire[]): Wire {
  return {
    candidates: [{ index: 0, content: { role: 'model', parts } }],
    modelVersion: request.model,
    responseId: answer.id,
  };
}

function lastChunk(answer: Answer, request: ModelRequest, parts: Wire[]): Wire {
  const { usage } = answer;
  const last = chunk(answer, request, parts);
  last.candidates[0].finishReason = 'STOP';
  last.usageMetadata = {
    promptTokenCount: promptTokens(usage),
    cachedContentTokenCount: usage.cacheRead,
    candidatesTokenCount: usage.output - usage.reasoning,
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: promptTokens(usage) + usage.output,
  };
  return last;
}

function events(answer: Answer, request: ModelRequest): StreamEvent[] {
  const content = partsOf(answer, deltasOf).map((part): StreamEvent => ({
    data: chunk(answer, request, [part]),
    part: 'content',
  }));
  return [...content, { data: lastChunk(answer, request, [{ text: '' }]), part: 'ending' }];
}

export const gemini: Dialect = {
  name: 'gemini',
  path: /:(streamGenerateContent|generateContent)$/,
  idPrefixes: { response: '', toolCall: '' },
  read: (body, url) => ({
    model: /\/models\/([^:]+):/.exec(url)![1]!,
    stream: url.includes(':streamGenerateContent'),
    messages: [
      { role: 'system', parts: body.systemInstruction?.parts ?? [] },
      ...body.contents,
    ].map(readContent),
    tools: (body.tools ?? [])
      .flatMap((tool: Wire) => tool.functionDeclarations ?? [])
      .map((tool: Wire) => tool.name),
  }),
  cacheable: (body, model) =>
    implicitlyCached(model, [body.tools ?? [], body.systemInstruction ?? '', ...body.contents], {
      minimumTokens: model.includes('2.5') ? 2048 : 4096,
      ttlMs: HOUR_MS,
      reportsWrites: false,
    }),
  whole: (answer, request) =>
    lastChunk(
      answer,
      request,
      partsOf(answer, (text) => [text]),
    ),
  events,
  error: ({ status, message, type = 'UNAVAILABLE' }) => ({
    data: { error: { code: status, message, status: type } },
  }),
};

/** Google's login serves the same API, with each request and reply in an envelope. */
export const codeAssist: Dialect = {
  ...gemini,
  path: /\/v1internal:(streamGenerateContent|generateContent)$/,
  read: (body, url) => gemini.read(body.request, url.replace('v1internal', `models/${body.model}`)),
  cacheable: (body, model) => gemini.cacheable(body.request, model),
  whole: (answer, request) => ({ response: gemini.whole(answer, request) }),
  events: (answer, request) =>
    events(answer, request).map((event) => ({ ...event, data: { response: event.data } })),
};
