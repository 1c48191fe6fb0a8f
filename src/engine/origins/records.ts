import * as z from 'zod';
import { agentHomesOf } from '../../model/transcript-choice';

export const pidSchema = z.int32().positive();

export const uncapturedSchema = z.object({ cause: z.string(), fix: z.string() });

export const replaySchema = z.object({ sessionId: z.string(), paced: z.boolean() });

export const tunnelSchema = z.object({
  servers: z.array(z.url({ protocol: /^https?$/ })),
  runsOnNode: z.boolean(),
  hostLookup: z.object({ path: z.string(), field: z.string() }).optional(),
});

export const compactionSchema = z.object({ limit: z.number().positive().optional() });

export const upstreamsSchema = z
  .object({ anthropic: z.string(), openai: z.string(), chatgpt: z.string(), gemini: z.string() })
  .partial();

export const networkSchema = z
  .object({
    httpProxy: z.string(),
    httpsProxy: z.string(),
    noProxy: z.string(),
    extraCertificates: z.array(z.string()),
  })
  .partial();

export const homesSchema = z.record(z.string(), z.string()).transform(agentHomesOf).optional();

const common = {
  id: z.string(),
  workspace: z.string().nullable(),
  /** When it was last known to be alive or in use. */
  seenAt: z.number(),
  network: networkSchema,
  /** These beat every other layer. */
  upstreams: upstreamsSchema,
  homes: homesSchema,
};

const windowSchema = z.object({
  ...common,
  kind: z.literal('window'),
  paused: z.boolean(),
  editorUpstreams: upstreamsSchema,
  secretHeaders: z.array(z.string()),
  figuresOnly: z.array(z.string()).optional(),
  problems: z.array(z.string()),
});

const launchSchema = z.object({
  ...common,
  kind: z.literal('launch'),
  pid: pidSchema,
  /** Tells the process from a later one with the same pid. */
  processMark: z.string().nullable(),
  ancestorPids: z.array(z.int()),
  command: z.string(),
  cwd: z.string().optional(),
  windowId: z.string().nullable(),
  startedAt: z.number(),
  ended: z.boolean(),
  uncaptured: uncapturedSchema.nullable(),
  tunnel: tunnelSchema.optional(),
  compaction: compactionSchema.optional(),
  replay: replaySchema.extend({ id: z.string() }).optional(),
  revivesEngine: z.boolean().optional(),
});

export const recordSchema = z.discriminatedUnion('kind', [windowSchema, launchSchema]);

export type WindowRecord = z.infer<typeof windowSchema>;
export type LaunchRecord = z.infer<typeof launchSchema>;
export type OriginRecord = WindowRecord | LaunchRecord;
