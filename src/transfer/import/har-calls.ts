import { isUtf8 } from 'node:buffer';
import { isSubscription } from '../../clients';
import { parsePrompt, providerOf, routeOf } from '../../dialects';
import { isEventStream } from '../../dialects/event-stream';
import { NOT_IN_HAR, UNFINISHED } from '../../journal/stored-call';
import type { Tap } from '../../model/recording';
import { MIB, type EpochMs } from '../../model/units';
import type { Arrival, CallEnd, DialectName, HeaderList, WireCall } from '../../model/wire';
import { BodyDecoder, codingsOf } from '../../recorder/body-decoder';
import { ResponseCalls } from '../../relay/websocket/responses';
import { asArray, asObject, asString, tryParseJson } from '../../util/json';
import type { HarBody, HarEntry } from '../har-format';

/** A call as a HAR file has it: decoded, and not yet masked. */
export interface HarCall extends Pick<
  WireCall,
  'startedAt' | 'request' | 'subscription' | 'response' | 'gaps'
> {
  end: CallEnd;
  requestBody: Buffer;
  responseBody: Buffer;
  /** Empty where the file does not say, which leaves the time to the first token unknown. */
  arrivals: Arrival[];
  /** Where Tracepane wrote the entry. */
  own?: { id: string; journal: string };
}

/** Firefox joins cookies with line feeds, and Safari with commas, which dates hold too. */
const BETWEEN_COOKIES = /\n|, ?(?=[^\s;,=]+=)/;
const MAX_DECODED_BYTES = 256 * MIB;

function headersOf(list: HarEntry['request']['headers']): HeaderList {
  // Chrome lists HTTP/2's pseudo-headers, which repeat the URL.
  const real = (list ?? []).filter(({ name }) => !name.startsWith(':'));
  return real.flatMap(({ name, value }) => {
    const values = /^set-cookie$/i.test(name) ? value?.split(BETWEEN_COOKIES) : [value ?? ''];
    return (values ?? []).map((one) => [name, one] as const);
  });
}

/** The calls to a model in an entry: none, one, or many over a WebSocket. */
export async function callsIn(entry: HarEntry, isFromMitmproxy: boolean): Promise<HarCall[]> {
  const { _tracepane: own, _webSocketMessages: frames } = entry;
  const url = entry.request.url.replace(/^ws/, 'http');
  const dialect = routeOf(frames ? 'POST' : entry.request.method, url)?.dialect;
  const provider = own?.request.provider ?? (dialect && providerOf(dialect));
  if (!provider) return [];
  const headers = headersOf(entry.request.headers);
  const transport = frames ? 'websocket' : 'http';
  const { method } = entry.request;
  const request = {
    method,
    url,
    provider,
    headers,
    transport,
    origin: null,
    ...own?.request,
  } as const;
  const start = { request, subscription: own?.subscription ?? isSubscription(headers) };
  if (frames) return dialect === 'openai-responses' ? socketCalls(entry, start) : [];

  const call = await httpCall(entry, start, isFromMitmproxy);
  if (own?.outline) {
    const [sent, received] = own.outline;
    return [{ ...call, requestBody: Buffer.from(sent), responseBody: Buffer.from(received) }];
  }
  return own || (dialect && namesModel(call, dialect)) ? [call] : [];
}

type Start = Pick<HarCall, 'request' | 'subscription'>;

/** Many sites post to a path that ends in `/messages`. A body that is cut short cannot say. */
function namesModel({ request, requestBody }: HarCall, dialect: DialectName): boolean {
  const body = asObject(tryParseJson(requestBody.toString()));
  if (!body) return request.url.includes('/v1');
  return parsePrompt(dialect, body, request.url).model !== null;
}

async function httpCall(entry: HarEntry, start: Start, isFromMitmproxy: boolean): Promise<HarCall> {
  const { _tracepane: own, response } = entry;
  // A call from a transcript is exported with neither status nor time.
  const status = own?.request.transcript ? 200 : (response?.status ?? 0);
  const atMs = Math.max(0, own?.spanMs ?? entry.time ?? 0);
  const headersMs = Math.max(0, atMs - Math.max(0, entry.timings?.receive ?? 0));
  const gaps = [...(own?.gaps ?? []), ...(own?.ending === null ? [UNFINISHED] : [])];

  if (typeof entry.time !== 'number') gaps.push('The HAR file does not say how long it took.');

  const read = async (
    message: { headers?: HarEntry['request']['headers'] } | null | undefined,
    body: HarBody | null | undefined,
    side: 'request' | 'response',
  ) => {
    const stored = bytesOf(body, isFromMitmproxy);
    if (own) return stored;
    const bytes = await decompressed(stored, headersOf(message?.headers), side, gaps);
    // Bytes that are not text cannot be masked.
    if (bytes.length > 0 && (isUtf8(bytes) || isEventStream(bytes))) return bytes;
    gaps.push(NOT_IN_HAR[side]);
    return Buffer.alloc(0);
  };
  const requestBody = await read(entry.request, entry.request.postData, 'request');
  const streamed = response?.content?.text ? null : eventStreamOf(entry);
  const responseBody =
    streamed?.body ??
    (status > 0 ? await read(response, response?.content, 'response') : Buffer.alloc(0));
  const cause = response?._error ?? undefined;
  const head = { status, headers: headersOf(response?.headers), atMs: headersMs };
  return {
    ...start,
    startedAt: entry.startedDateTime,
    response: status > 0 ? { ...head, marks: own?.responseMarks } : null,
    end: { ending: own ? (own.ending ?? 'aborted') : endingOf(status, cause), atMs, cause },
    requestBody,
    responseBody,
    arrivals: own?.arrivals.map(([bytes, atMs]) => ({ bytes, atMs })) ?? streamed?.arrivals ?? [],
    gaps,
    own,
  };
}

