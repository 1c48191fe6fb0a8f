import type { SetupEdit } from './subjects';
import type { Session, ToolCallStatus } from './trace';
import type { Ms, Tokens, Usd } from './units';

/** A prompt of the user's, or a tool call. */
export interface Step {
  type: 'prompt' | 'tool';
  /** The id of the turn or the tool call. */
  id: string;
  /** The tool's; empty for a prompt. */
  name: string;
  /** What the tool acts on, or the prompt's first words. */
  target: string;
  /** How many subagents lie between it and a main agent. */
  depth: number;
  status: ToolCallStatus | null;
  durationMs: Ms | null;
  resultTokens: Tokens | null;
}

/** Two things that stand in the same place of two sequences. `changed` is alike, but not equal. */
export type Pair<Item> =
  | { change: 'same' | 'changed'; first: Item; second: Item }
  | { change: 'removed'; first: Item; second: null }
  | { change: 'added'; first: null; second: Item };

/** Some lines of a diff: those that differ, with a few around them. */
export type Hunk = { change: 'same' | 'removed' | 'added'; text: string }[];

/** Of a tool's definition, an instruction file or the like. */
export interface TextDifference {
  name: string;
  change: 'removed' | 'added' | 'changed';
  hunks: Hunk[];
}

/** How the first requests of the two main agents differ. */
export interface SetupDifference {
  system: Hunk[];
  instructions: TextDifference[];
  /** What the client lists of each skill, subagent type, MCP server and hook. */
  listings: TextDifference[];
  tools: TextDifference[];
  sameToolCount: number;
}

export const COST_CAUSES = {
  setup: 'Set-up',
  model: 'Model',
  steps: 'Steps and what they read',
  output: 'Output',
  cache: 'How warm the cache was',
} as const;

/** How much dearer each cause made the second session. They sum to the difference in cost. */
export type CostCauses = Record<keyof typeof COST_CAUSES, Usd>;

/** `GET /api/sessions/:id/compare/:otherId` */
export interface Comparison {
  first: Session;
  second: Session;
  steps: Pair<Step>[];
  /** The steps of very long sessions that lie past what is aligned. */
  omittedSteps: number;
  /** Null where the text of either request is not stored. */
  setup: SetupDifference | null;
  /** How the second began otherwise than the first, in words. */
  edits: SetupEdit[];
  /** Null where the cost of either session is incomplete. */
  causes: CostCauses | null;
}
