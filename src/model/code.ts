import { NONE } from './analytics';
import type { Tally } from './shares';
import type { LineCounts } from './trace';
import { MIB, type Timestamp } from './units';

export const MAX_FILE_BYTES = 1.5 * MIB;

/** The routes that look at this machine's files. A guest may use none, and all but blame run git. */
export const CODE_PATH = '/api/code/';

export const SHELL_EDITS_NOTE = 'Edits made through a shell command are not seen.';

export const UNTRUSTED_NOTE =
  'Tracepane does not run git in Restricted Mode. Trust the workspace first.';

export interface BlameRequest {
  /** Absolute. */
  path: string;
  /** The file as it is on disk or in an editor. */
  text: string;
  /** The first and last line to answer for, from 1. */
  from?: number;
  to?: number;
  /** Reads the reasoning before each edit, which takes longer. */
  reasoning?: boolean;
}

export interface BlamedLine {
  /** From 1. */
  line: number;
  sessionId: string;
  turnId: string | null;
  toolCallId: string;
  prompt: string;
}

export interface BlamedEdit extends Omit<BlamedLine, 'line'> {
  sessionTitle: string;
  client: string;
  /** The type of the subagent that made it, if one did. */
  subagent: string | null;
  model: string | null;
  branch: string | null;
  at: Timestamp;
  /** Of its whole turn, subagents included. */
  turn: Tally;
  /** What the model thought or said last before it. Null where it said nothing, or none was asked for. */
  reasoning: string | null;
}

/** `POST /api/code/blame`: only the lines that an agent wrote, in order, and the edits that wrote them. */
export interface Blame {
  lines: BlamedLine[];
  edits: BlamedEdit[];
  lineCount: number;
  notes: string[];
}

export interface CostedTurn extends Tally {
  sessionId: string;
  turnId: string | null;
  client: string;
  models: string[];
  prompt: string;
  startedAt: Timestamp;
}

/** Some turns, oldest first. Their sum also has the calls of no turn, such as that for a session's title. */
export interface Work extends Tally {
  turns: CostedTurn[];
}

export interface CommitCost extends Work {
  sha: string;
  subject: string;
  committedAt: Timestamp;
  /** The turns that it holds edits of, and that an earlier commit counts. */
  sharedTurnCount: number;
}

export interface RangeQuery {
  /** Any folder of the repository. */
  folder: string;
  /** As git takes it. With none, it is the commits of `branch` that the default branch lacks. */
  range?: string;
  /** By default the one that is checked out. */
  branch?: string;
}

/** `GET /api/code/cost`. Its own figures are the sum of its commits, which come oldest first. */
export interface RangeCost extends Tally {
  range: string;
  /** The branch at whose tip the range ends. */
  branch: string | null;
  commits: CommitCost[];
  /** The turns on that branch that no commit counts. */
  uncommitted: Work;
  notes: string[];
}

export interface ChangedFile extends LineCounts {
  path: string;
  /** From its worktree, or from the workspace. */
  name: string;
  change: 'created' | 'edited' | 'deleted';
  /** The last tool call that changed it. */
  toolCallId: string;
}

export interface TurnChanges {
  turnId: string | null;
  prompt: string;
  files: ChangedFile[];
}

/** `GET /api/sessions/:id/changes`: the net change of each file, in all and in each turn. */
export interface Changes {
  files: ChangedFile[];
  turns: TurnChanges[];
  notes: string[];
}

/** Those of one turn, or with none, of the whole session. `NONE` names the edits that belong to no turn. */
export function changedFilesIn({ files, turns }: Changes, turn: string | undefined): ChangedFile[] {
  if (turn === undefined) return files;
  return turns.find(({ turnId }) => (turnId ?? NONE) === turn)?.files ?? [];
}

/** `GET /api/sessions/:id/diff?path&turn`. Where the agent saw only parts of a file, these are those parts. */
export interface NetDiff {
  before: string;
  after: string;
}

export const FATES = ['committed', 'uncommitted', 'gone'] as const;

export type Fate = (typeof FATES)[number];

/** `GET /api/code/fates?session`: what became of the lines that it added, or else removed, by path. */
export interface Fates {
  files: Record<string, Record<Fate, number>>;
  notes: string[];
}
