import { mkdir } from 'node:fs/promises';
import type { EngineFile } from '../../attach/engine-file';
import { findEngine } from '../../attach/find';
import { shouldHandOver } from '../../attach/start';
import { SECOND } from '../../model/units';
import { VERSION } from '../../model/version';
import { type Lock, tryLock, waitForLock } from './lock';

const CLAIM_TIMEOUT = 25 * SECOND;
/** How long to wait for a holder that is starting or leaving before asking it again. */
const ASK_INTERVAL = 200;

export class AlreadyRunningError extends Error {
  constructor(readonly running: EngineFile) {
    super(`Tracepane ${running.version} is already running (pid ${running.pid}).`);
  }
}

/** Asks an older engine to hand over, and throws when the holder is to stay. */
async function askHolder(dataDir: string): Promise<void> {
  const holder = await findEngine(dataDir);
  if (!holder) return;
  try {
    if (!shouldHandOver(holder.file, VERSION)) throw new AlreadyRunningError(holder.file);
    // It may be leaving already, at another's request.
    await holder.api.send('POST /api/engine/handover', { to: VERSION }).catch(() => null);
  } finally {
    holder.close();
  }
}

/** Makes this process the directory's one engine. */
export async function claimDirectory(dataDir: string): Promise<Lock> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const deadline = AbortSignal.timeout(CLAIM_TIMEOUT);
  let lock = await tryLock(dataDir, 'engine');
  while (!lock) {
    if (deadline.aborted) throw new Error(`Another engine holds ${dataDir} but does not answer.`);
    await askHolder(dataDir);
    lock = await waitForLock(dataDir, 'engine', AbortSignal.timeout(ASK_INTERVAL));
  }
  return lock;
}
