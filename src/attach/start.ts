import { spawn } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError } from '../config/error';
import { certificateFiles } from '../config/network';
import { demoDirectory } from '../config/paths';
import { SECOND } from '../model/units';
import type { EngineClient } from './client';
import { compareVersions, installEngine, type EngineCopy } from './copies';
import { logFilePath, type EngineFile } from './engine-file';
import { findEngine } from './find';

export interface StartOptions {
  dataDir: string;
  /** Where `cli.js` and the workers are: `__dirname` of any bundle. */
  distDir: string;
  env?: NodeJS.ProcessEnv;
  /** The demo's engine instead, which lives in `demoDirectory(dataDir)`. */
  demo?: boolean;
  /** An engine that this starts leaves with its last event stream, unless an origin registers. */
  temporary?: boolean;
  /** The flags of an engine that died. The new one gets them, and that engine's whole `env`. */
  inheritedFlags?: string[];
}

const START_TIMEOUT = 30 * SECOND;
const POLL_INTERVAL = 25;
const BAD_CONFIG_EXIT_CODE = 2;

/** The user runs a foreground engine, so only they replace it. */
export function shouldHandOver(running: EngineFile, toVersion: string): boolean {
  return running.background && compareVersions(running.version, toVersion) < 0;
}

async function findCurrent(directory: string, copy: EngineCopy): Promise<EngineClient | null> {
  const engine = await findEngine(directory);
  if (!engine || !shouldHandOver(engine.file, copy.version)) return engine;
  engine.close();
  return null;
}

function spawnEngine(copy: EngineCopy, options: StartOptions) {
  const { dataDir, env = process.env, inheritedFlags } = options;
  const args = ['start', '--background', '--data-dir', dataDir, ...(inheritedFlags ?? [])];
  if (options.demo) args.push('--demo');
  if (options.temporary) args.push('--temporary');
  const child = spawn(process.execPath, [path.join(copy.directory, 'cli.js'), ...args], {
    // Any other directory could not be deleted or unmounted while the engine runs.
    cwd: path.parse(dataDir).root,
    env: inheritedFlags ? env : engineEnvironment(env),
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  let output = '';
  let failure: Error | null = null;
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  child.on('error', (error) => (failure = error));
  child.on('close', (code, signal) => {
    // An engine that loses the race for the lock leaves with 0, and the winner serves us.
    if (code === 0) return;
    const cause = output.trim() || `The engine ended (${signal ?? code}).`;
    failure ??= code === BAD_CONFIG_EXIT_CODE ? new ConfigError(cause) : new Error(cause);
  });
  return {
    throwIfFailed() {
      if (failure) throw failure;
    },
    /** A slow loser would find the lock free once the winner is stopped, and undo that stop. */
    yieldTo(winner: EngineFile) {
      if (child.pid !== undefined && child.pid !== winner.pid) child.kill('SIGKILL');
    },
    release() {
      child.stderr.destroy();
      child.unref();
    },
  };
}

async function startCopy(directory: string, copy: EngineCopy, options: StartOptions) {
  const child = spawnEngine(copy, options);
  try {
    const deadline = performance.now() + START_TIMEOUT;
    while (performance.now() < deadline) {
      await sleep(POLL_INTERVAL);
      const started = await findCurrent(directory, copy);
      if (started) {
        child.yieldTo(started.file);
        return started;
      }
      child.throwIfFailed();
    }
    throw new Error(`The engine did not start in time. See ${logFilePath(directory)}.`);
  } finally {
    child.release();
  }
}

/**
 * Attaches to the engine, starting the newest version in the background when none runs or an older
 * one does. It also starts one that the user stopped, so ask `wasStoppedByUser` before a restart.
 */
export async function ensureEngine(options: StartOptions): Promise<EngineClient> {
  const directory = options.demo ? demoDirectory(options.dataDir) : options.dataDir;
  try {
    const copy = await installEngine(options.dataDir, options.distDir);
    return (await findCurrent(directory, copy)) ?? (await startCopy(directory, copy, options));
  } catch (error) {
    // When an upgrade fails, the older engine is better than none.
    const older = await findEngine(directory);
    if (older) return older;
    throw error;
  }
}

/** What a process needs to run and to find its files, and what configures the engine. */
const INHERITED = [
  /^(HOME|USERPROFILE|APPDATA|LOCALAPPDATA|XDG_(CONFIG|DATA)_HOME)$/i,
  /^(SYSTEMROOT|WINDIR|TMPDIR|TMP|TEMP|TZ|LANG|LD_LIBRARY_PATH)$/i,
  /^(HTTPS?|ALL|NO)_PROXY$/i,
  /^TRACEPANE_/,
];

/** A background engine outlives its starter, so it gets none of its keys or Node options. */
export function engineEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(env).filter(([name]) => {
    return INHERITED.some((pattern) => pattern.test(name));
  });
  return {
    ...Object.fromEntries(inherited),
    ELECTRON_RUN_AS_NODE: '1',
    TRACEPANE_CONFIG: env.TRACEPANE_CONFIG ? path.resolve(env.TRACEPANE_CONFIG) : undefined,
    // Under Node's own variable, the starter's authorities would be trusted for every origin.
    TRACEPANE_CA_FILES: certificateFiles(env).join(path.delimiter),
  };
}
