import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { baseUrlOf, type EngineFile, engineUrl, readEngineFile } from '../../src/attach';
import { demoDirectory } from '../../src/config/paths';
import { type Status, TOKEN_HEADER } from '../../src/model/api';
import type { Provider } from '../../src/model/wire';
import { cleanEnvironment, temporaryDirectory } from './environment';

export const DIST = fileURLToPath(new URL('../../dist', import.meta.url));
export const CLI = path.join(DIST, 'cli.js');

/** Nothing listens on the discard port, so a test with no upstream still stays on this machine. */
const NO_UPSTREAM = 'http://127.0.0.1:9';
const TIMEOUT = 50_000;
/** V8's helper threads are a third of a short-lived engine's work, and pay off only in a benchmark. */
const FRUGAL_FLAGS = ['--liftoff-only', '--no-opt', '--single-threaded-gc'];
const COMPILE_CACHE = fileURLToPath(new URL('compile-cache.cjs', import.meta.url));
const NODE_FLAGS = process.env.VITEST ? [...FRUGAL_FLAGS, '--require', COMPILE_CACHE] : [];

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

export interface TestEngineOptions {
  /** One server for all providers, such as `http://127.0.0.1:1234`. OpenAI's gains `/v1`. */
  upstream?: string;
  env?: Record<string, string>;
  /** Give an earlier engine's to restart it on its port, with its keys and history. */
  dataDir?: string;
  /** `config.yaml`, as text or as its value. Upstreams in it need `upstreamVariables: false`. */
  config?: string | object;
  upstreamVariables?: boolean;
  /** More flags of `tracepane start`. */
  args?: string[];
}

export interface TestEngine extends EngineFile {
  url: string;
  /** The directory that holds its `engine.json`. */
  dataDir: string;
  configFile: string;
  /** What it printed so far. */
  output(): string;
  baseUrl(provider: Provider, originId?: string): string;
  /** Sends the token. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Sends the token, and throws on an error status. */
  api<T>(path: string, init?: RequestInit): Promise<T>;
  /** Waits until every call seen so far can be queried in its final form. */
  settled(): Promise<void>;
  /** Signals it, SIGTERM by default, and gives its exit code once it has ended. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Asks until the answer is truthy. Unlike `vi.waitFor`, it also works in benchmarks. */
export async function until<T>(
  what: string,
  ask: () => T | Promise<T>,
): Promise<Exclude<NonNullable<T>, false>> {
  const startedAt = performance.now();
  for (let waited = 0; waited < TIMEOUT; waited = performance.now() - startedAt) {
    const answer = await ask();
    if (answer) return answer as Exclude<NonNullable<T>, false>;
    await sleep(Math.min(20 + waited / 8, 250));
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

export function upstreamVariables(upstream = NO_UPSTREAM): Record<string, string> {
  return {
    TRACEPANE_ANTHROPIC_UPSTREAM: upstream,
    TRACEPANE_OPENAI_UPSTREAM: `${upstream}/v1`,
    TRACEPANE_CHATGPT_UPSTREAM: `${upstream}/backend-api/codex`,
    TRACEPANE_GEMINI_UPSTREAM: upstream,
  };
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

function clientOf(file: EngineFile) {
  const url = engineUrl(file);

  function request(route: string, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    headers.set(TOKEN_HEADER, file.apiToken);
    return fetch(url + route, { ...init, headers });
  }

  async function api<T>(route: string, init?: RequestInit): Promise<T> {
    const response = await request(route, init);
    const body = await response.text();
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${body}`);
    return (body === '' ? undefined : JSON.parse(body)) as T;
  }

  async function settled(): Promise<void> {
    await until('no call is pending', async () => {
      const { pending, indexing } = await api<Status>('/api/status');
      return pending === 0 && indexing === null;
    });
  }

  const baseUrl = (provider: Provider, originId?: string) => baseUrlOf(file, provider, originId);
  return { url, baseUrl, fetch: request, api, settled };
}

/** Runs the built `tracepane start` in a clean environment. */
export async function startTestEngine(options: TestEngineOptions = {}): Promise<TestEngine> {
  const { config = '', args = [] } = options;
  const home = temporaryDirectory();
  const root = options.dataDir ?? path.join(home, 'data');
  const dataDir = args.includes('--demo') ? demoDirectory(root) : root;
  const configFile = path.join(home, 'config.yaml');
  writeFileSync(configFile, typeof config === 'string' ? config : stringify(config));

  const port = (await readEngineFile(dataDir)) ? [] : ['--port', '0'];
  const flags = ['--data-dir', root, '--config', configFile, ...port, ...args];
  const upstreams = options.upstreamVariables === false ? {} : upstreamVariables(options.upstream);
  const env = cleanEnvironment(home, { ...upstreams, ...options.env });
  const child = spawn(process.execPath, [...NODE_FLAGS, CLI, 'start', ...flags], {
    env: { ...env, TEST_COMPILE_CACHE: process.env.TRACEPANE_TEST_ROOT },
    cwd: home,
  });
  running.add(child);
  const closed = once(child, 'close').finally(() => running.delete(child));

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  }
  const file = await until('the engine listens', async () => {
    if (!hasEnded(child)) return output.includes('is listening') && readEngineFile(dataDir);
    await closed;
    throw new Error(`The engine ended with ${child.exitCode}: ${output}`);
  });

  async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    child.kill(signal);
    await closed;
    return child.exitCode;
  }

  return { ...file, ...clientOf(file), dataDir, configFile, output: () => output, stop };
}
