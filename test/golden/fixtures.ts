import { cpSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory } from '../support/environment';

export const GOLDEN = path.resolve(import.meta.dirname, '../fixtures/golden');

export function goldenNames(): string[] {
  return readdirSync(GOLDEN);
}

/** A data directory that holds the journals of one scenario. */
export function goldenDataDir(name: string): string {
  const dataDir = temporaryDirectory();
  cpSync(path.join(GOLDEN, name), dataDir, { recursive: true });
  return dataDir;
}
