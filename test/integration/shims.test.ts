import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findEngine, stopEngine, type Launch } from '../../src/attach';
import { writePanelWrapper, writeShims } from '../../src/launch';
import { outputOf, type Environment } from '../support/agents';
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
    expect(env.ANTHROPIC_BASE_URL).toBe(`${site.engine.baseUrl('anthropic', launch.id)}/`);
    expect(env.ELECTRON_RUN_AS_NODE).toBeUndefined();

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
      expect(agent.env.ANTHROPIC_BASE_URL).toContain(`.${id}/`);
    }
  });

  it('passes on arguments, input and the exit code', async () => {
    site.replaceAgent('codex', '#!/bin/sh\nshift 2; printf "<%s>" "$@" | od -An -tx1; cat; exit 7');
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

    const own = { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BASE_URL: GATEWAY };
    const { args, env, pid } = await report(await site.terminal(own), AWKWARD);

    expect(args).toEqual(AWKWARD);
    expect(env).toMatchObject(own);
    expect(env.CLAUDE_CODE_GATEWAY_HINT_HEADERS).toBeUndefined();
    const launch = await until('the window hears', () => launches.find((each) => each.pid === pid));
    expect(launch.uncaptured?.cause).toContain('Bedrock');
  });

  it.each([['mcp', 'list'], ['remote-control'], ['--remote-control']])(
    'gives "claude %s" no base URL',
    async (...words) => {
      site.replaceAgent('claude');
      const { args, env } = await report(await site.terminal(), words);
      expect([args, env.ANTHROPIC_BASE_URL]).toEqual([words, undefined]);
    },
  );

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
      expect(agent.env.ANTHROPIC_BASE_URL).toContain(`:${file.port}/c/${file.captureKey}.`);
    }
    expect((await findEngine(dataDir))?.file.pid).toBeGreaterThan(0);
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

    expect(attached.env.ANTHROPIC_BASE_URL).toContain(site.engine.captureKey);
    expect(detached.env.ANTHROPIC_BASE_URL).toBeUndefined();
    expect([attached.args, detached.args]).toEqual([AWKWARD, AWKWARD]);
  });
});
