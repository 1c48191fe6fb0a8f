import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryDirectory } from './environment';

/**
 * A directory that `fill` fills once in a run, whichever workers ask for it.
 * They all share it, so a test copies what it means to change.
 */
export async function madeOnce(name: string, fill: (directory: string) => Promise<void>) {
  // Outside vitest, a run is this process.
  process.env.TRACEPANE_TEST_ROOT ??= temporaryDirectory();
  const directory = path.join(process.env.TRACEPANE_TEST_ROOT, name);
  const [done, failed] = [`${directory}.done`, `${directory}.failed`];

  // Only the call that made the directory gets its path back.
  if (mkdirSync(directory, { recursive: true }) !== undefined) {
    try {
      await fill(directory);
      writeFileSync(done, '');
    } catch (error) {
      writeFileSync(failed, String(error));
      throw error;
    }
  }
  while (!existsSync(done)) {
    if (existsSync(failed)) throw new Error(await readFile(failed, 'utf8'));
    await sleep(100);
  }
  return directory;
}
