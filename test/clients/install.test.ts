import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { stopEngine } from '../../src/attach';
import type { SessionList } from '../../src/model/api';
import { VERSION } from '../../src/model/version';
import { claudeCode, createSandbox, outputOf, parseClaudeCodeResult } from '../support/agents';
import { copyCheckout, NPM_ENV, ROOT, run } from '../support/checkout';
import { upstreamVariables } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { startModelServer } from '../support/model-server';

/** From a git URL, npm installs every dependency before it builds. */
const INSTALL_TIMEOUT = 400_000;

const repository = temporaryDirectory();

beforeAll(async () => {
  await copyCheckout(repository);
  const git = (...args: string[]) => run('git', args, { cwd: repository, env: NPM_ENV });
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  await git('init', '--quiet');
  await git('add', '--all');
  await git(...author, 'commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message=All');
});

async function packed(): Promise<string> {
  const destination = temporaryDirectory();
  const modules = path.join(repository, 'node_modules');
  symlinkSync(path.join(ROOT, 'node_modules'), modules, 'junction');
  await run('npm', ['pack', '--pack-destination', destination], { cwd: repository, env: NPM_ENV });
  rmSync(modules);
  return path.join(destination, `tracepane-${VERSION}.tgz`);
}

it.for([
  { from: 'npm pack', source: packed },
  { from: 'a git URL', source: () => `git+${pathToFileURL(repository)}` },
])(
  'installed from $from, it captures Claude Code',
  { timeout: INSTALL_TIMEOUT },
  async ({ source }) => {
    const prefix = temporaryDirectory();
    const install = ['install', '--global', '--prefix', prefix, await source()];
    await run('npm', install, { cwd: prefix, env: NPM_ENV });
    const files = readdirSync(path.join(prefix, 'lib/node_modules/tracepane'));
    expect(
      files.filter((name) => !/^(dist|skills|package\.json|[A-Z]+(\.md)?)$/.test(name)),
    ).toEqual([]);

    const model = await startModelServer(() => ({ text: 'Captured.' }));
    const sandbox = createSandbox();
    const dataDir = path.join(sandbox.home, 'history');
    onTestFinished(async () => void (await Promise.all([stopEngine(dataDir), model.close()])));
    const agent = claudeCode({ prompt: 'Say a word.' });
    const env = { ...agent.env, ...upstreamVariables(model.url), TRACEPANE_DATA_DIR: dataDir };
    const tracepane = (...args: string[]) => {
      return sandbox.run({ command: path.join(prefix, 'bin/tracepane'), args, env });
    };

    const ran = await tracepane('run', '--', agent.command, ...agent.args);
    const { result, total_cost_usd: cost } = parseClaudeCodeResult(outputOf(ran));
    expect(result).toBe('Captured.');
    const { sessions }: SessionList = JSON.parse(outputOf(await tracepane('sessions', '--json')));
    expect(sessions).toMatchObject([{ client: 'Claude Code', costUsd: expect.closeTo(cost, 6) }]);

    const [link] = /http:\S+/.exec(ran.stderr)!;
    expect(link).toContain(`/#/session/${sessions[0].id}`);
    for (const file of ['webview.js', 'webview.css', 'dashboard.css', 'codicon.ttf', 'icon.svg']) {
      expect((await fetch(new URL(`/assets/${file}`, link))).status).toBe(200);
    }
  },
);
