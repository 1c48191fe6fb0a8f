import { setImmediate } from 'node:timers/promises';
import { isSubscription } from '../../clients';
import { cutAt, type Place } from '../../journal/split';
import type { Tap } from '../../model/recording';
import type { AnsweredRequest } from '../../model/rule-queries';
import type { HeaderList } from '../../model/wire';
import { asObject, tryParseJson, type JsonObject } from '../../util/json';
import type { Decoder } from '../answer';
import type { RuledCall } from '../call';

interface Reply {
  status: number;
  headers: HeaderList;
  chunks: Uint8Array[];
}

/** Gathers from one call what its price depends on, and hands that over however the call ends. */
export class Meter implements Tap {
  readonly #startedAt = Date.now();
  readonly #sent: Uint8Array[] = [];
  #forwarded: Uint8Array | undefined;
  #body: Promise<JsonObject | null> | undefined;
  #reply: Reply | null = null;

  constructor(
    private readonly call: RuledCall,
    private readonly onEnd: (answered: Promise<AnsweredRequest>) => void,
  ) {}

  requestData(bytes: Uint8Array): void {
    this.#sent.push(bytes);
  }

  requestEnd(forwardedBody?: Uint8Array): void {
    this.#forwarded = forwardedBody;
  }

  responseStart(status: number, headers: HeaderList): void {
    this.#reply = { status, headers, chunks: [] };
  }

  responseData(bytes: Uint8Array): void {
    this.#reply?.chunks.push(bytes);
    // No call waits for this now, as the next one would at the end.
    this.#body ??= setImmediate().then(() => this.#readRequest());
  }

  end(): void {
    if (this.#reply) this.onEnd(this.#answered(this.#reply));
    this.#reply = null;
  }

  async #answered({ status, headers, chunks }: Reply): Promise<AnsweredRequest> {
    const { call } = this;
    return {
      head: { ...call.head, ...call.changes },
      body: (await this.#body) ?? null,
      named: call.namedModel,
      subscription: isSubscription(call.headers),
      startedAt: this.#startedAt,
      status,
      response: await decoded(chunks, call.createDecoder('response', headers)),
    };
  }

  async #readRequest(): Promise<JsonObject | null> {
    const { call } = this;
    const sent = this.#sent.splice(0);
    if (this.#forwarded) return withoutHistory(Buffer.from(this.#forwarded));
    return withoutHistory(await decoded(sent, call.createDecoder('request', call.head.headers)));
  }
}

/** As much as can be decoded, since a reply that was cut short is billed too. */
async function decoded(chunks: Uint8Array[], decoder: Decoder): Promise<Buffer> {
  const start = await decoder.write(Buffer.concat(chunks));
  const rest = await decoder.end(false);
  return rest.length > 0 ? Buffer.concat([start, rest]) : start;
}

/** Of a request's lists only its tools bear on the price, and the rest is slow to parse. */
function withoutHistory(body: Buffer): JsonObject | null {
  const kept: Buffer[] = [];
  let isInTools = false;
  let place: Place = 'start';
  for (let start = 0; start < body.length;) {
    const { end, next } = cutAt(body, start, place);
    const piece = body.subarray(start, end);
    if (place !== 'array') isInTools = next === 'array' && piece.includes('"tools"');
    if (isInTools || place !== 'array' || next !== 'array') kept.push(piece);
    [start, place] = [end, next];
  }
  return asObject(tryParseJson(Buffer.concat(kept).toString())) ?? null;
}
