import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findEngine, stopEngine, type Launch } from '../../src/attach';
import { writePanelWrapper, writeShims } from '../../src/launch';
import { OFFLINE, outputOf, type Environment } from '../support/agents';
import { until, upstreamVariables } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { Site, WINDOW_ID, type StandInReport } from '../support/launch/site';

const site = new Site();
const GATEWAY = 'http://127.0.0.1:9/corp';
const AWKWARD = ['', 'two words', `it's "$HOME" \`id\` *`, 'line\nbreak', '北😀', '--', '-c'];

async function report(env: Environment, args: string[] = [], command = 'claude') {
  return JSON.parse(outputOf(await site.sandbox.run({ command, args, env }))) as StandInReport;
}

function start(env: Environment) {
  const child = spawn('claude', {
    env: { ...env, STAND_IN_WAITS: '1' },
    cwd: site.sandbox.workspace,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const started = once(child.stdout, 'data').then(([line]) => JSON.parse(line) as StandInReport);
  return { child, started };
}

/** A terminal whose shims belong to a data directory of its own, where no engine runs yet. */
async function terminalWithoutEngine(own: Environment = {}) {
  const dataDir = join(temporaryDirectory(), "Tracepane's data");
  onTestFinished(async () => void (await stopEngine(dataDir)));
  const target = { ...site.shimTarget, dataDir };
  return { dataDir, env: await site.terminal({ ...upstreamVariables(), ...own }, 'all', target) };
}

describe('a shim', () => {
  it('becomes the agent, which is registered with its window and its shell', async () => {
    site.replaceAgent('claude');
    const { child, started } = start(await site.terminal());
    const { pid, env } = await started;
    const launch = await site.lastLaunch();

    expect(pid).toBe(child.pid);
    expect(launch).toMatchObject({ pid, windowId: WINDOW_ID, command: 'claude', ended: false });
    expect(launch.ancestorPids.slice(0, 2)).toEqual([process.pid, process.ppid]);
    const { captureKey, port } = site.engine;
    expect(env.HTTPS_PROXY).toBe(`http://${launch.id}:${captureKey}@127.0.0.1:${port}`);
    expect([env.ANTHROPIC_BASE_URL, env.ELECTRON_RUN_AS_NODE]).toEqual([undefined, undefined]);

    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
  });

  it('gives two agents at once an origin each', async () => {
    site.replaceAgent('claude');
    const env = await site.terminal();
    const agents = await Promise.all([start(env).started, start(env).started]);
    const launches = await site.client.launches();

    for (const agent of agents) {
      const { id } = launches.find(({ pid }) => pid === agent.pid)!;
      expect(agent.env.HTTPS_PROXY).toContain(`//${id}:`);
    }
  });

  it('passes on arguments, input and the exit code', async () => {
    site.replaceAgent(
      'codex',
      '#!/bin/sh\nwhile [ "$1" = -c ]; do shift 2; done; printf "<%s>" "$@" | od -An -tx1; cat; exit 7',
    );
    const script = `echo typed | codex "$@" "$(printf '\\377')"`;
    const args = ['-c', script, 'sh', ...AWKWARD];
    const { stdout, exitCode } = await site.type({ command: 'sh', args, env: {} });

    const expected = Buffer.from(AWKWARD.map((arg) => `<${arg}>`).join('')).toString('hex');
    expect(stdout.replace(/\s/g, '')).toBe(`${expected}3cff3etyped`);
    expect(exitCode).toBe(7);
  });

  it('runs an agent that it cannot capture untouched, and tells the window why', async () => {
    site.replaceAgent('claude');
    const launches: Launch[] = [];
    const events = await site.client.events((event) => {
      if (event.type === 'launch') launches.push(event.launch);
    }, WINDOW_ID);
    onTestFinished(() => events.close());

    const own = { CLAUDE_CODE_CLIENT_CERT: 'me.pem', ANTHROPIC_BASE_URL: GATEWAY };
    const { args, env, pid } = await report(await site.terminal(own), AWKWARD);

    expect(args).toEqual(AWKWARD);
    expect(env).toMatchObject(own);
    expect(env).toMatchObject(OFFLINE);
    const launch = await until('the window hears', () => launches.find((each) => each.pid === pid));
    expect(launch.uncaptured?.cause).toContain('client certificate');
  });

  it('runs a command that calls no model untouched, even where an agent starts it', async () => {
    site.replaceAgent('claude');
    const terminal = await site.terminal();
    const agent = await report(terminal);
    const { args, env } = await report(agent.env, ['mcp', 'list']);

    expect(args).toEqual(['mcp', 'list']);
    expect(env).toMatchObject(OFFLINE);
    expect(Object.keys(env).join()).not.toMatch(/CERTS|BASH_ENV|SHELL_PREFIX/);
  });

  it('hands on the variables that a shell would drop or change', async () => {
    site.replaceAgent('claude');
    const SHELLOPTS = 'braceexpand:errexit:hashall:interactive-comments:nounset:pipefail';
    const own = {
      'BASH_FUNC_module%%': '() {  echo loaded\n}',
      'spring.profile': 'dev',
      SHELLOPTS,
    };
    const { env } = await report(await site.terminal(own));
    expect(env).toMatchObject(own);
    expect(env.HTTPS_PROXY).toContain(site.engine.captureKey);
  });

  it("stays captured behind a wrapper in bash, and runs the user's BASH_ENV", async () => {
    const script = '#!/bin/bash\necho "$MINE $HTTPS_PROXY"; bash -c \'echo "$MINE $HTTPS_PROXY"\'';
    site.replaceAgent('claude', script);
    const BASH_ENV = site.write('~/startup.sh', 'MINE=read');
    const env = await site.terminal({ BASH_ENV });
    const lines = outputOf(await site.sandbox.run({ command: 'claude', args: [], env })).split(
      '\n',
    );

    expect(lines[0]).toMatch(new RegExp(`^read http://.*${site.engine.captureKey}`));
    expect(lines[1]).toBe(`read ${OFFLINE.HTTPS_PROXY}`);
  });

  it("does not loop with a user's wrapper that looks the agent up again", async () => {
    site.replaceAgent('claude');
    const script = '#!/bin/sh\nPATH=$(echo "$PATH" | sed "s#$HOME/bin:##") exec claude "$@"';
    const wrapper = site.write('~/bin/claude', script);
    chmodSync(wrapper, 0o755);
    const PATH = `${join(wrapper, '..')}:${site.sandbox.env.PATH}`;
    expect((await report(await site.terminal({ PATH }), ['hello'])).args).toEqual(['hello']);
  });

  it('exits as a shell would once the agent is uninstalled, and is then removed', async () => {
    const env = await site.terminal({ PATH: site.sandbox.bin });
    rmSync(join(site.sandbox.bin, 'gemini'));
    expect((await site.sandbox.run({ command: 'gemini', args: [], env })).exitCode).toBe(127);

    const directory = await writeShims(site.shimTarget, env);
    const left = ['.tracepane-shims', 'claude', 'codex', 'opencode', 'tracepane'];
    expect(readdirSync(directory)).toEqual(left);
  });

  it('gives base URLs to a command that is named for one, in those terminals alone', async () => {
    for (const command of ['aider', 'team-agent']) site.replaceAgent(command);
    const TRACEPANE_CONFIG = site.write('config.yaml', 'shimCommands: [aider, ../up]\ntypo: 1');
    const named = await site.terminal({ TRACEPANE_CONFIG, TRACEPANE_SHIM_COMMANDS: 'team-agent' });
    const plain = await site.terminal();

    for (const command of ['aider', 'team-agent']) {
      const { env } = await report(named, [], command);
      const launch = await site.lastLaunch();
      expect(launch.command).toBe(command);
      expect(env.OPENAI_BASE_URL).toBe(`${site.engine.baseUrl('openai', launch.id)}/`);
    }
    expect((await report(plain, [], 'aider')).env.OPENAI_BASE_URL).toBeUndefined();
  });

  it('is there for tracepane itself, which hands on nothing of the editor', async () => {
    site.replaceAgent('tool');
    const terminal = await site.terminal({ TRACEPANE_DATA_DIR: site.engine.dataDir });
    const { args, env } = await report(terminal, ['run', 'tool', ...AWKWARD], 'tracepane');
    expect([args, env.ELECTRON_RUN_AS_NODE]).toEqual([AWKWARD, undefined]);
  });
});

describe('a shim without an engine', () => {
  it('starts one, and starts it again on its port after a kill', async () => {
    site.replaceAgent('claude');
    const { dataDir, env } = await terminalWithoutEngine();
    const first = await report(env);
    const { file } = (await findEngine(dataDir))!;
    process.kill(file.pid, 'SIGKILL');
    await until('the engine is dead', async () => (await findEngine(dataDir)) === null);
    const second = await report(env);

    for (const agent of [first, second]) {
      expect(agent.env.HTTPS_PROXY).toContain(`:${file.captureKey}@127.0.0.1:${file.port}`);
      expect(agent.env.ANTHROPIC_BASE_URL).toBeUndefined();
    }
    expect((await findEngine(dataDir))?.file.pid).toBeGreaterThan(0);
  });

  it('says even to a log that an agent is uncaptured, where it passes a gateway by', async () => {
    site.replaceAgent('claude');
    const stderrWith = async (own: Environment) => {
      const { env } = await terminalWithoutEngine({ ...own, HTTPS_PROXY: 'socks5://127.0.0.1:9' });
      return (await site.sandbox.run({ command: 'claude', args: [], env })).stderr;
    };
    const noGateway = Object.fromEntries(
      Object.keys(upstreamVariables()).map((name) => [name, '']),
    );
    expect(await stderrWith({})).toMatch(/^Tracepane: Claude Code is not captured.*\n$/);
    expect(await stderrWith(noGateway)).toBe('');
  });

  it('leaves one that the user stopped, and takes the dead address away', async () => {
    site.replaceAgent('claude');
    const { dataDir, env } = await terminalWithoutEngine();
    await report(env);
    await stopEngine(dataDir);

    expect((await report(env)).env.ANTHROPIC_BASE_URL).toBeUndefined();
    expect(await findEngine(dataDir)).toBeNull();
  });

  it('runs the agent untouched when none can start', async () => {
    site.replaceAgent('claude');
    const TRACEPANE_CONFIG = site.write('config.yaml', 'port: many');
    const { env } = await terminalWithoutEngine({ TRACEPANE_CONFIG, ANTHROPIC_BASE_URL: GATEWAY });
    expect((await report(env)).env.ANTHROPIC_BASE_URL).toBe(GATEWAY);
  });

  it.each([
    ['is uninstalled', () => ({ scriptPath: '/gone/shim.js' })],
    ['has lost its editor', () => ({ nodePath: '/gone/code' })],
    ['is damaged', () => ({ scriptPath: site.write('broken.js', 'console.log("exit 9"); oops') })],
  ])('runs the agent untouched when Tracepane %s', async (_, fault) => {
    site.replaceAgent('claude');
    const target = { ...site.shimTarget, ...fault() };
    const terminal = await site.terminal({ OPENAI_BASE_URL: GATEWAY }, 'all', target);
    const ANTHROPIC_BASE_URL = terminal.ANTHROPIC_BASE_URL!.repeat(2);
    const { args, env } = await report({ ...terminal, ANTHROPIC_BASE_URL }, AWKWARD);

    expect(args).toEqual(AWKWARD);
    expect(env).toMatchObject({ OPENAI_BASE_URL: GATEWAY, PATH: site.sandbox.env.PATH });
    expect([env.ANTHROPIC_BASE_URL, env.ENABLE_TOOL_SEARCH]).toEqual([undefined, undefined]);
  });
});

describe("the wrapper for Claude Code's panel", () => {
  it('captures only while a window of that workspace is attached', async () => {
    const bundled = site.replaceAgent('claude');
    const wrapper = await writePanelWrapper(site.shimTarget);
    const events = await site.client.events(() => {}, WINDOW_ID);
    const attached = await report({}, [bundled, ...AWKWARD], wrapper);
    events.close();
    await until('the window is gone', async () => !(await site.client.windows())[0]!.alive);
    const detached = await report({}, [bundled, ...AWKWARD], wrapper);

    expect(attached.env.HTTPS_PROXY).toContain(site.engine.captureKey);
    expect(detached.env).toMatchObject(OFFLINE);
    expect([attached.args, detached.args]).toEqual([AWKWARD, AWKWARD]);
  });
});
