import { isIP } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { DEFAULT_UPSTREAMS } from '../model/origin';
import { TRANSCRIPT_MODES } from '../model/transcript-choice';
import { MIB } from '../model/units';
import { pricingSettingsSchema } from '../pricing/settings';
import { rulesSchema } from './rules';
import { COMMAND_NAME } from './shim-commands';
import { upstreamSchema } from './upstream';

const MAX_PORT = 65_535;
const DEFAULT_MAX_BODY_BYTES = 64 * MIB;
/** A body is read back as one string, and V8's longest has just under 512 Mi characters. */
const LARGEST_MAX_BODY_BYTES = 500 * MIB;
const MAX_RETENTION_DAYS = 36_500;
/** It must fit in a header. */
const ACCESS_TOKEN = /^[ -~]{16,}$/;

function wholeNumber(min: number, max: number) {
  return z.int(`must be a whole number from ${min} to ${max}`).min(min).max(max);
}

const hostSchema = z
  .string('must be a host name or an address')
  .trim()
  .toLowerCase()
  .refine(
    (host) => isIP(host) !== 0 || /^[\w.-]+$/.test(host),
    'must be a host name or an address, with no scheme, port or wildcard',
  );

const folderSchema = z
  .string('must be a path')
  .trim()
  .transform((folder) => folder.replace(/^~(?=$|[\\/])/, homedir))
  .refine((folder) => path.isAbsolute(folder), 'must be an absolute path, or start with ~');

const commandSchema = z
  .string('must be text')
  .trim()
  .regex(COMMAND_NAME, 'must be the name of a command, with no folder or arguments');

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const endpoint = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' })
  // The editor's settings are saved in the data directory, where no credential may be.
  .refine((url) => !/[@?#]/.test(url), 'must have no user, query or fragment; use otlp.headers');

export const otlpSchema = z.strictObject({
  endpoint: endpoint.optional(),
  headers: z
    .record(
      z.string().regex(HEADER_NAME, 'must be the name of a header'),
      z
        .string('must be text')
        .trim()
        .regex(/^[ -~]*$/, 'must be one line of printable ASCII'),
    )
    .default({}),
  live: z.boolean('must be true or false').default(false),
  content: z.boolean('must be true or false').default(false),
});

/** Every source of configuration gives a part of this. docs/configuration.md describes it. */
export const configSchema = z.strictObject({
  dataDir: z.string('must be a path').min(1).optional(),
  host: hostSchema.optional(),
  port: wholeNumber(0, MAX_PORT).optional(),
  allowedHosts: z.array(hostSchema).default([]),
  accessToken: z
    .string('must be text')
    .trim()
    .regex(ACCESS_TOKEN, 'must be 16 characters or more, all printable ASCII')
    .optional(),
  readOnly: z.boolean('must be true or false').default(false),
  upstreams: z
    .strictObject({
      anthropic: upstreamSchema.default(DEFAULT_UPSTREAMS.anthropic),
      openai: upstreamSchema.default(DEFAULT_UPSTREAMS.openai),
      chatgpt: upstreamSchema.default(DEFAULT_UPSTREAMS.chatgpt),
      gemini: upstreamSchema.default(DEFAULT_UPSTREAMS.gemini),
    })
    .prefault({}),
  pricing: pricingSettingsSchema.prefault({}),
  rules: rulesSchema.prefault({}),
  secretHeaders: z
    .array(z.string().trim().toLowerCase().regex(HEADER_NAME, 'must be the name of a header'))
    .default([]),
  maxBodyBytes: wholeNumber(1, LARGEST_MAX_BODY_BYTES).default(DEFAULT_MAX_BODY_BYTES),
  otlp: otlpSchema.prefault({}),
  retentionDays: wholeNumber(0, MAX_RETENTION_DAYS).default(0),
  maxStorageMb: z.number('must be a number of megabytes, or 0 for no cap').min(0).default(0),
  figuresOnly: z.array(folderSchema, 'must be a list of folders').default([]),
  transcripts: z.enum(TRANSCRIPT_MODES, 'must be ask, on, figures or off').default('ask'),
  shimCommands: z.array(commandSchema, 'must be a list of commands').default([]),
});

/** `dataDir` is left out because it must be known first: see `dataDirectory`. */
export type Config = Omit<z.output<typeof configSchema>, 'dataDir'>;

/** What one source sets, checked, with no default filled in. */
export type Layer = z.input<typeof configSchema>;
