import { readdir, rm } from 'node:fs/promises';
import type { Server } from 'node:http';
import path from 'node:path';
import { DEFAULT_HOST, type EngineFile, logFilePath, readEngineFile } from '../attach/engine-file';
import { combineLayers } from '../config/layers';
import { isLoopback } from '../config/loopback';
import { networkFromEnvironment } from '../config/network';
import { dataDirectory, demoDirectory } from '../config/paths';
import type { Config } from '../config/schema';
import type { Flags } from '../config/sources';
import { VERSION } from '../model/version';
import { createHttpServer } from '../relay/http-server';
import { Engine } from './engine';
import { tryListen } from './http/server';
import { claimDirectory } from './lifetime/claim';
import { keysFrom } from './lifetime/keys';
import { startingSources } from './live-config';
import { createLogger } from './log';
import { OriginsFile } from './origins/origins-file';

export interface StartOptions {
  env: NodeJS.ProcessEnv;
  flags: Flags;
  /** Started by an editor or a shim, with nobody watching. */
  background: boolean;
  demo: boolean;
  /** Started for one command's sake. */
  temporary: boolean;
  /** Gets warnings and errors, beside the log file. */
  echo?: (message: string) => void;
}

const DEFAULT_PORT = 7411;
const ANY_PORT = 0;
/** Where this machine reaches a server that listens on every address. */
const WILDCARDS: Record<string, string> = { '0.0.0.0': DEFAULT_HOST, '::': '::1' };

interface Wish {
  host: string;
  port: number;
  /** The user named the port and is there to see an error, so no other will do. */
  exact: boolean;
}

function wishFor(options: StartOptions, config: Config, previous: EngineFile | null): Wish {
  const { background, demo, flags } = options;
  // A port in a variable or a file is meant for the real engine.
  const named = demo && flags.port === undefined ? undefined : config.port;
  // Agents that are running hold the last port, so "any port" means that one to a restart.
  const isRestart = background && named === ANY_PORT;
  const firstPort = background || demo ? ANY_PORT : DEFAULT_PORT;
  const lastHost = background && previous && isLoopback(previous.host) ? previous.host : undefined;
  return {
    host: config.host ?? lastHost ?? DEFAULT_HOST,
    port: (isRestart ? undefined : named) ?? previous?.port ?? firstPort,
    exact: named !== undefined && !background,
  };
}

async function listen(server: Server, { host, port, exact }: Wish) {
  const wished = await tryListen(server, host, port);
  const address = wished ?? (exact ? null : await tryListen(server, host, ANY_PORT));
  if (!address) throw new Error(`Port ${port} of ${host} is in use. Choose another with --port.`);

  const moved =
    `Port ${port} is held by another program, so Tracepane moved to port ${address.port}. ` +
    'Terminals and base URLs that still name the old port must be reopened or changed.';
  const reachedAt = WILDCARDS[address.address] ?? address.address;
  return { host: reachedAt, port: address.port, notices: wished ? [] : [moved] };
}

/** The demo is made afresh on each start. Its port and keys stay, and so do the locks it holds. */
async function clearDemo(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    if (name === 'engine.json' || name.endsWith('.lock')) continue;
    await rm(path.join(directory, name), { recursive: true, force: true });
  }
}

/** What makes a successor serve this engine's agents as it did. */
function restartFlags(flags: Flags, env: NodeJS.ProcessEnv, port: number): string[] {
  const config = flags.config || env.TRACEPANE_CONFIG;
  return [
    ...['--port', String(port)],
    ...(flags.host ? ['--host', flags.host] : []),
    ...(config ? ['--config', path.resolve(config)] : []),
  ];
}

/** Throws a `ConfigError` or an `AlreadyRunningError` before it changes anything. */
export async function startEngine(options: StartOptions): Promise<Engine> {
  const { env, flags, background, demo, temporary, echo } = options;
  const realDataDir = await dataDirectory(env, flags);
  const dataDir = demo ? demoDirectory(realDataDir) : realDataDir;
  const sources = startingSources(env, flags, { dataDir, demo });
  const config = combineLayers([sources.file, sources.variables, sources.flags]);

  const lock = await claimDirectory(dataDir);
  if (demo) await clearDemo(dataDir);
  const previous = await readEngineFile(dataDir);
  const keys = keysFrom(previous);
  const secrets = [...Object.values(keys), ...(config.accessToken ? [config.accessToken] : [])];
  const logger = createLogger({ file: logFilePath(dataDir), secrets, echo });
  const originsFile = new OriginsFile(dataDir, logger);
  const savedOrigins = await originsFile.read();

  const server = createHttpServer();
  const { host, port, notices } = await listen(server, wishFor(options, config, previous));
  for (const notice of notices) logger.warn(notice);

  const address = { pid: process.pid, host, port, version: VERSION };
  const stoppedByUser = temporary && previous?.stoppedByUser === true;
  const engine = new Engine({
    dataDir,
    demo,
    temporary,
    file: { ...address, ...keys, background, stoppedByUser },
    secrets,
    previous,
    lock,
    server,
    sources,
    restartFlags: restartFlags(flags, env, port),
    network: networkFromEnvironment(env),
    originsFile,
    savedOrigins,
    notices,
    logger,
  });
  await engine.announced;
  return engine;
}
