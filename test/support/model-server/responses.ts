import {
  argumentsOf,
  deltasOf,
  promptTokens,
  textIn,
  type Answer,
  type Dialect,
  type StreamEvent,
  type Wire,
} from './dialect';
import { openAiCacheable } from './openai-cache';
import type { ModelRequest, NeutralMessage, ScriptedUsage } from './script';

function inputOf({ input }: Wire): Wire[] {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : (input ?? []);
}

function roleOf({ type, role }: Wire): NeutralMessage['role'] {
  if (type === 'agent_message') return 'user';
  if (role) return role === 'developer' ? 'system' : role;
  return type === 'reasoning' || type.endsWith('_call') ? 'assistant' : 'system';
}

function readItem(item: Wire): NeutralMessage {
  if (item.type?.endsWith('_output')) {
    const result = { id: item.call_id, text: textIn(item.output), isError: false };
    return { role: 'user', text: '', toolResults: [result] };
  }
  return { role: roleOf(item), text: textIn(item.content), toolResults: [] };
}

function toolNames(tools: Wire[] = []): string[] {
  return tools.flatMap((tool) => (tool.tools ? toolNames(tool.tools) : (tool.name ?? tool.type)));
}

function toolItem(call: Answer['toolCalls'][number]): Wire {
  const item = { call_id: call.id, name: call.name, namespace: call.namespace };
  return typeof call.input === 'string'
    ? { type: 'custom_tool_call', id: `ctc_${call.id}`, ...item, input: call.input }
    : { type: 'function_call', id: `fc_${call.id}`, ...item, arguments: argumentsOf(call) };
}

function outputOf({ id, thinking, text, toolCalls }: Answer): Wire[] {
  const summary = [{ type: 'summary_text', text: thinking }];
  const content = [{ type: 'output_text', text, annotations: [] }];
  const items = [
    ...(thinking
      ? [{ type: 'reasoning', id: `rs_${id}`, summary, encrypted_content: 'c2VhbGVk' }]
      : []),
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', content }] : []),
    ...toolCalls.map(toolItem),
  ];
  return items.map((item) => ({ ...item, status: 'completed' }));
}

function usageOf(usage: ScriptedUsage): Wire {
  return {
    input_tokens: promptTokens(usage),
    input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: usage.reasoning },
    total_tokens: promptTokens(usage) + usage.output,
  };
}

function whole(answer: Answer, request: ModelRequest): Wire {
  const compacts = inputOf(request.body).at(-1)?.type === 'compaction_trigger';
  const compaction = { type: 'compaction', id: `cmp_${answer.id}`, encrypted_content: answer.text };
  return {
    id: answer.id,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    status: 'completed',
    model: request.model,
    output: compacts ? [compaction] : outputOf(answer),
    usage: usageOf(answer.usage),
  };
}

function event(name: string, fields: Wire, part?: StreamEvent['part']): StreamEvent {
  const type = `response.${name}`;
  return { name: type, data: { type, ...fields }, part };
}

function itemEvents(item: Wire, index: number): StreamEvent[] {
  const at = { item_id: item.id, output_index: index };
  const deltas = (name: string, text: string, place: Wire = at) =>
    deltasOf(text).map((delta) => event(`${name}.delta`, { ...place, delta }, 'content'));
  const filled = (empty: Wire, filling: StreamEvent[]) => [
    event('output_item.added', {
      output_index: index,
      item: { ...item, ...empty, status: 'in_progress' },
    }),
    ...filling,
    event('output_item.done', { output_index: index, item }),
  ];
  const partEvents = (partName: string, textName: string, part: Wire, place: Wire) => [
    event(`${partName}.added`, { ...place, part: { ...part, text: '' } }),
    ...deltas(textName, part.text, place),
    event(`${textName}.done`, { ...place, text: part.text }),
    event(`${partName}.done`, { ...place, part }),
  ];

  switch (item.type) {
    case 'message': {
      const place = { ...at, content_index: 0 };
      const filling = partEvents('content_part', 'output_text', item.content[0], place);
      return filled({ content: [] }, filling);
    }
    case 'reasoning': {
      const place = { ...at, summary_index: 0 };
      const [part] = item.summary;
      const filling = partEvents('reasoning_summary_part', 'reasoning_summary_text', part, place);
      return filled({ summary: [] }, filling);
    }
    case 'function_call':
      return filled({ arguments: '' }, deltas('function_call_arguments', item.arguments));
    case 'custom_tool_call':
      return filled({ input: '' }, deltas('custom_tool_call_input', item.input));
    default:
      return filled({}, []);
  }
}

function events(answer: Answer, request: ModelRequest): StreamEvent[] {
  const response = whole(answer, request);
  const started = { ...response, status: 'in_progress', output: [], usage: null };
  const all: StreamEvent[] = [
    event('created', { response: started }),
    ...response.output.flatMap(itemEvents),
    event('completed', { response }, 'ending'),
  ];
  return all.map((each, index) => ({ ...each, data: { ...each.data, sequence_number: index } }));
}

export const responses: Dialect = {
  name: 'openai-responses',
  path: /\/responses$/,
  idPrefixes: { response: 'resp_', toolCall: 'call_' },
  history: {
    field: 'input',
    previousId: (body) => body.previous_response_id,
    additions: outputOf,
  },
  read: (body) => ({
    model: body.model,
    stream: body.stream === true || body.type === 'response.create',
    messages: [{ role: 'system', content: body.instructions }, ...inputOf(body)].map(readItem),
    tools: [body, ...inputOf(body)].flatMap((holder) => toolNames(holder.tools)),
  }),
  cacheable(body, model) {
    // A client sends an item back with other bookkeeping than it came with.
    const said = inputOf(body).map((item) => [
      item.name ?? roleOf(item),
      item.tools ?? item.arguments ?? item.input ?? item.output ?? textIn(item.content),
    ]);
    return openAiCacheable(body, model, [body.instructions ?? '', ...said]);
  },
  whole,
  events,
  error: ({ status, message, type = 'server_error' }) => ({
    name: 'error',
    data: { type: 'error', status, error: { type, code: type, message, param: null } },
  }),
};
