import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { globalAgent } from 'node:http';
import path from 'node:path';
import { fetch, ProxyAgent } from 'undici';
import { onTestFinished } from 'vitest';
import {
  ensureEngine,
  findEngine,
  stopEngine,
  type EngineClient,
  type LaunchRegistration,
  type WindowEvent,
  type WindowRegistration,
} from '../../../src/attach';
import { processMark } from '../../../src/attach/process-mark';
import { networkFromEnvironment } from '../../../src/config/network';
import { demoDirectory } from '../../../src/config/paths';
import { journalPath, listJournals } from '../../../src/journal/files';
import { JournalReader, type StoredCall } from '../../../src/journal/reader';
import type { CallList } from '../../../src/model/api';
import {
  CLI,
  DIST,
  startTestEngine,
  until,
  upstreamVariables,
  type TestEngineOptions,
} from '../../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../../support/environment';
import type { Internet } from '../../support/internet';
import { startModelServer, type ModelServer, type Script } from '../../support/model-server';
import { open, type Reading } from '../../support/relay/client';

/** A foreground engine that ends with the test, and a client attached to it. */
export async function engineForTest(options?: TestEngineOptions) {
  const engine = await startTestEngine(options);
  onTestFinished(async () => void (await engine.stop('SIGKILL')));
  return { ...engine, client: (await findEngine(engine.dataDir))! };
}

/** Attaches as a window does. Whichever engine then serves the directory ends with the test. */
export function ensureForTest(dataDir: string, env: Record<string, string> = {}, demo = false) {
  onTestFinished(async () => void (await stopEngine(demo ? demoDirectory(dataDir) : dataDir)));
  const clean = cleanEnvironment(temporaryDirectory(), { ...upstreamVariables(), ...env });
  return ensureEngine({ dataDir, distDir: DIST, env: clean, demo });
}

export async function modelForTest(script?: Script): Promise<ModelServer> {
  const model = await startModelServer(script);
  onTestFinished(() => model.close());
  return model;
}

/** Registers this process as an agent, which calls Anthropic's own host through the tunnel. */
export async function launchInTunnel(engine: EngineClient, internet: Internet) {
  const server = 'https://api.anthropic.com';
  const { id, authorityFile } = await engine.registerLaunch({
    pid: process.pid,
    ancestorPids: [],
    command: 'agent',
    cwd: '/',
    parentOriginId: null,
    upstreams: { anthropic: server },
    network: networkFromEnvironment(internet.env),
    tunnel: { servers: [server], runsOnNode: true },
  });
  const { host, port, captureKey } = engine.file;
  const token = `Basic ${btoa(`${id}:${captureKey}`)}`;
  const requestTls = { ca: readFileSync(authorityFile!) };
  const dispatcher = new ProxyAgent({ uri: `http://${host}:${port}`, token, requestTls });
  onTestFinished(() => dispatcher.destroy());

  async function call(content: string) {
    const messages = [{ role: 'user', content }];
    const body = JSON.stringify({ model: 'claude-haiku-4-5', stream: true, messages });
    const response = await fetch(`${server}/v1/messages`, { method: 'POST', body, dispatcher });
    return { status: response.status, text: await response.text() };
  }
  return { call, headers: { 'proxy-authorization': token } };
}

export function tracepane(args: string[], env: Record<string, string> = {}, cwd?: string) {
  const options = { cwd, env: cleanEnvironment(temporaryDirectory(), env) };
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(process.execPath, [CLI, ...args], options, (_, stdout, stderr) => {
      resolve({ code: child.exitCode, stdout, stderr });
    });
    onTestFinished(() => void child.kill());
  });
}

export function processEnds(pid: number): Promise<boolean> {
  return until(`process ${pid} has ended`, () => processMark(pid) === null);
}

/** A process that stands for a launched agent. */
export function agentProcess() {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: {} });
  onTestFinished(() => void child.kill());
  return { pid: child.pid!, end: () => once(child.stdin.end() && child, 'exit') };
}

/** Starts a streamed Messages call, and resolves once its head has arrived. */
export function beginCall(
  baseUrl: string,
  text = 'Hello',
  headers: Record<string, string> = {},
): Promise<Reading> {
  const messages = [{ role: 'user', content: text }];
  return open(`${baseUrl}/v1/messages`, {
    agent: headers.connection === 'keep-alive' ? globalAgent : undefined,
    headers: { 'x-api-key': 'made-up-key', 'x-tracepane-session': 'one', ...headers },
    body: JSON.stringify({ model: 'claude-sonnet-4-5', max_tokens: 9, stream: true, messages }),
  });
}

export async function call(baseUrl: string, text?: string, headers = {}): Promise<Reading> {
  const reading = await beginCall(baseUrl, text, headers);
  await reading.ended;
  return reading;
}

export function storedCalls(dataDir: string): StoredCall[] {
  return listJournals(dataDir).flatMap(({ id }) => {
    const reader = new JournalReader(journalPath(dataDir, id));
    while (reader.readMore().more);
    return [...reader.calls.values()];
  });
}

/** How each call ended, oldest first, once none is pending. */
export async function outcomes(client: EngineClient): Promise<string[]> {
  await until('nothing is pending', async () => (await client.status()).pending === 0);
  const { calls } = await client.json<CallList>('/api/calls');
  return calls.map(({ outcome }) => outcome).reverse();
}

/** The files under a directory that hold a text, by relative path. */
export function filesHolding(directory: string, text: string): string[] {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text))
    .map((file) => path.relative(directory, file));
}

export function windowWith(changes: Partial<WindowRegistration> = {}): WindowRegistration {
  return { workspace: '/project', network: {}, upstreams: {}, settings: {}, ...changes };
}

export function launchWith(changes: Partial<LaunchRegistration> = {}): LaunchRegistration {
  const route = { network: {}, upstreams: {}, parentOriginId: null };
  return {
    pid: process.pid,
    ancestorPids: [],
    command: 'claude',
    cwd: '/cwd',
    ...route,
    ...changes,
  };
}

export async function listenTo(client: EngineClient, windowId?: string) {
  const heard: WindowEvent[] = [];
  const stream = await client.events((event) => heard.push(event), windowId);
  return { ...stream, heard };
}
