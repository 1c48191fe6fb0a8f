import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, type Dirent } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { writeFileSync } from 'atomically';
import { parse as parseWithComments } from 'jsonc-parser';
import { asObject, tryParseJson, type Json, type JsonObject } from '../util/json';
import { firstSet, type Environment } from './environment';

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/**
 * A file's text without its byte order mark, or undefined where there is none to read. A pipe is
 * left alone: secret managers mount `.env` as one, and reading it would block or use it up.
 */
export function readText(path: string, maxBytes = Infinity): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > maxBytes) return undefined;
    return legacyHookDecode(readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Empty where the file is missing or not JSON. */
export function readJson(path: string): JsonObject {
  return asObject(tryParseJson(readText(path) ?? '')) ?? {};
}

/** Allows comments and trailing commas. */
export function parseJsonc(text: string | undefined): JsonObject {
  return asObject(parseWithComments(text ?? '') as Json | undefined) ?? {};
}

/** The value at a path of keys, if every step is an object. */
export function valueAt(value: Json | undefined, ...keys: string[]): Json | undefined {
  return keys.reduce((parent, key) => asObject(parent)?.[key], value);
}

export function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The directory itself, then each one above it. */
export function ancestorsOf(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestorsOf(parent)];
}

/** The directory and those above it as far as its repository's root; undefined outside one. */
export function upToRepositoryRoot(directory: string): string[] | undefined {
  const ancestors = ancestorsOf(directory);
  const root = ancestors.findIndex((each) => existsSync(join(each, '.git')));
  return root === -1 ? undefined : ancestors.slice(0, root + 1);
}

export function homeOf(env: Environment): string {
  return firstSet(process.platform === 'win32' ? env.USERPROFILE : env.HOME) ?? homedir();
}

/** Where an administrator's settings are on this system. */
export function systemDirectory(places: { linux: string; macos: string; windows: string }): string {
  if (process.platform === 'darwin') return places.macos;
  return process.platform === 'win32' ? places.windows : places.linux;
}

/** Several launches may write the same file at once, while a running agent reads it. */
export function writeIfChanged(path: string, text: string, mode = 0o600): void {
  if (readText(path) === text) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { mode, fsync: false });
}
