import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ensureEngine, findEngine, readEngineFile, stopEngine } from '../../../src/attach';
import type { SessionList } from '../../../src/model/api';
import {
  DIST,
  startTestEngine,
  type TestEngine,
  until,
  upstreamVariables,
} from '../../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../../support/environment';
import { startModelServer } from '../../support/model-server';
import { call, launchWith, processEnds, tracepane } from './support';

/** Sets the window's title, clears the screen by a C1 code, and reverses what follows. */
const HOSTILE = '\x1b]0;owned\x07 \x9b2J \u202e';
const OBEYED = /[^\P{Cc}\n]|\u202e/u;

let engine: TestEngine;
let list: SessionList;

const on = (dataDir: string, ...args: string[]) =>
  tracepane(args, { ...upstreamVariables(), TRACEPANE_DATA_DIR: dataDir });
const ask = (...args: string[]) => on(engine.dataDir, ...args);

beforeAll(async () => {
  const model = await startModelServer(() => ({ text: `Done ${HOSTILE}` }));
  engine = await startTestEngine({ upstream: model.url });
  await call(engine.url, '修复登录测试', { 'x-tracepane-session': 'older' });
  await call(engine.url, `Newer ${HOSTILE}`, { 'x-tracepane-session': 'newer' });
  await engine.settled();
  await model.close();
  list = await engine.api('/api/sessions');
});

afterAll(() => engine.stop());

describe('with the engine running', () => {
  it('sessions prints a table, newest first, and says what it leaves out', async () => {
    const { stdout } = await ask('sessions');
    const [heading, newer, older] = stdout.split('\n');
    expect(heading).toMatch(/^ID +STARTED +CLIENT +STATUS +CALLS +TOKENS +COST +TITLE$/);
    expect(newer).toMatch(new RegExp(`^${list.sessions[0].id.slice(0, 8)} .* \\$[\\d.]+  Newer`));
    expect(older.slice(heading.indexOf('TITLE'))).toBe('修复登录测试');
    expect(stdout).not.toMatch(OBEYED);
    expect((await ask('sessions', '--limit', '1')).stderr).toContain('1 of 2 sessions');
  });

  it('sessions takes a filter, and gives programs what the API gives', async () => {
    const { stdout } = await ask('sessions', '--json', 'model:sonnet', '登录');
    expect(JSON.parse(stdout)).toMatchObject({
      sessions: [list.sessions[1]],
      total: 1,
      next: null,
    });
  });

  it('show prints the last session, or the one whose id starts so', async () => {
    const { stdout } = await ask('show');
    expect(stdout).toMatch(/^Newer[^]*\n“Newer.*\$[\d.]+\n {2}sonnet-4-5 {2}Done/);
    expect(stdout).not.toMatch(OBEYED);

    const { id } = list.sessions[0];
    const json = (await ask('show', id.slice(0, 8), '--json')).stdout;
    expect(JSON.parse(json)).toEqual(await engine.api(`/api/sessions/${id}`));
    expect(json).not.toMatch(OBEYED);
  });

  it.each([
    [['show', '../status'], 4, 'There is no session with the id "../status".'],
    [['sessions', 'cost:>lots'], 2, 'cost'],
    [['sessions', '--limit', '0'], 2, 'limit'],
    [['sessions', 'nothing-says-this'], 0, 'No session matches.'],
  ])('%j exits with %i', async (args, code, message) => {
    const stderr = expect.stringContaining(message);
    expect(await ask(...args)).toEqual({ code, stdout: '', stderr });
  });

  it('open gives the browser one link that signs in, and prints another', async () => {
    const bin = temporaryDirectory();
    const opened = path.join(bin, 'opened');
    for (const opener of ['xdg-open', 'open'].map((name) => path.join(bin, name))) {
      writeFileSync(opener, `#!/bin/sh\nprintf %s "$1" > '${opened}'\n`);
      chmodSync(opener, 0o755);
    }
    const { stdout } = await tracepane(['open', 'last'], {
      TRACEPANE_DATA_DIR: engine.dataDir,
      PATH: bin,
    });
    const given = await until(
      'a browser starts',
      () => existsSync(opened) && readFileSync(opened, 'utf8'),
    );
    for (const link of [given, stdout.trim()]) {
      expect(new URL(link).hash).toBe(`#/session/${list.sessions[0].id}`);
      expect((await fetch(link, { redirect: 'manual' })).headers.has('set-cookie')).toBe(true);
    }
  });
});

describe('with no engine running', () => {
  it('commands read the history, and leave the engine stopped and its port as it was', async () => {
    await stopEngine(engine.dataDir);
    for (const { stdout } of await Promise.all([
      ask('sessions', '--json'),
      ask('sessions', '--json'),
    ])) {
      expect(JSON.parse(stdout)).toMatchObject({ total: 2 });
    }
    const file = (await readEngineFile(engine.dataDir))!;
    await processEnds(file.pid);
    expect(file).toMatchObject({ port: engine.port, stoppedByUser: true });
  });

  it('a new directory is left without a port of its own', async () => {
    const dataDir = temporaryDirectory();
    expect(await on(dataDir, 'show')).toMatchObject({ code: 4, stdout: '' });
    await until('engine.json is gone', async () => (await readEngineFile(dataDir)) === null);
  });

  it("a command's engine stays once a launch relies on it", async () => {
    const dataDir = temporaryDirectory();
    onTestFinished(async () => void (await stopEngine(dataDir)));
    const env = cleanEnvironment(dataDir, upstreamVariables());
    const borrowed = await ensureEngine({ dataDir, distDir: DIST, env, temporary: true });
    const stream = await borrowed.events(() => undefined);
    await borrowed.endLaunch((await borrowed.registerLaunch(launchWith())).id);
    stream.close();
    await on(dataDir, 'sessions');
    expect((await findEngine(dataDir))?.file.pid).toBe(borrowed.file.pid);
  });
});
