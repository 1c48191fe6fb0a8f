import { textOf, type Block } from '../../model/message';
import { HOUR, type Ms } from '../../model/units';
import { asString, type JsonObject } from '../../util/json';
import {
  argumentsOf,
  atOnce,
  eventOf,
  inPieces,
  type Counts,
  type DraftReply,
  type Writer,
} from '../writer';

const UNSIGNED = 'ZGVtbw==';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** The body of an error status, which is also the event of an error in a stream. */
export function errorBody(status: number, message: string): JsonObject {
  return { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } };
}

export function wireBlock(block: Block, signature = UNSIGNED): JsonObject {
  switch (block.type) {
    case 'reasoning':
      return { type: 'thinking', thinking: block.text, signature };
    case 'tool-use':
      return { type: 'tool_use', id: block.id, name: block.name, input: block.input };
    case 'tool-result': {
      const outcome = { content: textOf(block.content), is_error: block.isError };
      return { type: 'tool_result', tool_use_id: block.toolUseId, ...outcome };
    }
    case 'image': {
      const source = { type: 'base64', media_type: block.mediaType, data: block.data };
      return { type: 'image', source };
    }
    default:
      return { type: 'text', text: textOf([block]) };
  }
}

/** Empty where nothing was counted, since zeros would pass for a count. */
export function wireUsage(counts: Counts | null): JsonObject {
  if (!counts) return {};
  const { usage, reasoningTokens, serviceTier, reportedCostUsd } = counts;
  return {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
    output_tokens: usage.output,
    output_tokens_details: reasoningTokens ? { thinking_tokens: reasoningTokens } : undefined,
    service_tier: serviceTier,
    cost: reportedCostUsd,
  };
}

/** With no more than its id and model, it is a message before any of its content. */
export function wireMessage(id: string, model: string, fields: JsonObject = {}): JsonObject {
  const empty = { content: [], stop_reason: null, stop_sequence: null, usage: {} };
  return { id, type: 'message', role: 'assistant', model, ...empty, ...fields };
}

/** Writes the events of one message. Each method gives those that it adds. */
export class MessageStream {
  private open: JsonObject | null = null;

  constructor(
    private readonly split = atOnce,
    private index = 0,
  ) {}

  start(message: JsonObject): JsonObject[] {
    return [{ type: 'message_start', message }];
  }

  /** A block of its own. A tool's input may be given as its text. */
  block(block: JsonObject): JsonObject[] {
    return [...this.stopBlock(), ...this.startBlock(block), ...this.stopBlock()];
  }

  /** Text or thinking, which continues the block before it if that is of the same type. */
  say(block: JsonObject): JsonObject[] {
    if (this.open?.type === block.type) return this.deltas(block);
    return [...this.stopBlock(), ...this.startBlock(block)];
  }

  end(stopReason: string, usage: JsonObject): JsonObject[] {
    const delta = { stop_reason: stopReason, stop_sequence: null };
    return [...this.stopBlock(), { type: 'message_delta', delta, usage }, { type: 'message_stop' }];
  }

  private startBlock(block: JsonObject): JsonObject[] {
    this.open = block;
    const emptied = block.type === 'thinking' ? { thinking: '', signature: '' } : { text: '' };
    const content_block = { ...block, ...(block.type === 'tool_use' ? { input: {} } : emptied) };
    return [
      { type: 'content_block_start', index: this.index, content_block },
      ...this.deltas(block),
    ];
  }

  private deltas(block: JsonObject): JsonObject[] {
    if (block.type === 'tool_use') {
      const pieces = this.split(argumentsOf({ input: block.input ?? {} }));
      return pieces.map((partial_json) => this.delta({ type: 'input_json_delta', partial_json }));
    }
    const field = block.type === 'thinking' ? 'thinking' : 'text';
    const pieces = this.split(asString(block[field]) ?? '');
    return pieces.map((piece) => this.delta({ type: `${field}_delta`, [field]: piece }));
  }

  private delta(delta: JsonObject): JsonObject {
    return { type: 'content_block_delta', index: this.index, delta };
  }

  private stopBlock(): JsonObject[] {
    if (!this.open) return [];
    const { signature } = this.open;
    const signed = signature ? [this.delta({ type: 'signature_delta', signature })] : [];
    this.open = null;
    return [...signed, { type: 'content_block_stop', index: this.index++ }];
  }
}

function partsOf(reply: DraftReply) {
  const { usage, cacheTtlMs, blocks } = reply;
  const lifetime = `ephemeral_${cacheTtlMs === HOUR ? '1h' : '5m'}_input_tokens`;
  return {
    content: blocks.map((block) => wireBlock(block)),
    stop_reason: blocks.some(({ type }) => type === 'tool-use') ? 'tool_use' : 'end_turn',
    usage: { ...wireUsage(reply), cache_creation: { [lifetime]: usage.cacheWrite } },
  };
}

function markerOf(cacheTtlMs: Ms | null): JsonObject | undefined {
  if (cacheTtlMs === null) return undefined;
  return { type: 'ephemeral', ttl: cacheTtlMs === HOUR ? '1h' : undefined };
}

export const writer: Writer = {
  path: () => '/v1/messages?beta=true',

  request(request) {
    const marker = markerOf(request.cacheTtlMs);
    const messages = request.messages.map(({ role, blocks }) => {
      return { role, content: blocks.map((block) => wireBlock(block)) };
    });
    const last = messages.at(-1)?.content.at(-1);
    if (last) last.cache_control = marker;
    return {
      model: request.model,
      system: request.system.map((text) => ({ type: 'text', text, cache_control: marker })),
      tools: request.tools.map(({ name, description, parameters }) => {
        return { name, description, input_schema: parameters };
      }),
      messages,
      ...request.settings,
    };
  },

  whole: (reply) => wireMessage(`msg_${reply.id}`, reply.model, partsOf(reply)),

  events(reply) {
    const { content, stop_reason, usage } = partsOf(reply);
    const begun = { usage: { ...usage, output_tokens: 1, output_tokens_details: undefined } };
    const stream = new MessageStream(inPieces);
    return [
      ...stream.start(wireMessage(`msg_${reply.id}`, reply.model, begun)),
      ...content.flatMap((block) => stream.block(block)),
      ...stream.end(stop_reason, wireUsage(reply)),
    ].map(eventOf);
  },
};
