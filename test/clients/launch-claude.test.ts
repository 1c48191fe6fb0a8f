import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { claudeCode, CLAUDE_CODE_ENV, outputOf } from '../support/agents';
import { parseClaudeCodeResult, type ClaudeCodeOptions } from '../support/agents';
import { openTerminal, skipClaudeCodeOnboarding } from '../support/agents';
import { Site, viaGateway, viaProvider } from '../support/launch/site';

const site = new Site();

async function ask(options: Partial<ClaudeCodeOptions> = {}): Promise<string> {
  return outputOf(await site.type(claudeCode({ prompt: 'Say hello', ...options })));
}

function gatewaySettings(name: string, env = {}) {
  return { env: { ANTHROPIC_BASE_URL: `${site.gateway.url}/${name}`, ...env } };
}

describe('Claude Code through its shim', () => {
  it('follows a gateway that the shell exports', async () => {
    await ask({ baseUrl: `${site.gateway.url}/shell/` });
    expect(await site.outcome()).toEqual(viaGateway('/shell/v1/messages'));
  });

  it('follows CLAUDE_CONFIG_DIR, and leaves the file as it was', async () => {
    site.write('~/.claude/settings.json', gatewaySettings('unused'));
    const file = site.write('~/office/settings.json', gatewaySettings('office'));
    await ask({ env: { CLAUDE_CONFIG_DIR: join(site.sandbox.home, 'office') } });

    expect(await site.outcome()).toEqual(viaGateway('/office/v1/messages'));
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(gatewaySettings('office'));
  });

  it("follows the main checkout's local settings from a folder of a worktree", async () => {
    const git = 'git init -q && git -c user.name=a -c user.email=a@b commit -qm a --allow-empty';
    const { workspace: cwd, env } = site.sandbox;
    execFileSync('sh', ['-c', `${git} && git worktree add -q ../tree`], { cwd, env });
    mkdirSync(join(cwd, '../tree/sub'));
    site.write('.claude/settings.local.json', gatewaySettings('main'));

    const args = ['-c', 'cd ../tree/sub && claude -p hello'];
    outputOf(await site.type({ command: 'sh', args, env: CLAUDE_CODE_ENV }));
    expect(await site.outcome()).toEqual(viaGateway('/main/v1/messages'));
  });

  it.each(['inline', 'file'])("keeps the rest of the user's %s --settings", async (form) => {
    const token = 'gateway-token-made-up-0123456789';
    const settings = {
      model: 'claude-haiku-4-5',
      ...gatewaySettings('flag', { ANTHROPIC_AUTH_TOKEN: token, HTTPS_PROXY: site.proxy.url }),
    };
    site.write('~/.claude/settings.json', gatewaySettings('user'));
    const value = form === 'file' ? site.write('flag.json', settings) : JSON.stringify(settings);
    await ask({ args: ['--settings', value] });

    expect(await site.outcome()).toEqual(viaGateway('/flag/v1/messages'));
    const { model, headers } = site.gateway.generations[0]!.request;
    expect([model, headers.authorization]).toEqual(['claude-haiku-4-5', `Bearer ${token}`]);
  });

  it('reaches us past a proxy and exceptions that are in a settings file', async () => {
    const env = { https_proxy: site.proxy.url, NO_PROXY: 'anthropic.com' };
    site.write('~/.claude/settings.json', { env });
    await ask();
    expect(await site.outcome()).toEqual(viaProvider('/v1/messages'));
  });

  it('works as before where it cannot be captured, and the window learns why', async () => {
    const env = { NODE_TLS_REJECT_UNAUTHORIZED: '0', NO_PROXY: '127.0.0.1' };
    await ask({ baseUrl: site.gateway.url, env });

    expect(await site.outcome()).toEqual(viaGateway('/v1/messages', false));
    expect((await site.lastLaunch()).uncaptured?.cause).toContain('certificate checks');
  });

  it('is captured at a terminal, behind the gateway of a trusted project', async () => {
    skipClaudeCodeOnboarding(site.sandbox.home, site.sandbox.workspace);
    site.write('.claude/settings.json', gatewaySettings('project'));
    site.gateway.play(() => ({ text: 'Greetings, tester.' }));
    const env = await site.terminal(CLAUDE_CODE_ENV);
    const terminal = await openTerminal(site.sandbox, {
      command: 'claude',
      args: ['Say hello'],
      env,
    });
    await terminal.shows('Greetings, tester.').finally(() => terminal.close());
    expect(await site.outcome()).toEqual(viaGateway('/project/v1/messages'));
  });

  it('leaves its other commands working', async () => {
    site.write('~/.claude/settings.json', gatewaySettings('user'));
    const listed = await site.type({
      command: 'claude',
      args: ['mcp', 'list'],
      env: CLAUDE_CODE_ENV,
    });
    expect(outputOf(listed)).toContain('No MCP servers');
  });
});

describe('Claude Code under tracepane run', () => {
  it('ends with the cost of this run alone, which is what Claude Code counts', async () => {
    const run = async (extra: string[]) => {
      const { args, env } = claudeCode({ prompt: 'Say hello', args: extra });
      return site.tracepane(['run', '--', 'claude', ...args], env);
    };
    const first = await run([]);
    const second = await run(['--continue']);

    const [, dollars] = /^Tracepane: \$([\d.]+) · 1 call · \S+ tokens · \S+\n$/.exec(first.stderr)!;
    expect(Number(dollars)).toBeCloseTo(parseClaudeCodeResult(first.stdout).total_cost_usd, 2);
    expect(second.stderr).toContain(' · 1 call · ');
  });
});
