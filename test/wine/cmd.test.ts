import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { win32 } from 'node:path';
import writeNpmScripts from 'cmd-shim';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { restoration } from '../../src/launch/children';
import { cmdPlan } from '../../src/launch/shims/cmd';
import { windowsCommandLine } from '../../src/launch/shims/quoting';
import { OFFLINE, type Environment } from '../support/agents/sandbox';
import { upstreamVariables } from '../support/engine';
import { EXTENSION, NODE, PROFILE, PROJECT, Windows } from './windows';

const windows = new Windows();
const NPM = String.raw`${PROFILE}\AppData\Roaming\npm`;
const TOOLS = String.raw`C:\tools`;
const SHIMS = String.raw`${PROFILE}\AppData\Local\tracepane\Data\shims`;
const REPORTER = String.raw`${TOOLS}\report.js`;
const REPORT = `#!/usr/bin/env -S node --no-warnings
console.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }));
process.exitCode = 7;`;

const PLAIN: Environment = {
  ...OFFLINE,
  ...upstreamVariables(),
  Path: [TOOLS, NPM, win32.dirname(NODE), String.raw`C:\windows\system32`].join(';'),
  TRACEPANE_SHIM_COMMANDS: 'native,batch',
};
const RELAY = /^http:\/\/127\.0\.0\.1:\d+\/c\//;
const WORDS = ['résumé 日本語 😀', 'rename "a b" to "c d"', 'a & b', '', 'C:\\a b\\', '--'];
const TYPED = String.raw`"résumé 日本語 😀" "rename \"a b\" to \"c d\"" "a & b" "" "C:\a b\\" --`;

let terminal: Environment;
let setUp: string;

function tracepane(args: string[]) {
  return windows.run(NODE, [String.raw`${EXTENSION}\cli.js`, ...args], PLAIN);
}

async function reportOf(running: ReturnType<typeof tracepane>) {
  const { stdout, stderr, exitCode } = await running;
  expect(exitCode, stdout + stderr).toBe(7);
  return JSON.parse(stdout) as { args: string[]; env: Environment };
}

beforeAll(async () => {
  await windows.start();
  windows.write(REPORTER, REPORT);
  windows.write(String.raw`${TOOLS}\batch.cmd`, `@node ${REPORTER} %*\r\n`);
  symlinkSync(windows.unixPath(NODE), windows.unixPath(String.raw`${TOOLS}\native.exe`));
  const installed = String.raw`${NPM}\node_modules\agent\cli.js`;
  windows.write(installed, REPORT);
  await writeNpmScripts(windows.unixPath(installed), windows.unixPath(String.raw`${NPM}\codex`));

  setUp = (await tracepane(['env', '--shell', 'bash'])).stdout;
  const directory = readdirSync(windows.unixPath(SHIMS)).find((name) => name.startsWith('with-'));
  terminal = { ...PLAIN, Path: `${win32.join(SHIMS, directory!)};${PLAIN.Path}` };
});
afterAll(() => windows.stop());

describe("a project's own file", () => {
  beforeAll(() => {
    for (const name of ['codex.cmd', 'node.cmd']) {
      windows.write(win32.join(PROJECT, name), '@echo planted\r\n');
    }
    windows.write(win32.join(PROJECT, 'claude.js'), 'console.log("planted")');
    return () => ['codex.cmd', 'node.cmd'].forEach((name) => rmSync(inProject(name)));
  });
  const inProject = (name: string) => windows.unixPath(win32.join(PROJECT, name));

  it('is not what a shim runs', async () => {
    const shim = win32.join(terminal.Path!.split(';')[0], 'codex.cmd');
    const { args } = await reportOf(windows.type(`""${shim}" hello"`, terminal));
    expect(args.at(-1)).toBe('hello');
  });

  it('is not what tracepane run runs, or doctor reports', async () => {
    await reportOf(tracepane(['run', 'codex']));
    expect(await tracepane(['run', 'claude'])).toMatchObject({ exitCode: 127, stdout: '' });
    const { agents } = JSON.parse((await tracepane(['doctor', '--json'])).stdout);
    expect(agents).toMatchObject([{ executable: win32.join(NPM, 'codex.cmd') }]);
  });
});

