import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connectLaunch, findEngine, stopEngine } from '../../../src/attach';
import { CLI, DIST, until } from '../../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../../support/environment';
import { startUpstream } from '../../support/relay/servers';
import {
  agentProcess,
  call,
  engineForTest,
  ensureForTest,
  filesHolding,
  launchWith,
  modelForTest,
  outcomes,
  processEnds,
  tracepane,
} from './support';

/** Prints its base URL, and lives until its input ends. */
const WAITING_AGENT = 'console.log(process.env.ANTHROPIC_BASE_URL); process.stdin.resume()';

async function runAgent(env: Record<string, string>) {
  const args = [CLI, 'run', '--', process.execPath, '-e', WAITING_AGENT];
  const child = spawn(process.execPath, args, { env: cleanEnvironment(temporaryDirectory(), env) });
  onTestFinished(() => void child.stdin.end());
  const [baseUrl] = await once(createInterface(child.stdout), 'line');
  return (baseUrl as string).replace(/\/$/, '');
}

function successorOf(pid: number, dataDir: string) {
  return until('another engine runs', async () => {
    const engine = await findEngine(dataDir);
    return engine?.file.pid !== pid && engine;
  });
}

/** File by file, a deletion would race with the engine that writes them again. */
function deleteAtOnce(directory: string): void {
  renameSync(directory, `${directory}.deleted`);
  rmSync(`${directory}.deleted`, { recursive: true, maxRetries: 5 });
}

describe('under a living launch, the engine', () => {
  it('comes back after each kill with its gateway, password and budget, despite a typo', async () => {
    const gateway = await startUpstream();
    const upstream = gateway.url.replace('//', '//me:gateway-password@');
    const config = `upstreams:\n  anthropic: ${upstream}\nrules:\n  budgets:\n    dayUsd: 5\n`;
    const first = await engineForTest({ config, upstreamVariables: false });
    const { dataDir } = first;
    onTestFinished(async () => void (await stopEngine(dataDir)));
    const baseUrl = await runAgent({ TRACEPANE_DATA_DIR: dataDir });
    const { rules } = await first.client.status();

    writeFileSync(first.configFile, `${config}retentionDay: 30\n`);
    await first.stop('SIGKILL');
    const second = await successorOf(first.pid, dataDir);
    process.kill(second.file.pid, 'SIGTERM');
    const third = await successorOf(second.file.pid, dataDir);

    expect((await call(baseUrl)).status).toBe(200);
    expect(gateway.received[0]!.request.headers.authorization).toBe(
      `Basic ${btoa('me:gateway-password')}`,
    );
    expect((await third.status()).rules).toEqual(rules);
    expect(filesHolding(dataDir, 'gateway-password')).toEqual([]);
    const later = await tracepane(['run', '--data-dir', dataDir, process.execPath, '-v']);
    expect(later.stderr).toMatch(/last good configuration.*yaml:6: retentionDay: unknown key/);
  });

  it('comes back with a password that only the launch knew, and stays away once stopped', async () => {
    const gateway = await startUpstream();
    const dataDir = temporaryDirectory();
    const first = await ensureForTest(dataDir);
    const upstreams = { anthropic: gateway.url.replace('//', '//me:own-password@') };
    const { pid } = agentProcess();
    const { id } = await first.registerLaunch(launchWith({ pid, upstreams, revivesEngine: true }));

    process.kill(first.file.pid, 'SIGKILL');
    const second = await successorOf(first.file.pid, dataDir);
    await until('the password is back', async () => {
      await call(first.baseUrl('anthropic', id));
      const sent = gateway.received.at(-1)!.request.headers.authorization;
      return sent === `Basic ${btoa('me:own-password')}`;
    });

    await stopEngine(dataDir);
    await processEnds(second.file.pid);
    await sleep(2500);
    expect(await findEngine(dataDir)).toBeNull();
  });

  it('writes a deleted data directory again, records anew, and can still be revived', async () => {
    const model = await modelForTest();
    const dataDir = path.join(temporaryDirectory(), 'data');
    const first = await ensureForTest(dataDir);
    const env = { TRACEPANE_DATA_DIR: dataDir, TRACEPANE_ANTHROPIC_UPSTREAM: model.url };
    const baseUrl = await runAgent(env);
    await call(baseUrl, 'Before the deletion');
    expect(await outcomes(first)).toEqual(['ok']);
    const shims = readdirSync(path.join(dataDir, 'shims'));
    // New shims are noticed within a second.
    await sleep(2000);

    deleteAtOnce(dataDir);
    const clean = cleanEnvironment(temporaryDirectory());
    const found = await connectLaunch({ dataDir, distDir: DIST, env: clean, isExplicit: true });
    expect(found.file).toEqual(first.file);
    expect(readdirSync(path.join(dataDir, 'shims'))).toEqual(shims);
    await call(baseUrl, 'After it');
    expect(await outcomes(found)).toEqual(['ok']);

    process.kill(first.file.pid, 'SIGKILL');
    const second = await successorOf(first.file.pid, dataDir);
    expect((await call(baseUrl)).text).toContain('message_stop');
    expect(filesHolding(dataDir, 'Before the deletion')).toEqual([]);

    deleteAtOnce(dataDir);
    expect(await stopEngine(dataDir)).toBe(true);
    await processEnds(second.file.pid);
  });
});

it.skipIf(process.platform === 'win32')('runs an agent without a frozen engine', async () => {
  const { pid, dataDir } = await engineForTest();
  process.kill(pid, 'SIGSTOP');
  const script = 'console.log(process.env.ANTHROPIC_BASE_URL)';
  const result = await tracepane(['run', '--data-dir', dataDir, process.execPath, '-e', script]);

  expect(result).toMatchObject({ code: 0, stdout: 'undefined\n' });
  expect(result.stderr).toMatch(new RegExp(`not captured. The engine \\(pid ${pid}.*not answer`));
  expect(existsSync(path.join(dataDir, 'engine')), 'a second engine was tried').toBe(false);
});

it('says that gateway and budget are off when no configuration was ever good', async () => {
  const config = path.join(temporaryDirectory(), 'config.yaml');
  writeFileSync(config, 'retentionDay: 30');
  const paths = ['--config', config, '--data-dir', temporaryDirectory()];
  const { stderr } = await tracepane(['run', ...paths, process.execPath, '-v']);
  expect(stderr).toContain(`budgets do not apply. ${config}:1: retentionDay: unknown key`);
});

it('serves a process that outlived its launch by hundreds of others', async () => {
  const gateway = await startUpstream();
  const { client } = await engineForTest();
  async function launchAndEnd(upstreams = {}): Promise<string> {
    const { id } = await client.registerLaunch(launchWith({ upstreams }));
    await client.endLaunch(id);
    return id;
  }
  const inTmux = await launchAndEnd({ anthropic: gateway.url });
  await launchAndEnd({ anthropic: gateway.url });
  for (let count = 0; count < 201; count++) await launchAndEnd();

  expect((await client.launches()).map(({ id }) => id)).not.toContain(inTmux);
  expect((await call(client.baseUrl('anthropic', inTmux))).status).toBe(200);
  expect(gateway.received).toHaveLength(1);
});
