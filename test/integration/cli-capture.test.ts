import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { stopEngine } from '../../src/attach';
import { panelWrapperOf } from '../../src/launch';
import type { CaptureReport } from '../../src/launch/report';
import { outputOf, type Environment } from '../support/agents';
import { CLI, upstreamVariables } from '../support/engine';
import { Site, type StandInReport } from '../support/launch/site';

const site = new Site();

const CALLS_A_MODEL = `#!${process.execPath}
fetch(process.env.ANTHROPIC_BASE_URL + 'v1/messages', {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: '{"model":"claude-sonnet-4-6","max_tokens":9,"messages":[{"role":"user","content":"Hi"}]}',
}).then((response) => response.text());
`;

describe('tracepane run', () => {
  it("starts an engine, and gives the command's output, flags and exit code", async () => {
    site.replaceAgent('tool');
    const dataDir = join(site.sandbox.home, 'data');
    onTestFinished(async () => void (await stopEngine(dataDir)));
    const args = ['run', '--data-dir', dataDir, 'tool', 'x', '--help', '--', '--data-dir'];
    const result = await site.tracepane(args, { ...upstreamVariables(), STAND_IN_EXIT: '3' });

    expect(JSON.parse(result.stdout).args).toEqual(['x', '--help', '--', '--data-dir']);
    expect(result).toMatchObject({
      exitCode: 3,
      stderr: 'Tracepane: no model call was recorded.\n',
    });
  });

  it('counts the agents that a script starts', async () => {
    site.replaceAgent('aider', CALLS_A_MODEL);
    const script = ['run', '--', 'sh', '-c', 'aider; aider; true'];
    const { stderr } = await site.tracepane(script, { TRACEPANE_SHIM_COMMANDS: 'aider' });
    expect((await site.lastLaunch()).command).toBe('aider');
    expect(stderr).toMatch(
      /^Tracepane: \$[\d.]+ · 2 calls · \S+ tokens · http:\S+#\/session\/\w+\n$/,
    );
  });

  it('counts the agents that an agent starts', async () => {
    site.replaceAgent('aider', CALLS_A_MODEL);
    site.replaceAgent('claude', `#!/usr/bin/env node\nrequire('child_process').execSync('aider')`);
    const env = { TRACEPANE_SHIM_COMMANDS: 'aider' };
    expect((await site.tracepane(['run', 'claude'], env)).stderr).toContain('· 1 call ·');
  });

  it("runs a user's wrapper once, though it looks the agent up by name", async () => {
    site.replaceAgent('codex');
    const script = '#!/bin/bash\nexec "$(type -ap codex | sed -n 2p)" "$@" --mine';
    const wrapper = site.write('~/mine/codex', script);
    chmodSync(wrapper, 0o700);
    const PATH = `${dirname(wrapper)}:${site.sandbox.env.PATH}`;
    const result = await site.tracepane(['run', 'codex', 'exec'], { PATH });
    expect(JSON.parse(outputOf(result)).args.slice(-2)).toEqual(['exec', '--mine']);
  });

  it.each(['/bin/bash', '/bin/zsh'])('captures an agent that npx starts by %s', async (shell) => {
    const agent = site.write('node_modules/.bin/codex', '#!/bin/sh\necho "$HTTPS_PROXY"');
    chmodSync(agent, 0o700);
    const env = { npm_config_script_shell: shell, npm_config_offline: 'true' };
    const result = await site.tracepane(['run', 'npx', 'codex', 'exec'], env);
    expect(outputOf(result)).toContain(site.engine.captureKey);
  });

  it('knows an agent behind npx', async () => {
    site.replaceAgent('npx');
    const result = await site.tracepane(['run', 'npx', '-y', '@openai/codex@latest', 'exec']);
    const { args, env } = JSON.parse(result.stdout) as StandInReport;
    expect([...args.slice(0, 3), args.at(-1)]).toEqual([
      '-y',
      '@openai/codex@latest',
      '-c',
      'exec',
    ]);
    expect(env.HTTPS_PROXY).toContain(site.engine.captureKey);
  });

  it.each(['SIGTERM', 'SIGINT'] as const)('passes %s on, and ends by it', async (signal) => {
    site.replaceAgent('tool');
    const env = {
      ...site.sandbox.env,
      TRACEPANE_DATA_DIR: site.engine.dataDir,
      STAND_IN_WAITS: '1',
    };
    const child = spawn(process.execPath, [CLI, 'run', 'tool'], {
      env,
      cwd: site.sandbox.workspace,
    });
    const { pid } = JSON.parse((await once(child.stdout, 'data'))[0]) as StandInReport;
    child.kill(signal);

    expect(await once(child, 'exit')).toEqual([null, signal]);
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  it('says why a command is not captured, and runs it', async () => {
    site.replaceAgent('claude');
    const HTTPS_PROXY = 'socks5://127.0.0.1:9';
    const result = await site.tracepane(['run', 'claude'], { HTTPS_PROXY });
    expect(result.stderr).toMatch(/^Tracepane: Claude Code is not captured\. .*SOCKS.*\n$/);
    expect(JSON.parse(outputOf(result)).env.HTTPS_PROXY).toBe(HTTPS_PROXY);
  });

  it('names a command that does not exist', async () => {
    const result = await site.tracepane(['run', 'no-such-tool']);
    expect(result).toMatchObject({
      exitCode: 127,
      stderr: expect.stringContaining('no-such-tool'),
    });
  });
});

describe('tracepane env', () => {
  function inShell(script: string, env: Environment = {}) {
    const define = `tracepane() { '${process.execPath}' '${CLI}' "$@"; }`;
    const args = ['-c', `${define}\n${script}`];
    const TRACEPANE_DATA_DIR = site.engine.dataDir;
    return site.sandbox.run({ command: 'bash', args, env: { TRACEPANE_DATA_DIR, ...env } });
  }

  it('captures a shell once, however often it is run', async () => {
    site.replaceAgent('tool', CALLS_A_MODEL);
    const setUp = 'eval "$(tracepane env --capture all)"';
    const script = `${setUp}; ${setUp}; tool; echo "$PATH"`;
    const result = await inShell(script, { ANTHROPIC_BASE_URL: `${site.gateway.url}/corp/` });

    expect(outputOf(result)).toBe(`${site.engine.dataDir}/shims:${site.sandbox.env.PATH}\n`);
    expect(await site.outcome()).toMatchObject({ gateway: ['/corp/v1/messages'], recorded: true });
  });

  it('gives no base URL by default, and takes back one that it gave', async () => {
    const script = 'eval "$(tracepane env --capture all)"; eval "$(tracepane env)"; env';
    expect(outputOf(await inShell(script))).not.toContain('BASE_URL');
  });

  it("withholds Anthropic's base URL from a key helper, and says so", async () => {
    const file = site.write('~/.claude/settings.json', { apiKeyHelper: 'echo made-up' });
    const { stdout, stderr } = await site.tracepane(['env', '--capture', 'all']);
    expect(stdout.match(/\w+_BASE_URL/g)).toEqual(['OPENAI_BASE_URL']);
    expect(stderr).toContain(`${file} names a key helper`);
  });

  it('gives the shell back as it was', async () => {
    const both = 'eval "$(tracepane env --capture all)"; eval "$(tracepane env --capture off)"';
    const OPENAI_BASE_URL = `http://127.0.0.1:9/it's $(id) "odd"`;
    const result = await inShell(`env | sort; echo; ${both}; env | sort`, {
      OPENAI_BASE_URL,
      HTTPS_PROXY: '',
    });
    const [before, after] = outputOf(result).split('\n\n');
    expect(after).toBe(`${before}\n`);
  });

  it('explains on stderr a variable that it leaves alone', async () => {
    site.write('.env.local', 'ANTHROPIC_BASE_URL=http://127.0.0.1:9');
    const { stdout, stderr } = await site.tracepane(['env', '--capture', 'all'], {
      SHELL: '/usr/bin/fish',
    });
    expect(stdout).toMatch(/^set -gx PATH /m);
    expect(stdout).not.toContain('ANTHROPIC_BASE_URL');
    expect(stderr).toContain('.env.local sets ANTHROPIC_BASE_URL');
  });
});

describe('tracepane doctor', () => {
  async function doctor(env?: Environment): Promise<CaptureReport> {
    return JSON.parse((await site.tracepane(['doctor', '--json'], env)).stdout);
  }

  function verdicts({ agents, panels }: CaptureReport) {
    return Object.fromEntries([...agents, ...panels].map((each) => [each.name, each.captured]));
  }

  function snapshot(directory: string) {
    return readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((name) => [
      name,
      statSync(join(directory, name)).mtimeMs,
    ]);
  }

  it("gives each agent's and panel's verdict in a captured terminal", async () => {
    const wrapper = { 'claudeCode.claudeProcessWrapper': panelWrapperOf(site.engine.dataDir) };
    site.write('~/.local/share/code-server/User/settings.json', wrapper);
    site.write('~/.vscode/extensions/anthropic.claude-code-2.1.0-linux-x64/package.json', {});
    site.write('~/.vscode/extensions/openai.chatgpt-1.2.3/package.json', {});
    const report = await doctor(await site.terminal({ OPENAI_API_KEY: 'made-up' }));

    expect(report.engine).toMatchObject({ state: 'running', port: site.engine.port });
    expect(report.format).toEqual({ stored: 1, supported: 1 });
    expect(verdicts(report)).toEqual({
      'Claude Code': true,
      Codex: true,
      OpenCode: true,
      'Gemini CLI': true,
      'Claude Code panel': true,
      'Codex panel': false,
    });
  });

  it('sees a shim that a later change of PATH has hidden', async () => {
    const terminal = await site.terminal();
    const report = await doctor({ ...terminal, PATH: `${site.sandbox.bin}:${terminal.PATH}` });
    expect(verdicts(report)).toMatchObject({ 'Claude Code': false, Codex: false });
    expect(report.agents[1]!.why).toContain('does not come first');
  });

  it('calls no provider, runs no agent, changes no file and shows no secret', async () => {
    const secret = 'path-secret-0123456789';
    const file = site.write('~/.claude/settings.json', {
      env: { ANTHROPIC_BASE_URL: `${site.gateway.url}/${secret}`, ANTHROPIC_AUTH_TOKEN: secret },
    });
    const env = await site.terminal({ HTTPS_PROXY: site.proxy.url });
    const launches = (await site.client.launches()).length;
    const watched = [site.sandbox.home, site.sandbox.workspace, join(site.engine.dataDir, 'shims')];
    const before = watched.map(snapshot);
    const text = outputOf(await site.tracepane(['doctor'], env));
    const output = text + JSON.stringify(await doctor(env));
    const withoutEngine = await doctor({ TRACEPANE_DATA_DIR: join(site.sandbox.home, 'data') });

    expect(text).toContain(`Calls go to ${site.gateway.url}, from ${file}.`);
    expect(output).not.toContain(secret);
    expect(output).not.toContain(site.engine.captureKey);
    expect(withoutEngine.engine).toEqual({ state: 'idle', port: null, pid: null, version: null });
    expect(watched.map(snapshot)).toEqual(before);
    expect(await site.client.launches()).toHaveLength(launches);
    expect([site.provider.exchanges, site.gateway.exchanges, site.proxy.asked]).toEqual([
      [],
      [],
      [],
    ]);
  });

  it('fails on a bad configuration and on newer data, naming each', async () => {
    const TRACEPANE_CONFIG = site.write('config.yaml', 'prot: 1');
    const TRACEPANE_DATA_DIR = join(site.write('data/format-version', '99'), '..');
    const result = await site.tracepane(['doctor'], { TRACEPANE_CONFIG, TRACEPANE_DATA_DIR });

    expect(result.exitCode).toBe(1);
    expect(result.stdout).toMatch(/Problems\n.*config\.yaml.*unknown key\n.*newer Tracepane/);
  });
});