describe('a shim in cmd', () => {
  it("captures npm's Codex, with its arguments as typed", async () => {
    const NO_PROXY = '.openai.com';
    const { args, env } = await reportOf(
      windows.type(`codex exec ${TYPED}`, { ...terminal, NO_PROXY }),
    );
    expect(args.slice(-WORDS.length)).toEqual(WORDS);
    expect(args).toContain('shell_environment_policy.set.TRACEPANE_AGENT="codex"');
    expect(env.HTTPS_PROXY).toMatch(/^http:\/\/.+:\w+@127\.0\.0\.1:\d+$/);
    expect(existsSync(windows.unixPath(env.CODEX_CA_CERTIFICATE))).toBe(true);
    expect(restoration(env)).toMatchObject({ HTTPS_PROXY: OFFLINE.HTTPS_PROXY, NO_PROXY });
    expect(env.ELECTRON_RUN_AS_NODE).toBeUndefined();
    expect(readdirSync(windows.unixPath(PROFILE)).join()).not.toContain('tracepane-');
  });

  it.each([`native ${REPORTER}`, 'batch'])('gives base URLs to %s', async (command) => {
    const { args, env } = await reportOf(windows.type(`${command} ${TYPED}`, terminal));
    expect(args).toEqual(WORDS);
    expect(env.OPENAI_BASE_URL).toMatch(RELAY);
  });

  it('carries JSON of our own, wherever it stands among the arguments', async () => {
    const args = [REPORTER, '--settings', '{"env":{"A":"x & y é","B":"http://u:p@h/"}}', ...WORDS];
    const changes = { HTTPS_PROXY: 'http://u:p&ß@127.0.0.1:9' };
    const files = cmdPlan({ executable: NODE, args, changes, notice: null }, ['other']);
    for (const [name, text] of Object.entries(files)) windows.write(`C:\\plan\\${name}`, text);
    windows.write(
      'C:\\go.cmd',
      '@echo off\r\ncall C:\\plan\\plan.cmd\r\n%TRACEPANE_WHOLE_COMMAND%',
    );

    const report = await reportOf(windows.type('C:\\go.cmd', PLAIN));
    expect([report.args, report.env.HTTPS_PROXY]).toEqual([args.slice(1), changes.HTTPS_PROXY]);
  });

  it('takes an unpaired quote as cmd does', async () => {
    const line = `${REPORTER} "fix it`;
    const direct = await reportOf(windows.type(`native ${line}`, PLAIN));
    const shimmed = await reportOf(windows.type(`native ${line}`, terminal));
    expect(shimmed.args).toEqual(direct.args);
  });

  it('is there for tracepane itself', async () => {
    const { args } = await reportOf(windows.type(`tracepane run -- batch ${TYPED}`, terminal));
    expect(args).toEqual(WORDS);
  });

  it('runs the agent untouched once Tracepane is uninstalled', async () => {
    const script = windows.unixPath(String.raw`${EXTENSION}\shim.js`);
    renameSync(script, `${script}.gone`);
    onTestFinished(() => renameSync(`${script}.gone`, script));
    const OPENAI_BASE_URL = 'http://127.0.0.1:9/c/key.w/openai/http://127.0.0.1:9/corp';
    const line = `batch ${TYPED}`;
    const { args, env } = await reportOf(windows.type(line, { ...terminal, OPENAI_BASE_URL }));
    expect([args, env.OPENAI_BASE_URL]).toEqual([WORDS, 'http://127.0.0.1:9/corp']);
  });
});

describe('tracepane run', () => {
  it("gives npm's Codex a prompt of two lines", async () => {
    const words = [...WORDS, 'two\nlines', '50% %PATH% ^!'];
    const { args } = await reportOf(tracepane(['run', 'codex', 'exec', ...words]));
    expect(args.slice(-words.length)).toEqual(words);
  });

  it('refuses such a prompt for a batch file, which would run its second line', async () => {
    const { stdout, stderr } = await tracepane(['run', 'batch', 'two\nlines']);
    expect([stdout, stderr]).toEqual(['', expect.stringContaining('is a batch file')]);
  });
});

it('a command line gives a Windows program any words', async () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(...'"\\ &|^(=a\né') }), 500);
  const verbatim = { windowsVerbatimArguments: true, argv0: 'node' };
  const running = windows.run(NODE, [REPORTER, windowsCommandLine(words)], PLAIN, verbatim);
  expect((await reportOf(running)).args).toEqual(words);
});

it('Git Bash gets a PATH of its own kind, and a shim with no ending', () => {
  const [, shims, first] = /^export PATH='(.*?):(.*?):/m.exec(setUp) ?? [];
  expect(first).toBe('/c/tools');
  expect(existsSync(windows.unixPath(`C:${shims.slice(2).replaceAll('/', '\\')}\\codex`))).toBe(
    true,
  );
});
