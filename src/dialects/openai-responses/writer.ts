import { textOf, type Block, type Message, type ToolUseBlock } from '../../model/message';
import { promptTokens, totalTokens } from '../../model/usage';
import { asObject, asString, type Json, type JsonObject } from '../../util/json';
import { objectsOf } from '../fields';
import {
  argumentsOf,
  atOnce,
  eventOf,
  inPieces,
  type Splitter,
  type Tool,
  type Writer,
} from '../writer';

/** For each kind of tool call, the field that holds its input and the events that fill that. */
export const TOOL_CALLS = new Map<unknown, { field: string; events: string }>([
  ['function_call', { field: 'arguments', events: 'response.function_call_arguments' }],
  ['custom_tool_call', { field: 'input', events: 'response.custom_tool_call_input' }],
]);

function callItem(use: ToolUseBlock): JsonObject {
  const call = { call_id: use.id, name: use.name, namespace: use.namespace };
  if (typeof use.input === 'string') return { type: 'custom_tool_call', ...call, input: use.input };
  return { type: 'function_call', ...call, arguments: argumentsOf(use) };
}

function messageItem(role: Message['role'], block: Block): JsonObject {
  const content = [{ type: role === 'user' ? 'input_text' : 'output_text', text: textOf([block]) }];
  if (role !== 'user') return { type: 'message', role, content };
  const isInjected = block.type === 'text' && block.injected;
  const kinds = [isInjected ? 'environments.environment_context' : 'user.text'];
  const metadata = { internal_chat_message_metadata_passthrough: { content_item_kinds: kinds } };
  return { type: 'message', role, content, ...metadata };
}

/** `freeForm` names the tools whose input is text. */
function itemOf(role: Message['role'], block: Block, freeForm: unknown[] = []): JsonObject {
  switch (block.type) {
    case 'reasoning':
      return { type: 'reasoning', summary: [{ type: 'summary_text', text: block.text }] };
    case 'tool-use':
      return callItem(block);
    case 'tool-result': {
      const type = freeForm.includes(block.name)
        ? 'custom_tool_call_output'
        : 'function_call_output';
      return { type, call_id: block.toolUseId, output: textOf(block.content) };
    }
    case 'unknown':
      return { type: block.wireType, ...asObject(block.raw) };
    default:
      return messageItem(role, block);
  }
}

function namespacesOf(tools: Tool[]): JsonObject[] {
  return [...new Set(tools.map((tool) => tool.namespace))].map((name) => ({
    type: 'namespace',
    name,
    tools: tools
      .filter((tool) => tool.namespace === name)
      .map(({ name, description, parameters }) => {
        return { type: parameters ? 'function' : 'custom', name, description, parameters };
      }),
  }));
}

/** What an item lacks when it opens, and the events that then fill it. */
function fillingOf(item: JsonObject, split: Splitter): [empty: JsonObject, events: JsonObject[]] {
  const deltas = (events: string, text: Json | undefined) =>
    split(asString(text) ?? '').map((delta) => ({ type: `${events}.delta`, delta }));
  const call = TOOL_CALLS.get(item.type);
  if (call) {
    const { field, events } = call;
    return [
      { [field]: '' },
      [...deltas(events, item[field]), { type: `${events}.done`, [field]: item[field] }],
    ];
  }
  if (item.type === 'reasoning') {
    return [
      { summary: [] },
      deltas('response.reasoning_summary_text', objectsOf(item.summary)[0]?.text),
    ];
  }
  const [part] = objectsOf(item.content);
  if (!part) return [{}, []];
  const events = [
    { type: 'response.content_part.added', part: { ...part, text: '' } },
    ...deltas('response.output_text', part.text),
    { type: 'response.output_text.done', text: part.text },
    { type: 'response.content_part.done', part },
  ];
  return [{ content: [] }, events.map((event) => ({ ...event, content_index: 0 }))];
}

/** All the events of a finished item. */
export function itemEvents(item: JsonObject, index: number, split = atOnce): JsonObject[] {
  const [empty, filling] = fillingOf(item, split);
  return [
    { type: 'response.output_item.added', item: { ...item, ...empty, status: 'in_progress' } },
    ...filling.map((event) => ({ ...event, item_id: item.id })),
    { type: 'response.output_item.done', item },
  ].map((event) => ({ ...event, output_index: index }));
}

export const writer: Writer = {
  path: () => '/responses',

  request({ model, tools, system, messages, settings }) {
    const freeForm = tools.filter(({ parameters }) => !parameters).map(({ name }) => name);
    const input = [
      { type: 'additional_tools', role: 'developer', tools: namespacesOf(tools) },
      ...system.map((text) => ({ type: 'message', role: 'developer', content: text })),
      ...messages.flatMap(({ role, blocks }) =>
        blocks.map((block) => itemOf(role, block, freeForm)),
      ),
    ];
    return { model, input, ...settings };
  },

  events({ id, model, blocks, usage, reasoningTokens }) {
    const response = { id: `resp_${id}`, object: 'response', model, output: [] };
    const counts = {
      input_tokens: promptTokens(usage),
      input_tokens_details: {
        cached_tokens: usage.cacheRead,
        cache_write_tokens: usage.cacheWrite,
      },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: reasoningTokens },
      total_tokens: totalTokens(usage),
    };
    const completed = { ...response, status: 'completed', usage: counts };
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress' } },
      ...blocks.flatMap((block, index) => itemEvents(itemOf('assistant', block), index, inPieces)),
      { type: 'response.completed', response: completed },
    ].map(eventOf);
  },
};
