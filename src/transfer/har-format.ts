import * as z from 'zod';
import { omit } from 'zod/mini';
import { callRecord } from '../journal/records';
import { callId, moment, offset } from './import/checks';

/** What HAR has no field for, under `_tracepane` in each entry that Tracepane writes. */
export const ownFacts = z.object({
  id: callId,
  journal: z.string().regex(/^[\da-f]{24}$/),
  /** What the record has of the request beside its method, URL and headers. */
  request: omit(callRecord.shape.request, { method: true, url: true, headers: true }),
  responseMarks: callRecord.shape.request.shape.marks,
  subscription: z.boolean(),
  ending: z.enum(['complete', 'unreachable', 'aborted', 'reset']).nullable(),
  /** Each is how many bytes of the response had come, and by when. */
  arrivals: z.array(z.tuple([z.int().min(0), offset])),
  /** Of a call that was stored without text: what stands for its request and its response. */
  outline: z.tuple([z.string(), z.string()]).optional(),
  gaps: z.array(z.string()),
  /** Of a call from a transcript: the time between the rows before and after it. */
  spanMs: offset.optional(),
});

export type OwnFacts = z.infer<typeof ownFacts>;

/** `Date.parse` would also guess at any other text. */
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/;

const headers = z.array(z.object({ name: z.string(), value: z.string().nullish() })).nullish();
const body = z.object({
  text: z.string().nullish(),
  encoding: z.string().nullish(),
  mimeType: z.string().nullish(),
  _isBinary: z.boolean().nullish(),
});
/** Seconds since 1970. */
const messageTime = z
  .number()
  .transform((seconds) => seconds * 1000)
  .pipe(moment);

/** The parts of an entry that are read. Every tool leaves some out, or writes null for them. */
export const harEntry = z.object({
  startedDateTime: z
    .string()
    .regex(ZONED_TIME, 'must be a date in ISO 8601, with its time zone')
    .transform((text) => Date.parse(text))
    .pipe(moment),
  time: offset.nullish(),
  timings: z.object({ receive: offset.nullish() }).nullish(),
  request: z.object({ method: z.string(), url: z.url(), headers, postData: body.nullish() }),
  response: z
    .object({
      status: z.int().nullish(),
      headers,
      content: body.nullish(),
      _error: z.string().nullish(),
    })
    .nullish(),
  _eventSourceMessages: z
    .array(z.object({ time: messageTime, eventName: z.string(), data: z.string().nullish() }))
    .nullish(),
  _webSocketMessages: z
    .array(z.object({ type: z.string(), time: messageTime, data: z.string() }))
    .nullish(),
  _tracepane: ownFacts.optional(),
});

export type HarEntry = z.infer<typeof harEntry>;
export type HarBody = z.infer<typeof body>;
