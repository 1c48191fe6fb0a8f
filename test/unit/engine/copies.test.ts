import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { installEngine, isStillInstalled } from '../../../src/attach/copies';
import { engineEnvironment } from '../../../src/attach/start';
import { VERSION } from '../../../src/model/version';
import { temporaryDirectory } from '../../support/environment';

function directoryWith(files: Record<string, string>, directory = temporaryDirectory()): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    writeFileSync(path.join(directory, name), text);
  }
  return directory;
}

it('copies the engine, and again when a rebuild changes it', async () => {
  const [dataDir, dist] = [temporaryDirectory(), directoryWith({ 'cli.js': 'first' })];
  await installEngine(dataDir, dist);
  const copy = await installEngine(dataDir, directoryWith({ 'cli.js': 'again' }, dist));
  expect(copy.directory).toBe(path.join(dataDir, 'engine', VERSION));
  expect(readFileSync(path.join(copy.directory, 'cli.js'), 'utf8')).toBe('again');
});

it('picks the newest whole copy by number, and removes old ones', async () => {
  const dataDir = directoryWith({
    'engine/0.0.1/copied-from': '',
    'engine/90.9.0/copied-from': '',
    'engine/90.10.0/copied-from': '',
    'engine/91.0.0/cli.js': 'half copied',
  });
  const copy = await installEngine(dataDir, directoryWith({ 'cli.js': '' }));
  expect(copy.version).toBe('90.10.0');
  const kept = readdirSync(path.join(dataDir, 'engine'));
  expect(kept.sort()).toEqual([VERSION, '90.10.0', '90.9.0', '91.0.0']);
});

it('knows of an uninstall, even after a shim started from the copy', async () => {
  const [dataDir, dist] = [temporaryDirectory(), directoryWith({ 'cli.js': '' })];
  const { directory } = await installEngine(dataDir, dist);
  await installEngine(dataDir, directory);
  expect(await isStillInstalled(directory)).toBe(true);
  rmSync(dist, { recursive: true });
  expect(await isStillInstalled(directory)).toBe(false);
});

it("gives a background engine none of its starter's keys, options or trust", () => {
  const kept = { HOME: '/home', https_proxy: 'http://proxy.test', TRACEPANE_PORT: '1' };
  const dropped = { ANTHROPIC_API_KEY: 'key', NODE_OPTIONS: '--inspect', PATH: '/shims' };
  expect(engineEnvironment({ ...kept, ...dropped, NODE_EXTRA_CA_CERTS: 'ca.pem' })).toEqual({
    ...kept,
    ELECTRON_RUN_AS_NODE: '1',
    TRACEPANE_CA_FILES: path.resolve('ca.pem'),
  });
});
