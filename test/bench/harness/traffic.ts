import { randomUUID } from 'node:crypto';

/** Tells the upstream which reply to give. */
export const SERIAL_HEADER = 'x-bench-serial';
/** Asks it to wait this many milliseconds after each event. */
export const PAUSE_HEADER = 'x-bench-pause';
/** Asks it to begin with a comment of this many bytes. */
export const PADDING_HEADER = 'x-bench-padding';

const MODEL = 'claude-sonnet-4-5';
const WORDS = Array.from({ length: 41 }, (_, index) => `word${index} `);
const BYTES_PER_STEP = 4140;

export interface BenchRequest {
  /** Unique in a run. It shows in the reply, which ties a recorded call to what was sent. */
  serial: number;
  session: string;
  /** The body in parts, so that a long history is not copied for each call. */
  parts: Buffer[];
}

let lastSerial = 0;

function sse(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

function toolUse(serial: number) {
  return {
    type: 'tool_use',
    id: `toolu_${serial}`,
    name: 'Read',
    input: { file_path: `lib/${serial}.js` },
  };
}

const TEXT_EVENTS = [
  sse('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }),
  ...WORDS.map((text) =>
    sse('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
  ),
  sse('content_block_stop', { index: 0 }),
];

/** 48 events: some text, then a tool call. */
export function replyEvents(serial: number): string[] {
  const usage = { input_tokens: 900, cache_read_input_tokens: 20_000, output_tokens: 1 };
  const message = {
    id: `msg_${serial}`,
    type: 'message',
    role: 'assistant',
    model: MODEL,
    content: [],
    usage,
  };
  return [
    sse('message_start', { message }),
    ...TEXT_EVENTS,
    sse('content_block_start', { index: 1, content_block: toolUse(serial) }),
    sse('content_block_stop', { index: 1 }),
    sse('message_delta', { delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 80 } }),
    sse('message_stop'),
  ];
}

export function serialOfReply(reply: string): number {
  return Number(/"msg_(\d+)"/.exec(reply)?.[1]);
}

let library: string | undefined;

/** Node's own library: real source, which compresses as a user's would and never repeats. */
function librarySource(): string {
  const { binding } = process as unknown as { binding(name: string): Record<string, unknown> };
  library ??= Object.entries(binding('natives'))
    .filter(([name, text]) => typeof text === 'string' && !name.includes('deps/'))
    .map(([, text]) => text)
    .join('\n');
  return library;
}

/** An agent's conversation, which reads one file after another and resends all of it each time. */
export class Conversation {
  readonly #session: string;
  readonly #history: Buffer[];
  #sourceRead = 0;

  /** `systemBytes` is the size of the system prompt. */
  constructor(systemBytes = 1000, session: string = randomUUID()) {
    this.#session = session;
    const start = JSON.stringify({
      model: MODEL,
      max_tokens: 32_000,
      stream: true,
      system: [{ type: 'text', text: this.#readSource(systemBytes) }],
      tools: [{ name: 'Read', description: 'Reads a file.', input_schema: { type: 'object' } }],
      messages: [{ role: 'user', content: "Review Node's library." }],
    });
    this.#history = [Buffer.from(start.slice(0, -']}'.length))];
  }

  /** A conversation that has already come to about `bytes`. */
  static of(bytes: number): Conversation {
    const conversation = new Conversation();
    while (conversation.#bytes < bytes) {
      conversation.growTo(Math.min(bytes, conversation.#bytes + BYTES_PER_STEP));
    }
    return conversation;
  }

  get #bytes(): number {
    return this.#history.reduce((sum, part) => sum + part.length, 0);
  }

  /** A request with the whole history, after which the history holds its reply and a result. */
  next(resultBytes = BYTES_PER_STEP): BenchRequest {
    const request = this.request();
    this.growTo(this.#bytes + resultBytes, request.serial);
    return request;
  }

  /** Adds the reply to call `serial` and its tool's result, which brings the history to `bytes`. */
  growTo(bytes: number, serial = ++lastSerial): void {
    const step = (content: string) => {
      const reply = {
        role: 'assistant',
        content: [{ type: 'text', text: WORDS.join('') }, toolUse(serial)],
      };
      const result = {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: `toolu_${serial}`, content }],
      };
      return Buffer.from(`,${JSON.stringify(reply)},${JSON.stringify(result)}`);
    };
    this.#history.push(step(this.#readSource(bytes - this.#bytes - step('').length)));
  }

  /** A request with the whole history. */
  request(): BenchRequest {
    return {
      serial: ++lastSerial,
      session: this.#session,
      parts: [Buffer.concat(this.#history), Buffer.from(']}')],
    };
  }

  /** Requests of about `bytes` that share one history and each end in a message of their own. */
  static requestsOf(bytes: number): () => BenchRequest {
    const conversation = Conversation.of(bytes);
    const history = Buffer.concat(conversation.#history);
    return () => {
      const serial = ++lastSerial;
      const ending = Buffer.from(`,{"role":"user","content":"Question ${serial}"}]}`);
      return { serial, session: conversation.#session, parts: [history, ending] };
    };
  }

  /** The next unread source, as much as takes `bytes` once it is written as JSON. */
  #readSource(bytes: number): string {
    if (this.#sourceRead + bytes > librarySource().length) this.#sourceRead = 0;
    let text = librarySource().slice(this.#sourceRead, this.#sourceRead + Math.max(bytes, 0));
    const excess = Buffer.byteLength(JSON.stringify(text)) - '""'.length - text.length;
    text = text.slice(0, Math.ceil(text.length ** 2 / (text.length + excess || 1)));
    this.#sourceRead += text.length;
    return text;
  }
}
