import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { CLIENTS } from '../../clients';
import type { HostAction } from '../../model/panel-protocol';
import { sectionsOf } from '../../model/sections';
import { firstWords } from '../../model/text';
import { openFile } from './open';

/** As long as a subject's heading can be. */
const HEADING_LENGTH = 80;

type Wanted = Extract<HostAction, { type: 'open-subject' }>;

/** The line from 1 at which a file's text has the subject; null where it does not. */
type Finder = (text: string) => number | null;

function candidatesFor({ kind, name, path, heading, workspace }: Wanted): [string, Finder][] {
  if (path !== null) {
    const isWanted = (section: { heading?: string }) =>
      firstWords(section.heading ?? '', HEADING_LENGTH) === heading;
    return [
      [path, (text) => (heading === null ? 1 : (sectionsOf(text).find(isWanted)?.line ?? 0) + 1)],
    ];
  }
  // The name comes from a recording, and becomes part of a path.
  if (!/^[\w-][\w.-]*$/.test(name)) return [];
  const definitions = CLIENTS.flatMap((client) => client.definitionsOf?.({ kind, name }) ?? []);
  return [workspace ?? [], homedir()].flat().flatMap((folder) => {
    return definitions.map(({ file, mention = '' }): [string, Finder] => [
      join(folder, file),
      (text) => text.split('\n').findIndex((line) => line.includes(mention)) + 1 || null,
    ]);
  });
}

/** Opens the file that is or defines a subject. False where this machine has none. */
export async function openSubject(wanted: Wanted): Promise<boolean> {
  for (const [file, find] of candidatesFor(wanted)) {
    const text = await readFile(file, 'utf8').catch(() => null);
    const line = text === null ? null : find(text);
    if (line === null) continue;
    await openFile(file, line);
    return true;
  }
  return false;
}
