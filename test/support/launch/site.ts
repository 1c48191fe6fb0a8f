import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { EngineClient, stopEngine, type Launch } from '../../../src/attach';
import { applyVariables, findDotenvConflicts, relayUrlOf } from '../../../src/launch';
import { terminalSetup, writeShims, type CaptureMode } from '../../../src/launch';
import type { CallList } from '../../../src/model/api';
import {
  createSandbox,
  writeFile,
  type Environment,
  type Invocation,
  type Sandbox,
} from '../agents';
import { CLI, DIST, startTestEngine, type TestEngine } from '../engine';
import { startModelServer, type ModelServer } from '../model-server';

export const WINDOW_ID = 'test-window';

/** Prints what it was started with, and exits with `STAND_IN_EXIT`. */
const STAND_IN = `#!${process.execPath}
const { argv, env, pid } = process;
console.log(JSON.stringify({ args: argv.slice(2), env, pid }));
if (env.STAND_IN_WAITS) setInterval(() => {}, 1000);
process.exitCode = Number(env.STAND_IN_EXIT ?? 0);
`;

export interface StandInReport {
  args: string[];
  env: Environment;
  pid: number;
}

/** A company's proxy that lets nothing through, and notes what it was asked for. */
async function startRefusingProxy() {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url!);
    response.writeHead(403).end();
  });
  server.on('connect', (request, socket) => {
    asked.push(request.url!);
    socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, asked, close: () => server.close() };
}

/** One engine with a window, for a file of tests that each get a home and a workspace. */
export class Site {
  /** Stands for the providers' own servers. */
  provider!: ModelServer;
  gateway!: ModelServer;
  proxy!: Awaited<ReturnType<typeof startRefusingProxy>>;
  engine!: TestEngine;
  client!: EngineClient;
  sandbox!: Sandbox;

  constructor() {
    beforeAll(async () => {
      [this.provider, this.gateway] = [await startModelServer(), await startModelServer()];
      this.proxy = await startRefusingProxy();
      this.engine = await startTestEngine({ upstream: this.provider.url });
      this.client = new EngineClient(this.engine);
    });
    beforeEach(async () => {
      this.sandbox = createSandbox();
      for (const server of [this.provider, this.gateway]) server.play(() => ({ text: 'Hello.' }));
      this.proxy.asked.length = 0;
      const window = {
        workspace: this.sandbox.workspace,
        network: {},
        upstreams: {},
        settings: {},
      };
      await this.client.registerWindow(WINDOW_ID, window);
    });
    afterEach(() => this.sandbox.remove());
    afterAll(async () => {
      this.client.close();
      this.proxy.close();
      // After a mere signal, the keeper of a living launch would start the engine again.
      await stopEngine(this.engine.dataDir);
      await Promise.all([this.engine.stop(), this.provider.close(), this.gateway.close()]);
    });
  }

  get shimTarget() {
    const scriptPath = join(DIST, 'shim.js');
    return { dataDir: this.engine.dataDir, nodePath: process.execPath, scriptPath };
  }

  /** `~/` is the home, and any other path is in the workspace. */
  write(name: string, content: string | object): string {
    const { home, workspace } = this.sandbox;
    const path = name.startsWith('~/') ? join(home, name.slice(2)) : join(workspace, name);
    writeFile(path, content);
    return path;
  }

  /** Puts a script in the place of a client. By default it prints a `StandInReport`. */
  replaceAgent(command: string, script = STAND_IN): string {
    const path = join(this.sandbox.bin, command);
    rmSync(path, { force: true });
    writeFile(path, script);
    chmodSync(path, 0o755);
    return path;
  }

  /** The environment of a terminal of the window, whose user has set `own`. */
  async terminal(own: Environment = {}, mode: CaptureMode = 'agents', target = this.shimTarget) {
    const env = { ...this.sandbox.env, ...own };
    const { variables } = terminalSetup({
      mode,
      relayUrl: relayUrlOf(this.client, WINDOW_ID),
      windowId: WINDOW_ID,
      env,
      dotenv: findDotenvConflicts([this.sandbox.workspace]),
      shimDirectory: await writeShims(target, env),
    });
    return { ...env, ...applyVariables(variables, env) };
  }

  /** Types a command in such a terminal, where an rc file has set a proxy that refuses all. */
  async type({ command, args, env }: Invocation) {
    const proxy = { HTTPS_PROXY: this.proxy.url, HTTP_PROXY: this.proxy.url };
    return this.sandbox.run({ command, args, env: await this.terminal({ ...proxy, ...env }) });
  }

  /** Runs the CLI where there is no editor. */
  tracepane(args: string[], env: Environment = {}) {
    return this.sandbox.run({
      command: process.execPath,
      args: [CLI, ...args],
      env: { TRACEPANE_DATA_DIR: this.engine.dataDir, ...env },
    });
  }

  async lastLaunch(): Promise<Launch> {
    return (await this.client.launches())[0]!;
  }

  /** The generations that were recorded for the last launch. */
  async recordedCalls() {
    const { id } = await this.lastLaunch();
    await this.engine.settled();
    const { calls } = await this.engine.api<CallList>('/api/calls?limit=1000');
    return calls.filter(({ originId, kind }) => originId === id && kind !== 'other');
  }

  /** Where generations arrived, by path and without repeats, and whether they were recorded. */
  async outcome() {
    const paths = ({ generations }: ModelServer) => {
      return [...new Set(generations.map(({ request }) => request.url.split('?')[0]))];
    };
    return {
      provider: paths(this.provider),
      gateway: paths(this.gateway),
      recorded: (await this.recordedCalls()).length > 0,
      proxied: this.proxy.asked.filter((target) => target.includes('127.0.0.1')),
    };
  }
}

export function viaGateway(path: string, recorded = true) {
  return { provider: [], gateway: [path], recorded, proxied: [] };
}

export function viaProvider(path: string) {
  return { provider: [path], gateway: [], recorded: true, proxied: [] };
}
