import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { bashCall, claudeCode, codex, geminiCli, openCode, writeFile } from '../support/agents';
import type { Invocation, Sandbox } from '../support/agents';
import { TwinRuns } from '../support/launch/twin-runs';
import type { ModelReply } from '../support/model-server';

const twins = new TwinRuns();
const prompt = 'Tidy the shed';

/** Node 20 follows no proxy by itself, so this does what its libraries do. */
const NODE_PROBE = `
const [proxy, url] = [process.env.HTTPS_PROXY, process.argv[2]].map((each) => new URL(each));
const headers = { 'proxy-authorization': 'Basic ' + btoa(proxy.username + ':' + proxy.password) };
const tunnel = { method: 'CONNECT', path: url.host + ':443', headers };
require('http').request(proxy.origin, tunnel).end().on('connect', (_, socket) => {
  require('https').get(url, { socket, agent: false }, (response) => response.resume());
});`;

/** Notes its network variables, and has three programs call the agent's own model host. */
const PROBE = `cd "$(dirname "$0")"
# Gemini CLI empties NODE_OPTIONS for its commands by itself.
env | grep -vx NODE_OPTIONS= | grep -iE '^(https?_proxy|no_proxy|bash_env|zdotdir|node_options|.*_ca_.*|.*shell_prefix|tracepane_re.*)=' | LC_ALL=C sort >"$1.env"
url=https://$(cat host)/probe/$1
curl --silent --output /dev/null "$url/curl"
python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' "$url/python" 2>/dev/null
node probe.cjs "$url/node"
`;

/** Outlives the agent, and calls once it is told to. */
const SERVER = `cd "$(dirname "$0")"
for _ in $(seq 1200); do [ -e go ] && break; sleep 0.1; done
curl --silent "https://$(cat host)/probe/server" >answer.tmp && mv answer.tmp answer
`;

interface Client {
  host: string;
  /** The children that get the user's own variables back. The rest are tunnelled blind. */
  restored: string[];
  /** Every way in which it starts programs. */
  children: string[];
  shell(command: string): ModelReply;
  prepare(sandbox: Sandbox, probe: (name: string) => string[]): Invocation;
}

const hookOf = (words: string[]) => [{ hooks: [{ type: 'command', command: words.join(' ') }] }];

function claudeCodeIn(SHELL: string): Client {
  return {
    host: 'api.anthropic.com',
    children: ['shell', 'hook', 'mcp'],
    restored: ['shell', 'hook', 'mcp'],
    shell: (command) => ({ toolCalls: [bashCall(`words=(a b) && ${command}`)] }),
    prepare({ home }, probe) {
      const [command, ...args] = probe('mcp');
      const hooks = { SessionStart: hookOf(probe('hook')) };
      writeFile(join(home, '.claude/settings.json'), { hooks });
      writeFile(join(home, '.claude.json'), { mcpServers: { probe: { command, args } } });
      return claudeCode({ prompt, env: { SHELL } });
    },
  };
}

