import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync, realpathSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../util/errors';

// The kernel holds these locks, so they go with their process however it dies. Lock files judged
// by pid or age stay stale for a while, and can be fooled by a reused pid or a suspended laptop.

export interface Lock {
  release(): void;
  /** For after the directory was deleted. False when another has taken the lock since. */
  renew(): boolean;
}

/** `engine` covers the port, the index and the engine's own files. */
export type LockName = 'engine' | 'journals';

const RETRY_INTERVAL = 20;
/** Node versions disagree on how to pad a shorter name. */
const ABSTRACT_ADDRESS_LENGTH = 108;
/** The `open` flag of macOS and the BSDs, which Node passes on but does not name. */
const O_EXLOCK = 0x20;

function isHeld(error: unknown): boolean {
  return codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EAGAIN';
}

async function holdAddress(address: string): Promise<Lock> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(address), 'listening');
  return { release: () => server.close(), renew: () => true };
}

function holdFile(file: string): Lock {
  const flags = constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK;
  let descriptor = openSync(file, flags, 0o600);

  function renew(): boolean {
    if (statSync(file, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino) return true;
    try {
      const renewed = openSync(file, flags, 0o600);
      closeSync(descriptor);
      descriptor = renewed;
      return true;
    } catch (error) {
      if (isHeld(error)) return false;
      throw error;
    }
  }

  return { release: () => closeSync(descriptor), renew };
}

async function hold(dataDir: string, name: LockName): Promise<Lock> {
  const file = path.join(realpathSync.native(dataDir), `${name}.lock`);
  const id = `tracepane-${createHash('sha256').update(file).digest('hex')}`;
  switch (process.platform) {
    case 'linux':
      return holdAddress(`\0${id}`.padEnd(ABSTRACT_ADDRESS_LENGTH, '.'));
    case 'win32':
      return holdAddress(`\\\\.\\pipe\\${id}`);
    default:
      return holdFile(file);
  }
}

/** Null when another holds the lock. */
export async function tryLock(dataDir: string, name: LockName): Promise<Lock | null> {
  try {
    return await hold(dataDir, name);
  } catch (error) {
    if (isHeld(error)) return null;
    throw error;
  }
}

/** Null when the signal ends the wait. */
export async function waitForLock(
  dataDir: string,
  name: LockName,
  signal: AbortSignal,
): Promise<Lock | null> {
  while (!signal.aborted) {
    const lock = await tryLock(dataDir, name);
    if (lock) return lock;
    await sleep(RETRY_INTERVAL);
  }
  return null;
}
