import type { Tool, Writer } from '../../dialects/writer';
import type { Block } from '../../model/message';
import type { EpochMs, Ms } from '../../model/units';
import type { Usage } from '../../model/usage';
import type { HeaderList, Provider } from '../../model/wire';
import type { Json, JsonObject } from '../../util/json';
import type { Action, Operation } from '../content/actions';
import type { Project } from '../content/projects';
import { guidance } from '../content/prose';
import type { Caching } from '../prompt-cache';

export const MADE_UP_KEY = 'made-up-key-for-the-demo';

export interface Identity {
  id: string;
  /** `main`, or the subagent's type. */
  name: string;
  parent: Identity | null;
}

/** What a client knows as it writes the headers of a call. */
export interface Occasion {
  sessionId: string;
  agent: Identity;
  turnId: string;
  purpose: 'step' | 'title' | 'compaction';
  finishedTools: { name: string; durationMs: Ms }[];
}

export interface Invocation {
  name: string;
  namespace?: string;
  input: Json;
}

export interface Assignment {
  type: string;
  description: string;
  prompt: string;
}

/** How a client starts a subagent and hears back from it. */
export interface Delegation {
  invoke(assignment: Assignment, inBackground: boolean): Invocation;
  briefing(child: Identity, assignment: Assignment): Block;
  /** The tool's result. A subagent in the background has no report yet. */
  receipt(child: Identity, report: string | null): string;
  notification(child: Identity, toolUseId: string, report: string): Block;
}

/** One client's conventions on the wire. */
export interface Persona {
  writer: Writer;
  provider: Provider;
  baseUrl: string;
  settings: JsonObject;
  caching(agent: Identity): Caching | null;
  system(project: Project, agent: Identity): string[];
  tools(agent: Identity): Tool[];
  /** What the client puts before the first prompt. */
  preamble(project: Project): Block[];
  requestHeaders(occasion: Occasion): HeaderList;
  responseHeaders?(at: EpochMs, usage: Usage): HeaderList;
  invoke(operation: Operation): Invocation;
  outputOf?(action: Action): string;
}

export function tool(name: string, purpose: string, fields: string[], length = 1500): Tool {
  const numeric = ['offset', 'limit'];
  const property = (field: string) => ({ type: numeric.includes(field) ? 'number' : 'string' });
  const properties = Object.fromEntries(fields.map((field) => [field, property(field)]));
  const parameters = { type: 'object', properties, required: fields.slice(0, 1) };
  return { name, description: guidance(purpose, length), parameters };
}
