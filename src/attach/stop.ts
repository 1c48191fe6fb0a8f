import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../model/units';
import { engineFilePath } from './engine-file';
import { reachEngine } from './find';

/** A running engine writes `engine.json` again within this time of its deletion. */
const RESTORE_TIME = 2 * SECOND;
const POLL_INTERVAL = 25;

async function waitForEngineFile(dataDir: string): Promise<void> {
  const deadline = performance.now() + RESTORE_TIME;
  while (!existsSync(engineFilePath(dataDir)) && performance.now() < deadline) {
    await sleep(POLL_INTERVAL);
  }
}

/**
 * Stops the directory's engine on the user's behalf, so that nothing restarts it. Resolves once
 * its port is free and its files are closed, with false when none was running.
 */
export async function stopEngine(dataDir: string): Promise<boolean> {
  await waitForEngineFile(dataDir);
  const engine = await reachEngine(dataDir);
  if (!engine) return false;
  try {
    await engine.api.send('POST /api/engine/stop');
    return true;
  } finally {
    engine.close();
  }
}