function endingOf(status: number, error: string | undefined): CallEnd['ending'] {
  if (/abort|cancel|client disconnected/i.test(error ?? '')) return 'aborted';
  if (status <= 0) return 'unreachable';
  return error ? 'reset' : 'complete';
}

function bytesOf(body: HarBody | null | undefined, isFromMitmproxy: boolean): Buffer {
  const text = body?.text ?? '';
  const encoding = body?.encoding === 'base64' ? 'base64' : body?._isBinary ? 'hex' : null;
  if (encoding) {
    // Polly.JS keeps a compressed body as a JSON list of its chunks, in hex before its version 6.
    const chunks = text.startsWith('[') ? asArray(tryParseJson(text)) : [text];
    return Buffer.concat(chunks.map((chunk) => Buffer.from(asString(chunk) ?? '', encoding)));
  }
  // mitmproxy reads a stream that names no character set as Latin-1.
  const isLatin1 = isFromMitmproxy && !/charset=|json/i.test(body?.mimeType ?? '');
  return Buffer.from(text, isLatin1 && !/[\u0100-\uffff]/.test(text) ? 'latin1' : 'utf8');
}

/** Most tools store a body decoded, whatever its headers say. Polly.JS stores it as it was sent. */
async function decompressed(
  bytes: Buffer,
  headers: HeaderList,
  side: 'request' | 'response',
  gaps: string[],
): Promise<Buffer> {
  const codings = codingsOf(headers);
  if (codings.length === 0 || isUtf8(bytes) || isEventStream(bytes)) return bytes;
  const decoder = new BodyDecoder(side, codings, MAX_DECODED_BYTES);
  const decoded = Buffer.concat([await decoder.write(bytes), await decoder.end(true)]);
  if (decoder.gap && decoded.length > 0) gaps.push(decoder.gap);
  return decoded;
}

/** Chrome may keep a stream's events and not its body. */
function eventStreamOf({ _eventSourceMessages: events, startedDateTime }: HarEntry) {
  const parts: Buffer[] = [];
  const arrivals: Arrival[] = [];
  for (const { eventName, data, time } of events ?? []) {
    if (!data) continue;
    const name = eventName === 'message' ? '' : `event: ${eventName}\n`;
    const part = Buffer.from(`${name}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`);
    parts.push(part);
    const bytes = (arrivals.at(-1)?.bytes ?? 0) + part.length;
    arrivals.push({ bytes, atMs: Math.max(0, time - startedDateTime) });
  }
  return parts.length > 0 ? { body: Buffer.concat(parts), arrivals } : null;
}

/** Cuts the frames into calls just as the relay does. */
function socketCalls(entry: HarEntry, start: Start): HarCall[] {
  const calls: HarCall[] = [];
  let now = entry.startedDateTime;
  const openTap = () => collector(start, () => now, calls);
  const listener = new ResponseCalls(openTap, headersOf(entry.response?.headers));
  for (const { type, time, data } of entry._webSocketMessages ?? []) {
    now = time;
    listener.message(type === 'send' ? 'client' : 'upstream', Buffer.from(data));
  }
  listener.closed('client', null);
  return calls;
}

function collector(start: Start, clock: () => EpochMs, calls: HarCall[]): Tap {
  const startedAt = Math.round(clock());
  const elapsed = () => Math.max(0, clock() - startedAt);
  const sent: Uint8Array[] = [];
  const received: Uint8Array[] = [];
  const arrivals: Arrival[] = [];
  let response: HarCall['response'] = null;
  return {
    requestData: (bytes) => sent.push(bytes),
    requestEnd: () => undefined,
    responseStart: (status, headers) => (response = { status, headers, atMs: elapsed() }),
    responseData(bytes) {
      received.push(bytes);
      arrivals.push({ bytes: (arrivals.at(-1)?.bytes ?? 0) + bytes.length, atMs: elapsed() });
    },
    end(ending) {
      const bodies = { requestBody: Buffer.concat(sent), responseBody: Buffer.concat(received) };
      const end = { ending, atMs: elapsed() };
      calls.push({ ...start, ...bodies, startedAt, response, end, arrivals, gaps: [] });
    },
  };
}
