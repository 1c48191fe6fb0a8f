import type { Fix, Reach } from '../model/savings';
import type { Json } from '../util/json';

/** Where a client runs, which decides the files that it reads. */
export interface Site {
  workspace: string;
  env: Readonly<Record<string, string | undefined>>;
}

export interface Setting {
  key: string[];
  value: Json;
  /** The key holds a list, and the value is one item of it. */
  isItem?: boolean;
}

/** The exact edit that makes a fix. The file's ending gives its format. */
export interface Edit {
  file: string;
  reach: Reach;
  settings: Setting[];
  /** What the file starts from if it does not exist. */
  template?: string;
}

/** Its message says why no setting will do, or what to put right first. */
export class CannotFix extends Error {}

/** What one client's settings can change. It reads the user's files and never writes them. */
export interface Fixer {
  /** As `Client.name` has it. */
  client: string;
  /** The tools whose results a setting can cap, as a what-if names them and in words. */
  cappedTools: { tool: string; label: string }[];
  /** The move to offer for a subagent type that runs on this model, if a setting can make it. */
  cheaperModel(agent: string, model: string, site: Site): { agent: string; model: string } | null;
  /** Whether the user added a skill. Those that come with the client are left alone. */
  isOwnSkill(name: string, site: Site): boolean;
  /** Null where the client has no such setting. */
  editFor(fix: Fix, site: Site): Edit | null;
  /** Whether another of the client's files already does what an edit would. */
  isInForce?(edit: Edit, site: Site): boolean;
}

/** Clients rewrite a server's name to fit it into the names of its tools. */
export function isSameServer(first: string, second: string): boolean {
  const plain = (name: string) => name.replace(/\W/g, '_');
  return plain(first) === plain(second);
}
