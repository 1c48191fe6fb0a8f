import type { Message, Prompt, ToolUseBlock } from '../model/message';
import type { CallKind } from '../model/trace';
import type { Ms } from '../model/units';
import type { HeaderList } from '../model/wire';

/** What a client's own conventions say about one generation request. */
export interface Reading {
  kind: Exclude<CallKind, 'other'>;
  /** What a side call is for. */
  purpose?: string;
  /** A later step may continue this side call's history. */
  mayBeContinued?: boolean;
  /** Tells apart the subagents that share an identity header. */
  agentKey?: string;
  /** The subagent that started this one; absent when the main agent did. */
  parentAgentKey?: string;
  /** Another name by which the parent's tool result may refer to this agent. */
  agentAlias?: string;
  /** Used until the spawning tool call gives a better name. */
  agentName?: string;
  /** The same for every call that one user prompt leads to. */
  turnKey?: string;
  /** How long the tools whose results it carries ran, in the order of those results. */
  toolDurations?: { name: string; durationMs: Ms }[];
}

/** A tool use that starts a subagent. */
export interface Spawn {
  name: string;
  description: string | null;
  /** The task as the child will be given it, where the wire shows it. */
  task: string | null;
  /** The tool runs a script, which may start any number of agents. */
  scripted?: boolean;
}

/** One program's conventions. Every method is pure and tolerates any input. */
export interface Client {
  name: string;
  recognises(headers: HeaderList): boolean;
  /** Whether a side call goes under an identity of its own, naming no thread that it serves. */
  isDetached?(headers: HeaderList): boolean;
  read(headers: HeaderList, prompt: Prompt): Reading;
  /** What the user typed in a text of a user message: empty when the client wrote all of it. */
  typedText(text: string): string;
  /** Whether one of a message's texts is what a command before it printed or expanded to. */
  isCommandOutput?(texts: readonly string[], at: number): boolean;
  /** Whether the user can have spoken in these messages, the ones after the last reply. */
  mayHoldPrompt?(messages: readonly Message[]): boolean;
  workspaceOf?(prompt: Prompt): string | null;
  spawnOf?(toolUse: ToolUseBlock): Spawn | null;
  /** The key, alias or identity of the agent that a spawning tool's result names. */
  spawnedAgentOf?(resultText: string): string | null;
  /** The tool with which an agent hands in its work. Once accepted it gets no result. */
  closingTool?: string;
  /** The status at which it stops at once and shows the message, where that is not 402. */
  haltStatus?: 400;
  /** For clients whose dialect has no error flag on tool results. */
  isFailure?(resultText: string): boolean;
}