const CLIENTS: Record<string, Client> = {
  'Claude Code in bash': claudeCodeIn('/bin/bash'),
  'Claude Code in zsh': claudeCodeIn('/bin/zsh'),
  Codex: {
    host: 'api.openai.com',
    children: ['shell', 'hook', 'mcp'],
    restored: ['shell', 'hook'],
    shell(cmd) {
      const input = `text(await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })}))`;
      return { toolCalls: [{ name: 'exec', input }] };
    },
    prepare({ home }, probe) {
      const [command, ...args] = probe('mcp');
      const passed = JSON.stringify(Object.keys(twins.internet.env));
      const server = `command = "${command}"\nargs = ${JSON.stringify(args)}\nenv_vars = ${passed}`;
      writeFile(join(home, '.codex/config.toml'), `[mcp_servers.probe]\n${server}`);
      writeFile(join(home, '.codex/hooks.json'), {
        hooks: { SessionStart: hookOf(probe('hook')) },
      });
      const bypasses = ['approvals-and-sandbox', 'hook-trust'];
      return codex(home, { prompt, args: bypasses.map((each) => `--dangerously-bypass-${each}`) });
    },
  },
  OpenCode: {
    host: 'api.anthropic.com',
    children: ['shell', 'mcp'],
    restored: ['shell'],
    shell: (command) => ({ toolCalls: [{ name: 'bash', input: { command, description: 'Go' } }] }),
    prepare({ workspace }, probe) {
      const mcp = { probe: { type: 'local', command: probe('mcp') } };
      writeFile(join(workspace, 'opencode.json'), { mcp });
      return openCode({ prompt, env: { SHELL: '/bin/zsh' } });
    },
  },
  'Gemini CLI': {
    host: 'generativelanguage.googleapis.com',
    children: ['shell', 'hook', 'mcp'],
    restored: ['shell', 'hook', 'mcp'],
    shell: (command) => ({ toolCalls: [{ name: 'run_shell_command', input: { command } }] }),
    prepare({ home }, probe) {
      const [command, ...args] = probe('mcp');
      const hooks = { SessionStart: hookOf(probe('hook')) };
      // It hides these from a server by itself.
      const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = twins.internet.env;
      const env = { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE };
      const settings = { hooks, mcpServers: { probe: { command, args, env } } };
      return geminiCli(home, { prompt, settings, args: ['--yolo'] });
    },
  },
};

describe.each(Object.entries(CLIENTS))('what %s starts', (_, client) => {
  const { host, children, restored } = client;

  it('reaches a model host as before, also after the engine has stopped', async () => {
    const { sandbox, calls, generations } = await twins.captured({
      pages: { [`${host}/probe/server`]: { isThere: true } },
      script() {
        const steps = [client.shell('sh probe.sh shell; setsid -f sh server.sh >/dev/null 2>&1')];
        return ({ tools, body }) => {
          const isWork = tools.length > 0 && body.generate !== false;
          return (isWork && steps.shift()) || { text: 'Done.' };
        };
      },
      commands(sandbox) {
        const files = { host, 'probe.sh': PROBE, 'probe.cjs': NODE_PROBE, 'server.sh': SERVER };
        const at = (name: string) => join(sandbox.workspace, name);
        for (const [name, text] of Object.entries(files)) writeFile(at(name), text);
        return client.prepare(sandbox, (name) => ['sh', at('probe.sh'), name]);
      },
    });
    const at = (name: string) => join(sandbox.workspace, name);
    const launch = await twins.lastLaunch();
    await twins.engine.stop();
    writeFile(at('go'), '');
    await twins.startEngine();

    await vi.waitFor(() => expect(existsSync(at('answer'))).toBe(true), 20_000);
    expect(readFileSync(at('answer'), 'utf8')).toBe('{"isThere":true}');
    const probes = twins.internet.visits.map(({ url }) => url);
    for (const child of children) {
      for (const program of ['curl', 'python', 'node']) {
        expect(probes).toContain(`/probe/${child}/${program}`);
      }
    }
    const { HTTPS_PROXY, NODE_EXTRA_CA_CERTS } = twins.internet.env;
    for (const child of restored) {
      expect(readFileSync(at(`${child}.env`), 'utf8'), child).toBe(
        `HTTPS_PROXY=${HTTPS_PROXY}\nNODE_EXTRA_CA_CERTS=${NODE_EXTRA_CA_CERTS}\nNO_PROXY=127.0.0.1\n`,
      );
    }
    expect([calls.length, launch.uncaptured]).toEqual([generations.length, null]);
  });
});

it("leaves the variables that Claude Code's MCP server is given as they are", async () => {
  const env = { 'API-KEY': 'x', 'spring.profile': 'dev', HTTPS_PROXY: '' };
  const note = "fs.writeFileSync('given.json', JSON.stringify(process.env))";
  const { sandbox } = await twins.captured({
    commands({ home }) {
      const server = { command: 'node', args: ['-e', note], env };
      writeFile(join(home, '.claude.json'), { mcpServers: { server } });
      writeFile(join(home, '.bashrc'), 'export HTTPS_PROXY=http://from-rc.test');
      return claudeCode({ prompt });
    },
  });
  const given = readFileSync(join(sandbox.workspace, 'given.json'), 'utf8');
  expect(JSON.parse(given)).toMatchObject(env);
});
