import { isDeepStrictEqual } from 'node:util';
import type { Ms } from '../model/units';
import { EngineClient } from './client';
import { NoAnswerError } from './connection';
import { readEngineFile } from './engine-file';
import { processMark } from './process-mark';

/**
 * The directory's engine, if it runs and proves itself. Rejects with a `NoAnswerError` where it is
 * frozen. The `timeout` also holds for the requests that follow.
 */
export async function reachEngine(dataDir: string, timeout?: Ms): Promise<EngineClient | null> {
  const file = await readEngineFile(dataDir);
  if (!file) return null;

  const engine = new EngineClient(file, timeout);
  try {
    await engine.status();
  } catch (error) {
    engine.close();
    // With its process gone, the silence is that of a starting engine or of another program.
    if (error instanceof NoAnswerError && processMark(file.pid) !== null) throw error;
    return null;
  }

  // The file may have been its predecessor's, with the same port and token.
  if (isDeepStrictEqual(await readEngineFile(dataDir), file)) return engine;
  engine.close();
  return reachEngine(dataDir, timeout);
}

/** The directory's engine, if it runs and proves itself. Changes nothing. */
export async function findEngine(dataDir: string): Promise<EngineClient | null> {
  try {
    return await reachEngine(dataDir);
  } catch (error) {
    if (error instanceof NoAnswerError) return null;
    throw error;
  }
}

/** Tells an engine that the user stopped from one that died or idled out. */
export async function wasStoppedByUser(dataDir: string): Promise<boolean> {
  return (await readEngineFile(dataDir))?.stoppedByUser ?? false;
}
