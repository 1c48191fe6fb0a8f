import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { baseUrlOf, findEngine } from '../../src/attach';
import { copyCheckout, ROOT, run } from '../support/checkout';
import { until, upstreamVariables } from '../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../support/environment';
import { call, modelForTest, outcomes } from './engine/support';

const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8');
const dockerfile = read('Dockerfile');
const after = (start: string) => new RegExp(`^${start} (.+)`, 'm').exec(dockerfile)![1];

const context = temporaryDirectory();
const volume = temporaryDirectory();
const tracepane = path.join(temporaryDirectory(), 'tracepane');

/** Builds from what `.dockerignore` lets through, and keeps no package beside the result. */
beforeAll(async () => {
  const kept = [...read('.dockerignore').matchAll(/^!(.+)/gm)].map(([, name]) => name);
  await copyCheckout(context, (file) => kept.includes(file.split('/')[0]));
  const modules = path.join(context, 'node_modules');
  symlinkSync(path.join(ROOT, 'node_modules'), modules);
  const options = { cwd: context, env: cleanEnvironment(context) };
  await run('sh', ['-c', `node ${after('RUN node')}`], options);
  rmSync(modules);
  symlinkSync(path.join(context, 'dist/cli.js'), tracepane);
});

function startWithImageVariables([command, ...args]: string[], more: Record<string, string> = {}) {
  const pairs = after('ENV').split(' ');
  const variables = Object.fromEntries(pairs.map((pair) => pair.split('=')));
  const here = { TRACEPANE_DATA_DIR: volume, TRACEPANE_PORT: '0', ...upstreamVariables() };
  const env = cleanEnvironment(path.join(context, 'no-home'), { ...variables, ...here, ...more });
  const child = spawn(command, args, { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

async function healthCheck(port: number): Promise<number> {
  const command = JSON.parse(after('HEALTHCHECK .* CMD'));
  const check = startWithImageVariables(command, { TRACEPANE_PORT: String(port) });
  return (await once(check, 'exit'))[0];
}

it('starts the CLI with no shell, as the user who owns the volume', () => {
  expect(after('COPY --from=build')).toBe('/build/dist /opt/tracepane');
  expect(after('RUN ln -s')).toContain('/opt/tracepane/cli.js /usr/local/bin/tracepane');
  expect([after('ENTRYPOINT'), after('CMD')]).toEqual(['["tracepane"]', '["start"]']);
  expect(after('USER')).toBe('1000:1000');
  expect(dockerfile).toContain(`chown 1000:1000 ${after('VOLUME')}\n`);
  expect(after('ENV')).toContain(`TRACEPANE_DATA_DIR=${after('VOLUME')} `);
  expect(after('ENV')).toContain(`TRACEPANE_PORT=${after('EXPOSE')}`);
});

it('does not start without an access token', async () => {
  const child = startWithImageVariables([tracepane, 'start']);
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('TRACEPANE_ACCESS_TOKEN')]);
});

it('records to its volume as one process, and is healthy until it stops', async () => {
  const model = await modelForTest(() => ({ text: 'Hello.' }));
  const env = { ...upstreamVariables(model.url), TRACEPANE_ACCESS_TOKEN: 'a-made-up-access-token' };
  const child = startWithImageVariables([tracepane, 'start'], env);
  const engine = await until('it listens', () => findEngine(volume));
  expect(engine.file.pid).toBe(child.pid);
  expect(await healthCheck(engine.file.port)).toBe(0);
  expect((await fetch(`http://127.0.0.1:${engine.file.port}/assets/webview.js`)).status).toBe(200);

  await call(baseUrlOf(engine.file, 'anthropic'));
  expect(await outcomes(engine)).toEqual(['ok']);
  expect(await text(startWithImageVariables([tracepane, 'sessions']).stdout)).toContain('Hello');

  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await healthCheck(engine.file.port)).toBe(1);
});
