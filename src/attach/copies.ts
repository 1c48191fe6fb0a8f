import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeFile } from 'atomically';
import { VERSION } from '../model/version';

// An update deletes the extension's files, so a background engine runs from a copy of them.

export interface EngineCopy {
  version: string;
  /** `DIR/engine/<version>`, which holds what `dist` does. */
  directory: string;
}

/** Names the directory that a copy was made from. It is written last, so it marks a whole copy. */
const SOURCE_FILE = 'copied-from';
/** The one before the newest may still be draining. */
const COPIES_KEPT = 2;

export function compareVersions(a: string, b: string): number {
  return a === b ? 0 : a.localeCompare(b, 'en', { numeric: true });
}

function copyOf(dataDir: string, version: string): EngineCopy {
  return { version, directory: path.join(dataDir, 'engine', version) };
}

/** The whole copies in a data directory, newest first. */
async function listCopies(dataDir: string): Promise<EngineCopy[]> {
  const versions = await readdir(path.join(dataDir, 'engine'));
  return versions
    .map((version) => copyOf(dataDir, version))
    .filter((copy) => existsSync(path.join(copy.directory, SOURCE_FILE)))
    .sort((a, b) => compareVersions(b.version, a.version));
}

async function writeIfChanged(file: string, bytes: Buffer): Promise<void> {
  const present = await readFile(file).catch(() => null);
  if (!present?.equals(bytes)) await writeFile(file, bytes, { mode: 0o600 });
}

async function copyFiles(source: string, target: string): Promise<void> {
  for (const entry of await readdir(source, { withFileTypes: true })) {
    if (!entry.isFile() || entry.name === SOURCE_FILE || entry.name.startsWith('extension.'))
      continue;
    const bytes = await readFile(path.join(source, entry.name));
    await writeIfChanged(path.join(target, entry.name), bytes);
  }
  // A shim copies from a copy, and it is still the extension whose removal counts.
  const original = await readFile(path.join(source, SOURCE_FILE)).catch(() => Buffer.from(source));
  await writeIfChanged(path.join(target, SOURCE_FILE), original);
}

/** Copies this version's bundles into the data directory, and gives the newest copy there. */
export async function installEngine(dataDir: string, distDir: string): Promise<EngineCopy> {
  const own = copyOf(dataDir, VERSION);
  await mkdir(own.directory, { recursive: true, mode: 0o700 });
  if (path.resolve(distDir) !== path.resolve(own.directory))
    await copyFiles(distDir, own.directory);

  const copies = await listCopies(dataDir);
  for (const old of copies.slice(COPIES_KEPT)) {
    if (old.version !== VERSION) await rm(old.directory, { recursive: true, force: true });
  }
  return copies[0] ?? { version: VERSION, directory: distDir };
}

/** The directory that a copy was made from. Null for one that is no copy. */
export function sourceOf(copyDirectory: string): Promise<string | null> {
  return readFile(path.join(copyDirectory, SOURCE_FILE), 'utf8').catch(() => null);
}

/** Makes a copy again if it was deleted. */
export async function restoreCopy(copyDirectory: string, source: string): Promise<void> {
  if ((await sourceOf(copyDirectory)) !== null) return;
  await mkdir(copyDirectory, { recursive: true, mode: 0o700 });
  await copyFiles(source, copyDirectory);
}

/** Whether the extension or package that this copy was made from is still there. */
export async function isStillInstalled(copyDirectory: string): Promise<boolean> {
  const source = await sourceOf(copyDirectory);
  return source !== null && existsSync(source);
}
