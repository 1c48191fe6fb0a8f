import { formatCount, plural } from './format';
import { describeSkipped, type Skipped } from './transcript';
import type { EpochMs } from './units';

/** `ask` reads only an agent that missed its shim. `figures` keeps no text. */
export const TRANSCRIPT_MODES = ['ask', 'on', 'figures', 'off'] as const;
export type TranscriptMode = (typeof TRANSCRIPT_MODES)[number];

/** The variables that say where agents keep their transcripts. */
const HOME_VARIABLES = [
  'HOME',
  'USERPROFILE',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'XDG_DATA_HOME',
] as const;

export type AgentHomes = Partial<Record<(typeof HOME_VARIABLES)[number], string>>;

export function agentHomesOf(env: Record<string, string | undefined>): AgentHomes {
  return Object.fromEntries(
    HOME_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
  );
}

/**
 * A time in which transcripts are treated otherwise than the mode says. Nothing is read of one that
 * was `paused`, had capture `off`, or ran a command in an `uncaptured` terminal. Of one in which an
 * agent `missed` its shim, that agent is read without asking.
 */
export interface Span {
  id: string;
  kind: 'paused' | 'off' | 'uncaptured' | 'missed';
  /** Null for every folder. */
  folder: string | null;
  from: EpochMs;
  /** Null while it lasts. */
  to: EpochMs | null;
  /** It ends with this process at the latest. */
  pid?: number;
  /** Of an agent that missed its shim: its command, and where it writes. */
  command?: string;
  homes?: AgentHomes;
}

/** All that decides what is read. It is plain data, so that it can go to a worker. */
export interface TranscriptPolicy {
  mode: TranscriptMode;
  figuresOnly: string[];
  spans: Span[];
  /** Those of the engine, and of each window and launch. */
  homes: AgentHomes[];
}

/** Part of `GET /api/status`. */
export interface TranscriptStatus {
  mode: TranscriptMode;
  /** The sessions in the agents' folders. Null until they are counted, and while the mode is off. */
  found: number | null;
  /** In transcripts, while those that were there at the start are read. */
  reading: { done: number; total: number } | null;
  skipped: Skipped;
}

/** How many sessions there are to ask the user about. */
export function foundToOffer(status: TranscriptStatus | undefined): number {
  return status?.mode === 'ask' ? (status.found ?? 0) : 0;
}

const MODE_TEXTS: Record<TranscriptMode, string> = {
  ask: 'Until you choose, only an agent that missed its shim in a captured terminal is read.',
  on: "The agents' own transcripts are read.",
  figures: "The agents' own transcripts are read for their figures, and no text is kept.",
  off: "The agents' own transcripts are not read.",
};

export function describeReading({ done, total }: NonNullable<TranscriptStatus['reading']>): string {
  return `Reading transcripts (${formatCount(done)} of ${formatCount(total)}).`;
}

export function describeTranscripts({ mode, found, reading, skipped }: TranscriptStatus): string[] {
  return [
    MODE_TEXTS[mode],
    ...(found === null ? [] : [describeFound(found)]),
    ...(reading ? [describeReading(reading)] : []),
    ...describeSkipped(skipped),
  ];
}

/** The three answers, in the same words everywhere. */
export const TRANSCRIPT_ANSWERS = [
  { mode: 'on', label: 'Read All' },
  { mode: 'figures', label: 'Figures Only' },
  { mode: 'off', label: 'None' },
] as const;

export function describeFound(found: number): string {
  return `Your coding agents have saved ${plural(found, 'session')} on this machine.`;
}

export const TRANSCRIPT_OFFER =
  'Tracepane can read past and new sessions of any terminal or panel. Figures only keeps cost ' +
  'and tokens without the text.';
