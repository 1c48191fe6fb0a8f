import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import type { Compaction, Presence } from '../model/presence';
import type { AgentHomes } from '../model/transcript-choice';

export interface PresenceQuery {
  /** The client's own id of the session. */
  identity: string;
  homes: AgentHomes;
  model: string | null;
  hasLongWindow: boolean;
  /** Known only of an agent that we launched. */
  compaction: Compaction | undefined;
  previous: Sighting | null;
}

export interface Sighting {
  /** Null where the client publishes nothing of this session in this home. */
  presence: Presence | null;
  /** The files and folders whose change may change the answer. */
  paths: string[];
  /** The agent's process, which may be killed without changing any of them. */
  pid?: number;
}

/** Reads what one client publishes. It changes nothing, and keeps no text but a title. */
export interface PresenceReader {
  client: string;
  /** It says when the user leaves a session for a new one. */
  announcesEnd: boolean;
  read(query: PresenceQuery): Sighting;
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The end of a file, which may begin in the middle of a line. Empty if it cannot be read. */
export function tailOf(path: string, bytes: number): string {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const buffer = Buffer.allocUnsafe(Math.min(size, bytes));
    const read = readSync(file, buffer, 0, buffer.length, size - buffer.length);
    return buffer.toString('utf8', 0, read);
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
