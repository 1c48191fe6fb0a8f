import { createParser } from 'eventsource-parser';
import { frameOfEvent, readFrames } from '../dialects/event-stream';
import { eventText, type WireEvent } from '../dialects/writer';
import { readWhole, type Answer } from './answer';

export interface EventRewriter {
  /** What goes on in the place of one event. */
  event(event: WireEvent): WireEvent[];
  /** What follows the last one, in a stream that ended cleanly. */
  end?(): WireEvent[];
}

/** Rewrites a decoded stream as it flows. Comments pass, since they keep a connection alive. */
export async function* rewriteEvents(
  body: Answer['body'],
  rewriter: EventRewriter,
): AsyncGenerator<Buffer> {
  const written: string[] = [];
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent: (event) => written.push(...rewriter.event(event).map(eventText)),
    onComment: (comment) => written.push(`: ${comment}\n\n`),
  });
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    if (written.length > 0) yield Buffer.from(written.splice(0).join(''));
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n');
  yield Buffer.from([...written, ...(rewriter.end?.() ?? []).map(eventText)].join(''));
}

/** The same for Bedrock's binary stream. Its exceptions pass as they are. */
export async function* rewriteFrames(
  body: Answer['body'],
  rewriter: EventRewriter,
): AsyncGenerator<Buffer> {
  let unread: Buffer = Buffer.alloc(0);
  for await (const bytes of body) {
    const { frames, rest } = readFrames(Buffer.concat([unread, bytes]));
    unread = rest;
    const written = frames.flatMap((frame) => {
      if (frame.failure !== null) return [frame.bytes];
      return rewriter.event({ data: frame.data.toString() }).map(({ data }) => frameOfEvent(data));
    });
    if (written.length > 0) yield Buffer.concat(written);
  }
  yield unread;
}

export async function* rewriteWhole(
  body: Answer['body'],
  rewrite: (text: string) => string,
): AsyncGenerator<Buffer> {
  yield Buffer.from(rewrite((await readWhole(body)).toString()));
}
