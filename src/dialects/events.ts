import { createParser } from 'eventsource-parser';
import type { StreamEvent } from '../model/message';
import type { Ms } from '../model/units';
import { asObject, asString, tryParseJson } from '../util/json';
import type { ResponseBytes } from './dialect';
import { eventOfFrame, isEventStream, readFrames } from './event-stream';

const SSE_START = /^\s*(?::|(?:event|data|id|retry):)/;
const SNIFFED_BYTES = 1024;

/** Goes by the bytes, because some backends send a stream with no content type. */
export function isStreamed({ body, transport }: ResponseBytes): boolean {
  const start = new TextDecoder().decode(body.subarray(0, SNIFFED_BYTES));
  return transport === 'websocket' || isEventStream(body) || SSE_START.test(start);
}

/** The body as text, in the pieces it arrived in. A character cut in two goes with the second. */
function* arrivedText({ body, arrivals }: ResponseBytes): Generator<[text: string, at: Ms | null]> {
  const decoder = new TextDecoder();
  let offset = 0;
  for (const { bytes, atMs } of arrivals) {
    if (bytes <= offset) continue;
    yield [decoder.decode(body.subarray(offset, bytes), { stream: true }), atMs];
    offset = bytes;
  }
  if (offset < body.length) {
    yield [decoder.decode(body.subarray(offset)), arrivals.at(-1)?.atMs ?? null];
  }
}

function serverSentEvents(response: ResponseBytes): StreamEvent[] {
  const events: StreamEvent[] = [];
  let atMs: Ms | null = null;
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ name: event ?? '', data, atMs }),
  });
  for (const [text, arrivedAt] of arrivedText(response)) {
    atMs = arrivedAt;
    parser.feed(text);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n');
  return events;
}

function lines(response: ResponseBytes): StreamEvent[] {
  const events: StreamEvent[] = [];
  let openLine = '';
  let atMs: Ms | null = null;
  for (const [text, arrivedAt] of arrivedText(response)) {
    atMs = arrivedAt;
    const [rest = '', ...nextLines] = text.split('\n');
    openLine += rest;
    for (const line of nextLines) {
      events.push({ name: '', data: openLine, atMs });
      openLine = line;
    }
  }
  events.push({ name: '', data: openLine, atMs });
  return events.filter((event) => event.data.trim() !== '');
}

/** A frame is one line, unless the server indented its JSON. */
function frames(response: ResponseBytes): StreamEvent[] {
  const events: StreamEvent[] = [];
  let indented: StreamEvent | undefined;
  for (const line of lines(response)) {
    if (indented) indented.data += `\n${line.data}`;
    else events.push(line);
    const edge = line.data.trimEnd();
    if (edge === '{') indented ??= line;
    if (edge === '}') indented = undefined;
  }
  return events;
}

function awsEvents({ body, arrivals }: ResponseBytes): StreamEvent[] {
  let end = 0;
  let arrival = 0;
  return readFrames(body).frames.map((frame) => {
    end += frame.bytes.length;
    while (arrival < arrivals.length - 1 && (arrivals[arrival]?.bytes ?? 0) < end) arrival++;
    return { ...eventOfFrame(frame), atMs: arrivals[arrival]?.atMs ?? null };
  });
}

/** The events of a streamed body. The last may be cut short, and a name may be empty. */
export function splitEvents(response: ResponseBytes): StreamEvent[] {
  if (response.transport === 'websocket') return frames(response);
  return isEventStream(response.body) ? awsEvents(response) : serverSentEvents(response);
}

/** The events of a response, each with a name to show; none when it was not streamed. */
export function streamEvents(response: ResponseBytes): StreamEvent[] {
  if (!isStreamed(response)) return [];
  return splitEvents(response).map((event) => {
    if (event.name !== '') return event;
    return { ...event, name: asString(asObject(tryParseJson(event.data))?.type) ?? 'message' };
  });
}
