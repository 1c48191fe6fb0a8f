import type { Message, Prompt, StreamEvent, ToolUseBlock } from '../model/message';
import type { Owner } from '../model/subjects';
import type { CallKind } from '../model/trace';
import type { ToolDuration } from '../model/transcript';
import { headerValue, type HeaderList } from '../model/wire';
import type { Gauge } from './gauge';
import type { Passage } from './passages';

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
  toolDurations?: ToolDuration[];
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

/** The subscription that a client can sign in to. */
export interface Plan {
  /** Whether it pays for a call. This needs the headers before masking. */
  pays(headers: HeaderList): boolean;
  /** What a response says of its limits. Header names are in lower case. */
  limitsIn(headers: ReadonlyMap<string, string>, events: readonly StreamEvent[]): Gauge[];
}

/** How a request shows which subagent makes it, for a client whose subagents can be routed. */
export interface Subagents {
  /** Undefined for the main agent. */
  idOf(headers: HeaderList): string | undefined;
  /** Undefined where only the tool call that started it can tell. */
  nameOf(headers: HeaderList): string | undefined;
  /** The file that defines one, below the workspace or the home. */
  definitionOf(name: string): string;
}

/** How a request shows that its agent has gone to work in another folder. */
export interface Moves {
  /** A request is parsed for a move only if a new part of it holds one of these. */
  phrases: string[];
  lastFolderIn(prompt: Prompt): string | null;
}

/** How to point a client at the relay by hand. */
export interface Recipe {
  variables: Record<string, string>;
  command?: string;
}

export type BaseUrls = Record<'Anthropic' | 'OpenAI' | 'Gemini', string>;

/** The product in the user agent, without its version: `curl`, `OpenAI/JS`. */
export function productOf(headers: HeaderList): string {
  const [first = ''] = (headerValue(headers, 'user-agent') ?? '').trim().split(/\s/, 1);
  return first.replace(/\/v?\d.*$/, '');
}

/** The version that follows the product in the user agent. */
export function versionOf(headers: HeaderList): string | null {
  return /^\S*?\/v?(\d[\w.+-]{0,40})/.exec(headerValue(headers, 'user-agent') ?? '')?.[1] ?? null;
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
  moves?: Moves;
  spawnOf?(toolUse: ToolUseBlock): Spawn | null;
  /** The key, alias or identity of the agent that a spawning tool's result names. */
  spawnedAgentOf?(resultText: string): string | null;
  /** The tool with which an agent hands in its work. Once accepted it gets no result. */
  closingTool?: string;
  /** The status at which it stops at once and shows the message, where that is not 402. */
  haltStatus?: 400;
  /** For clients whose dialect has no error flag on tool results. */
  isFailure?(resultText: string): boolean;
  /** Whether a tool's result says that the user refused it. */
  isDeclined?(resultText: string): boolean;
  /** Its user can go back to an earlier prompt within one session. */
  canRewind?: boolean;
  /** The headers that it sends of its own accord, beside those of HTTP and the SDKs. */
  ownHeaders?: RegExp;
  /** Headers of its own that name a call's thread, and the thread that started that one. */
  threadHeader?: string;
  parentHeader?: string;
  /** The line that opens a file of standing instructions, with its path, and what ends the file. */
  instructionFile?: { heading: RegExp; ending?: string };
  /** The texts that it adds to a prompt for a skill, a server, a hook and the like. */
  passages?: readonly Passage[];
  /** The files below a workspace or the home that may define one, and the words that show it. */
  definitionsOf?(owner: Owner): { file: string; mention?: string }[];
  /** The MCP servers that it adds by itself. */
  builtInServers?: readonly string[];
  plan?: Plan;
  subagents?: Subagents;
  recipe?(baseUrls: BaseUrls): Recipe;
}
