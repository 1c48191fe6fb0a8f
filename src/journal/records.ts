import * as z from 'zod/mini';
import type { RuleName } from '../model/rules';
import type { MissingPart } from '../model/transcript';
import type { CallOrigin, RequestHead } from '../model/wire';
import { asObject, asString, tryParseJson, type JsonObject } from '../util/json';
import { decodeFrame, encodeFrame } from './frame';
import { maskStoredHeaders } from './stored-headers';

// These shapes are format 1, which docs/storage.md describes. They may gain optional fields and
// new types; nothing here may change its meaning.

const count = z.int().check(z.nonnegative());
const headers = z.readonly(z.array(z.readonly(z.tuple([z.string(), z.string()]))));
const gaps = z.optional(z.array(z.string()));
/** Checked in one pass, since a long conversation has thousands. */
const numbers = z.custom<number[]>((list) => Array.isArray(list) && list.every(Number.isFinite));

const body = z.object({ bytes: count, runs: numbers });
/** Any name is read, so that a call is not lost for a rule or a provider of a later release. */
const anyName = <Name extends string>() => z.custom<Name>((name) => typeof name === 'string');
const marks = z.optional(z.array(z.object({ rule: anyName<RuleName>(), note: z.string() })));

/** Numbers its pieces from `first`. Their bytes follow, end to end. */
const piecesRecord = z.object({ type: z.literal('pieces'), first: count, sizes: z.array(count) });

const optionalText = z.optional(z.string());
const transcript = z.object({
  client: z.string(),
  clientVersion: z.nullable(z.string()),
  identity: z.string(),
  parentIdentity: z.nullable(z.string()),
  workspace: z.nullable(z.string()),
  reading: z.object({
    kind: z.optional(z.enum(['step', 'side', 'compaction'])),
    purpose: optionalText,
    agentKey: optionalText,
    parentAgentKey: optionalText,
    agentAlias: optionalText,
    agentName: optionalText,
    turnKey: optionalText,
    toolDurations: z.optional(
      z.array(
        z.object({ name: z.string(), durationMs: z.number(), isInferred: z.optional(z.boolean()) }),
      ),
    ),
  }),
  missing: z.array(anyName<MissingPart>()),
  isOutputPartial: z.optional(z.boolean()),
  limits: z.optional(
    z.array(
      z.object({
        account: z.string(),
        name: z.string(),
        billing: z.enum(['metered', 'subscription']),
        windowMs: z.nullable(z.number()),
        allowance: z.nullable(z.number()),
        used: z.number(),
        resetsAt: z.nullable(z.number()),
      }),
    ),
  ),
  revision: count,
});

export const callRecord = z.object({
  type: z.literal('call'),
  id: z.string(),
  startedAt: z.number(),
  run: z.string(),
  request: z.object({
    method: z.string(),
    url: z.string(),
    provider: anyName<RequestHead['provider']>(),
    headers,
    transport: anyName<RequestHead['transport']>(),
    origin: z.nullable(
      z.object({
        id: z.string(),
        kind: anyName<CallOrigin['kind']>(),
        workspace: z.nullable(z.string()),
      }),
    ),
    checkout: z.optional(
      z.object({
        repository: z.string(),
        worktree: z.string(),
        branch: z.nullable(z.string()),
        folder: z.string(),
      }),
    ),
    figuresOnly: z.optional(z.boolean()),
    transcript: z.optional(transcript),
    marks,
    forwarded: z.optional(z.object({ url: z.string(), headers, model: z.nullable(z.string()) })),
  }),
  subscription: z.boolean(),
  body,
  /** The body that a rule sent upstream instead. */
  forwardedBody: z.optional(body),
  /** Of a call from a transcript, whose reply is this record's bytes: when that was last written. */
  repliedMs: z.optional(z.number()),
  gaps,
});

/** The next part of a response. Its bytes follow. */
const responseRecord = z.object({
  type: z.literal('response'),
  id: z.string(),
  part: count,
  head: z.optional(z.object({ status: z.number(), headers, atMs: z.number(), marks })),
  /** How many bytes each arrival added, and when. */
  sizes: numbers,
  times: numbers,
  end: z.optional(
    z.object({
      ending: z.enum(['complete', 'unreachable', 'aborted', 'reset']),
      atMs: z.number(),
      cause: z.optional(z.string()),
    }),
  ),
  gaps,
});

const titleRecord = z.object({
  type: z.literal('title'),
  title: z.string(),
  /** The client's name for the session, which one given in Tracepane beats. */
  fromClient: z.optional(z.boolean()),
  at: z.number(),
});
const pinRecord = z.object({ type: z.literal('pin'), pinned: z.boolean(), at: z.number() });
/** The user broke off a turn. `declined` is the tool call that was waiting for their answer. */
const stopRecord = z.object({
  type: z.literal('stop'),
  declined: z.optional(z.string()),
  at: z.number(),
});
/** A tool ended, at a time when no call had yet taken its result to the model. */
const toolEndRecord = z.object({
  type: z.literal('tool-end'),
  id: z.string(),
  isError: z.boolean(),
  at: z.number(),
});
/** The agent left the session. */
const endRecord = z.object({ type: z.literal('end'), at: z.number() });

const SCHEMAS = {
  pieces: piecesRecord,
  call: callRecord,
  response: responseRecord,
  title: titleRecord,
  pin: pinRecord,
  stop: stopRecord,
  'tool-end': toolEndRecord,
  end: endRecord,
};

export type PiecesRecord = z.infer<typeof piecesRecord>;
export type CallRecord = z.infer<typeof callRecord>;
export type ResponseRecord = z.infer<typeof responseRecord>;
export type Annotation = z.infer<
  | typeof titleRecord
  | typeof pinRecord
  | typeof stopRecord
  | typeof toolEndRecord
  | typeof endRecord
>;
export type JournalRecord = PiecesRecord | CallRecord | ResponseRecord | Annotation;

export interface Entry {
  /** `unknown` stands for a type that a later release added. */
  record: JournalRecord | { type: 'unknown' };
  /** The record's JSON as written, with any fields that this release does not know. */
  line: Buffer;
  bytes: Buffer;
}

const NEWLINE = 0x0a;

/** A frame that holds one line of JSON and then the record's bytes. */
export function encodeRecord(
  record: JournalRecord | JsonObject,
  bytes: readonly Uint8Array[] = [],
): Buffer {
  return encodeFrame(Buffer.concat([Buffer.from(`${JSON.stringify(record)}\n`), ...bytes]));
}

/** The record in a frame, or null where it is damaged. */
export function decodeRecord(frame: Buffer): Entry | null {
  const content = decodeFrame(frame);
  const lineEnd = content?.indexOf(NEWLINE) ?? -1;
  if (content === null || lineEnd === -1) return null;
  const written = content.subarray(0, lineEnd);
  const fields = asObject(tryParseJson(written.toString()));
  const line = fields && maskStoredHeaders(fields) ? Buffer.from(JSON.stringify(fields)) : written;
  const record = parseRecord(fields);
  return record && { record, line, bytes: content.subarray(lineEnd + 1) };
}

/** Null where the fields are not those of their type. */
export function parseRecord(fields: JsonObject | undefined): Entry['record'] | null {
  const type = asString(fields?.type);
  if (type === undefined) return null;
  return isKnownType(type) ? (SCHEMAS[type].safeParse(fields).data ?? null) : { type: 'unknown' };
}

function isKnownType(type: string): type is keyof typeof SCHEMAS {
  return Object.hasOwn(SCHEMAS, type);
}
