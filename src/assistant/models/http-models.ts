import { buffer } from 'node:stream/consumers';
import { parseReply } from '../../dialects';
import type { ChatEvent, ChatPrompt } from '../../model/assistant';
import { firstWords } from '../../model/text';
import { MIB } from '../../model/units';
import { messageOf } from '../../util/errors';
import { asArray, asObject, asString, tryParseJson } from '../../util/json';
import { ChatError, type ModelSource, type Send } from './host';
import { replyEvents } from './reply-events';
import { WIRES, type WireName } from './wires';

/** The largest list of models is about 1 MiB, and a long reply's events a few times that. */
const MAX_RESPONSE_BYTES = 16 * MIB;
const MAX_ERROR_LENGTH = 300;
const GREETING: ChatPrompt = { system: 'Say "ok".', messages: [{ role: 'user', text: 'Hello.' }] };

export interface Server {
  dialect: WireName;
  baseUrl: string;
  key: string | null;
  /** Where to check a key, if anyone may list the models. */
  keyPath?: string;
}

class RefusalError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

async function* limited(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_BYTES) {
      throw new Error(`The answer is over ${MAX_RESPONSE_BYTES / MIB} MiB.`);
    }
    yield chunk;
  }
}

/** The models of a server that speaks Anthropic's dialect or OpenAI's. */
export class HttpModels implements ModelSource {
  constructor(
    private readonly server: Server,
    private readonly send: Send,
  ) {}

  async list(signal: AbortSignal): Promise<string[]> {
    try {
      const body = await buffer(await this.open(WIRES[this.server.dialect].modelsPath, signal));
      const json = tryParseJson(body.toString());
      // Together gives a bare list, and Gemini puts `models/` before each name.
      const entries = asArray(asObject(json)?.data ?? json);
      const names = entries.flatMap((entry) => asString(asObject(entry)?.id) ?? []);
      if (names.length === 0) throw new Error('The server lists no models. Type the name of one.');
      return [...new Set(names.map((name) => name.replace(/^models\//, '')))].sort();
    } catch (error) {
      throw this.failure(error);
    }
  }

  async *chat(model: string, prompt: ChatPrompt, signal: AbortSignal): AsyncIterable<ChatEvent> {
    try {
      yield* replyEvents(this.server.dialect, await this.generate(model, prompt, signal));
    } catch (error) {
      throw this.failure(error);
    }
  }

  /** Some servers list no models and some keys may not list them, so then a greeting decides. */
  async checkKey(model: string, signal: AbortSignal): Promise<void> {
    const done = new AbortController();
    const untilDone = AbortSignal.any([signal, done.signal]);
    try {
      if (await this.takesKeyForFree(signal)) return;
      const reply = await this.generate(model, GREETING, untilDone);
      await reply[Symbol.asyncIterator]().next();
    } catch (error) {
      const isUsers = error instanceof RefusalError && error.status < 500;
      const { message } = this.failure(error);
      throw new ChatError(isUsers ? 400 : 502, `The key was not saved. ${message}`);
    } finally {
      done.abort();
    }
  }

  private async takesKeyForFree(signal: AbortSignal): Promise<boolean> {
    const { dialect, keyPath = [] } = this.server;
    for (const path of [keyPath, WIRES[dialect].modelsPath].flat()) {
      try {
        await buffer(await this.open(path, signal));
        return true;
      } catch (error) {
        if (!(error instanceof RefusalError)) throw error;
        if (error.status !== 404) return false;
      }
    }
    return false;
  }

  private generate(model: string, prompt: ChatPrompt, signal: AbortSignal) {
    const { chatPath, fields } = WIRES[this.server.dialect];
    return this.open(chatPath, signal, JSON.stringify({ model, stream: true, ...fields(prompt) }));
  }

  private async open(path: string, signal: AbortSignal, request?: string) {
    const { dialect, baseUrl, key } = this.server;
    const url = new URL(baseUrl + path);
    const { status, body } = await this.send(url, {
      method: request === undefined ? 'GET' : 'POST',
      headers: {
        'content-type': 'application/json',
        ...(key === null ? {} : WIRES[dialect].headers(key)),
      },
      body: request,
      signal,
    });
    if (status < 300) return limited(body);

    const refusal = { status, body: await buffer(limited(body)), arrivals: [] };
    const said = parseReply(dialect, { ...refusal, transport: 'http' }).error?.message ?? '';
    const cause = status < 400 ? 'A redirect is not followed. Check the base URL.' : said;
    throw new RefusalError(status, `${url.host} answered ${status}: ${cause}`);
  }

  /** Providers quote a key that they refuse. */
  private failure(error: unknown): ChatError {
    const { key } = this.server;
    const message = key === null ? messageOf(error) : messageOf(error).replaceAll(key, '[the key]');
    return new ChatError(502, firstWords(message, MAX_ERROR_LENGTH));
  }
}
