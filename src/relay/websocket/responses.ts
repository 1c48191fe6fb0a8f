import type { Tap } from '../../model/recording';
import type { Ending, HeaderList } from '../../model/wire';
import { asNumber, asObject, asString, tryParseJson, type JsonObject } from '../../util/json';
import type { Side } from '../pipe';
import type { MessageListener } from './messages';

const NEWLINE = Buffer.from('\n');
const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed', 'error'];
/** These show a response that is paid for, so it gets a call even where no request waits for it. */
const BILLED_EVENTS = ['response.created', 'response.completed', 'response.incomplete'];
/** Rate limits and the like may come before the event that tells the status. */
const MAX_HELD_FRAMES = 16;

/** One response over a WebSocket, told to a tap as if it were an HTTP call. */
class ResponseCall {
  /** Null once the status is known. */
  #held: Buffer[] | null = [];
  responseId: string | undefined;

  constructor(
    private readonly tap: Tap,
    private readonly headers: HeaderList,
    request: Buffer | undefined,
  ) {
    if (request) tap.requestData(request);
    tap.requestEnd();
  }

  add(frame: Buffer, type: string, event: JsonObject): void {
    const line = Buffer.concat([frame, NEWLINE]);
    this.responseId ??= responseIdOf(event);
    if (!this.#held) {
      this.tap.responseData(line);
      return;
    }
    this.#held.push(line);
    if (type === 'error') this.#start(errorStatus(event));
    else if (type.startsWith('response.') || this.#held.length >= MAX_HELD_FRAMES) this.#start(200);
  }

  end(ending: Ending, cause?: string): void {
    if (this.#held?.length) this.#start(200);
    this.tap.end(ending, cause);
  }

  #start(status: number): void {
    this.tap.responseStart(status, this.headers);
    for (const line of this.#held ?? []) this.tap.responseData(line);
    this.#held = null;
  }
}

/**
 * Cuts a Responses WebSocket into calls. The requests of one lane (`stream_id`) are answered in
 * order, and lanes interleave.
 */
export class ResponseCalls implements MessageListener {
  readonly #lanes = new Map<string, ResponseCall[]>();
  /** Steering makes the server start a response unasked, and this is the nearest to its request. */
  #lastSteer: Buffer | undefined;
  #lastEndedId: string | undefined;

  constructor(
    private readonly openTap: () => Tap,
    private readonly responseHeaders: HeaderList,
  ) {}

  message(from: Side, frame: Buffer): void {
    const event = asObject(tryParseJson(frame.toString())) ?? {};
    const type = asString(event.type) ?? '';
    const lane = asString(event.stream_id) ?? '';
    if (from === 'upstream') this.#answer(lane, frame, type, event);
    else if (type === 'response.create') this.#open(lane, frame);
    else if (type === 'response.steer') this.#lastSteer = frame;
  }

  closed(by: Side, code: number | null): void {
    const how = code === null ? 'dropped the WebSocket' : `closed the WebSocket with code ${code}`;
    if (by === 'client') this.#endAll('aborted');
    else this.#endAll('reset', `The upstream ${how}.`);
  }

  failed(error: Error): void {
    // The user is told through a call, so there must be one.
    if (this.#lanes.size === 0) this.#open('', undefined);
    this.#endAll(
      'reset',
      `The rest of this WebSocket was relayed but not recorded: ${error.message}.`,
    );
  }

  #open(lane: string, request: Buffer | undefined): ResponseCall {
    const call = new ResponseCall(this.openTap(), this.responseHeaders, request);
    this.#lanes.set(lane, [...(this.#lanes.get(lane) ?? []), call]);
    return call;
  }

  #answer(lane: string, frame: Buffer, type: string, event: JsonObject): void {
    const call = this.#callFor(lane, type, event);
    if (!call) return;
    call.add(frame, type, event);
    if (!LAST_EVENTS.includes(type)) return;

    call.end('complete');
    this.#lastEndedId = call.responseId;
    const waiting = this.#lanes.get(lane)?.slice(1) ?? [];
    if (waiting.length > 0) this.#lanes.set(lane, waiting);
    else this.#lanes.delete(lane);
  }

  #callFor(lane: string, type: string, event: JsonObject): ResponseCall | undefined {
    // It repeats the error that ended its call, and must not end the next one.
    const isEcho = type === 'response.failed' && this.#lastEndedId !== undefined;
    if (isEcho && responseIdOf(event) === this.#lastEndedId) return undefined;

    const waiting = this.#lanes.get(lane)?.[0];
    if (waiting || !BILLED_EVENTS.includes(type)) return waiting;
    const request = this.#lastSteer;
    this.#lastSteer = undefined;
    return this.#open(lane, request);
  }

  #endAll(ending: Ending, cause?: string): void {
    for (const call of [...this.#lanes.values()].flat()) call.end(ending, cause);
    this.#lanes.clear();
  }
}

function responseIdOf(event: JsonObject): string | undefined {
  return asString(asObject(event.response)?.id);
}

/** An error without a status is one inside a 200 stream. */
function errorStatus(event: JsonObject): number {
  const status = asNumber(event.status) ?? asNumber(event.status_code) ?? 0;
  return Number.isInteger(status) && status >= 400 && status < 600 ? status : 200;
}
