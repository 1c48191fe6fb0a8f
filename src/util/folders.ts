import { realpathSync } from 'node:fs';
import path from 'node:path';

/** The usual disks of macOS and Windows do not tell letter cases apart. */
const IGNORES_CASE = process.platform === 'darwin' || process.platform === 'win32';

/** The first of some folders that is a workspace or holds it, however either is spelled. */
export function folderHolding(folders: readonly string[], workspace: string): string | null {
  if (folders.length === 0) return null;
  const inner = spellingsOf(workspace);
  const holds = (outer: string) => inner.some((spelling) => spelling.startsWith(outer));
  return folders.find((folder) => spellingsOf(folder).some(holds)) ?? null;
}

function spellingsOf(folder: string): string[] {
  return [path.resolve(folder), ...linkTargetOf(folder)].map((spelling) => {
    const closed = path.join(spelling, path.sep).normalize('NFC');
    return IGNORES_CASE ? closed.toLowerCase() : closed;
  });
}

function linkTargetOf(folder: string): string[] {
  try {
    return [realpathSync(folder)];
  } catch {
    // It is gone, or on another machine.
    return [];
  }
}
