import { anthropicCacheable, blocksIn } from './anthropic-cache';
import {
  deltasOf,
  textIn,
  type Answer,
  type Dialect,
  type StreamEvent,
  type Wire,
} from './dialect';
import type { ModelRequest, NeutralMessage, ScriptedUsage } from './script';

const SIGNATURE = Buffer.from('scripted').toString('base64');
const ERROR_TYPES: Record<number, string> = {
  200: 'overloaded_error',
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function readMessage({ role, content }: Wire): NeutralMessage {
  const toolResults = blocksIn(content)
    .filter((block) => block.type === 'tool_result')
    .map((block) => ({
      id: block.tool_use_id,
      text: textIn(block.content),
      isError: block.is_error === true,
    }));
  return { role, text: textIn(content), toolResults };
}

function contentOf({ thinking, text, toolCalls }: Answer): Wire[] {
  return [
    ...(thinking ? [{ type: 'thinking', thinking, signature: SIGNATURE }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...toolCalls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
  ];
}

function usageOf(usage: ScriptedUsage): Wire {
  return {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
    cache_creation: {
      ephemeral_5m_input_tokens: usage.cacheWrite - usage.cacheWrite1h,
      ephemeral_1h_input_tokens: usage.cacheWrite1h,
    },
    output_tokens: usage.output,
    server_tool_use: { web_search_requests: usage.webSearches, web_fetch_requests: 0 },
    service_tier: 'standard',
  };
}

/** Auto mode runs a tool only when the reply clears it. */
function safeguardResults(answer: Answer, request: ModelRequest): Wire {
  if (!request.body.safeguards) return undefined;
  const cleared = answer.toolCalls.map(({ id }) => [
    id,
    { type: 'evaluated', outcome: 'not_flagged' },
  ]);
  const status = { type: 'available', tool_uses: Object.fromEntries(cleared) };
  return [{ type: 'dangerous_tool_use', status }];
}

function whole(answer: Answer, request: ModelRequest): Wire {
  return {
    id: answer.id,
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: contentOf(answer),
    stop_reason: answer.toolCalls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    safeguard_results: safeguardResults(answer, request),
    usage: usageOf(answer.usage),
  };
}

function event(type: string, fields: Wire, part?: StreamEvent['part']): StreamEvent {
  return { name: type, data: { type, ...fields }, part };
}

/** A block as it starts, and the deltas that fill it. */
function split(block: Wire): [Wire, Wire[]] {
  if (block.type === 'text') {
    const deltas = deltasOf(block.text).map((text) => ({ type: 'text_delta', text }));
    return [{ ...block, text: '' }, deltas];
  }
  if (block.type === 'thinking') {
    const deltas = deltasOf(block.thinking).map((thinking) => ({
      type: 'thinking_delta',
      thinking,
    }));
    const signature = { type: 'signature_delta', signature: block.signature };
    return [{ ...block, thinking: '', signature: '' }, [...deltas, signature]];
  }
  const deltas = deltasOf(
    typeof block.input === 'string' ? block.input : JSON.stringify(block.input),
  ).map((json) => ({
    type: 'input_json_delta',
    partial_json: json,
  }));
  return [{ ...block, input: {} }, deltas];
}

function blockEvents(block: Wire, index: number): StreamEvent[] {
  const [start, deltas] = split(block);
  return [
    event('content_block_start', { index, content_block: start }),
    ...deltas.map((delta) => event('content_block_delta', { index, delta }, 'content')),
    event('content_block_stop', { index }),
  ];
}

function events(answer: Answer, request: ModelRequest): StreamEvent[] {
  const { content, stop_reason, safeguard_results, usage, ...head } = whole(answer, request);
  const startUsage = { ...usage, output_tokens: 1, server_tool_use: undefined };
  const endUsage = { ...usage, cache_creation: undefined, service_tier: undefined };
  const delta = { stop_reason, stop_sequence: null, safeguard_results };
  return [
    event('message_start', {
      message: { ...head, content: [], stop_reason: null, usage: startUsage },
    }),
    event('ping', {}),
    ...content.flatMap(blockEvents),
    event('message_delta', { delta, usage: endUsage }, 'ending'),
    event('message_stop', {}, 'ending'),
  ];
}

export const anthropic: Dialect = {
  name: 'anthropic',
  path: /\/messages$|:(streamRawPredict|rawPredict)$/,
  idPrefixes: { response: 'msg_', toolCall: 'toolu_' },
  history: {
    field: 'messages',
    previousId: (body) => body.thread?.previous_message_id,
    additions: (answer, body) => body.thread && [{ role: 'assistant', content: contentOf(answer) }],
  },
  read: (body, url) => ({
    model: body.model ?? /\/models\/([^:]+):/.exec(url)?.[1],
    stream: body.stream === true,
    messages: [{ role: 'system', content: body.system }, ...body.messages].map(readMessage),
    tools: (body.tools ?? []).map((tool: Wire) => tool.name),
  }),
  cacheable: anthropicCacheable,
  whole,
  events,
  error: ({ status, message, type = ERROR_TYPES[status] ?? 'api_error' }) =>
    event('error', { error: { type, message } }),
};
