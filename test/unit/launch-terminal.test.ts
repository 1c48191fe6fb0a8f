import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  applyVariables,
  baseUrlHazards,
  findDotenvConflicts,
  terminalSetup,
} from '../../src/launch';
import type { CaptureMode, Environment } from '../../src/launch';
import { writeFile } from '../support/agents';
import { temporaryDirectory } from '../support/environment';
import { RELAY } from '../support/launch/decision';

function project(files: Record<string, string>): string {
  const root = temporaryDirectory();
  for (const [name, text] of Object.entries(files)) writeFile(join(root, name), text);
  return root;
}

function terminal(env: Environment, mode: CaptureMode = 'agents', folders: string[] = []) {
  const dotenv = findDotenvConflicts(folders);
  const options = { mode, env, dotenv, relayUrl: RELAY, windowId: 'w', shimDirectory: '/shims' };
  const { variables, leftAlone } = terminalSetup(options);
  return { values: applyVariables(variables, env), leftAlone };
}

describe('what a terminal gets', () => {
  it('is the shims by default, with no base URL and no change to its proxy', () => {
    expect(terminal({ PATH: '/bin', HTTPS_PROXY: 'p' }).values).toEqual({
      PATH: `/shims${delimiter}/bin`,
      TRACEPANE_WINDOW: 'w',
    });
  });

  it('adds both prefixes for all, and is nothing for off', () => {
    expect(terminal({}, 'all').values.ANTHROPIC_BASE_URL).toBe(`${RELAY}/anthropic/`);
    const env = { OPENAI_BASE_URL: 'https://corp.test/v1' };
    expect(terminal(env, 'all').values.OPENAI_BASE_URL).toBe(
      `${RELAY}/openai/https://corp.test/v1`,
    );
    expect(terminal(env, 'off').values).toEqual({});
  });

  it.each([
    [{ NO_PROXY: 'a' }, undefined, undefined],
    [{ https_proxy: 'p' }, '127.0.0.1,localhost', '127.0.0.1,localhost'],
    [{ HTTP_PROXY: 'p', NO_PROXY: 'a' }, 'a,127.0.0.1,localhost', 'a,127.0.0.1,localhost'],
    [
      { ALL_PROXY: 'p', NO_PROXY: 'localhost, 127.0.0.1', no_proxy: 'b' },
      undefined,
      'b,127.0.0.1,localhost',
    ],
    [{ HTTP_PROXY: 'p', no_proxy: '*' }, '*', undefined],
  ])('keeps loopback from the proxy, given %j', (env, upper, lower) => {
    const { NO_PROXY, no_proxy } = terminal(env, 'all').values;
    expect([NO_PROXY, no_proxy]).toEqual([upper, lower]);
  });
});

describe("Claude Code's files", () => {
  const login = (subscriptionType: string) => ({ claudeAiOauth: { subscriptionType } });
  const account = (organizationType?: string) => ({ oauthAccount: { organizationType } });

  function setUp(files: Record<string, object>, variables: Environment = {}) {
    const home = temporaryDirectory();
    for (const [name, content] of Object.entries(files)) writeFile(join(home, name), content);
    const env = { HOME: home, USERPROFILE: home, ...variables };
    const hazards = baseUrlHazards(env, [join(home, 'work')]);
    const where = { relayUrl: RELAY, windowId: null, shimDirectory: null };
    const setup = terminalSetup({ mode: 'all', env, dotenv: [], hazards, ...where });
    return { home, names: setup.variables.map(({ name }) => name), leftAlone: setup.leftAlone };
  }

  it.each([
    ['.claude/remote-settings.json', { permissions: { deny: ['Read(.env)'] } }, 'policy'],
    ['.claude/.credentials.json', login('enterprise'), 'login'],
    ['.claude.json', account('claude_team'), 'login'],
    ['.claude.json', account(), 'login'],
    ['.claude/settings.json', { apiKeyHelper: 'vault read key' }, 'key helper'],
    ['work/.claude/settings.local.json', { apiKeyHelper: 'vault read key' }, 'key helper'],
  ])("withhold Anthropic's base URL where %s holds %j", (name, content, word) => {
    const { home, names, leftAlone } = setUp({ [name]: content });
    expect(names).toEqual(['OPENAI_BASE_URL']);
    expect(leftAlone).toMatchObject([
      { file: join(home, name), explanation: expect.stringContaining(word) },
    ]);
  });

  it('are looked for under CLAUDE_CONFIG_DIR', () => {
    const CLAUDE_CONFIG_DIR = project({ '.credentials.json': JSON.stringify(login('team')) });
    expect(setUp({}, { CLAUDE_CONFIG_DIR }).names).toEqual(['OPENAI_BASE_URL']);
  });

  it.each([
    {},
    { '.claude/remote-settings.json': {} },
    { '.claude.json': account('claude_pro') },
    { '.claude.json': account(), '.claude/.credentials.json': login('max') },
  ])('withhold nothing given %j', (files) => {
    expect(setUp(files).names).toEqual(['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL']);
  });
});

describe('a .env file that sets a base URL', () => {
  const OPENAI = 'OPENAI_BASE_URL=https://vendor.test/v1';

  it.each([
    ['.env', OPENAI],
    ['.env.local', `\ufeffexport ${OPENAI}\r\n`],
    ['apps/web/.env.development', 'OPENAI_BASE_URL="${VENDOR}/v1" # ours'],
    ['.env', 'AZURE_OPENAI_ENDPOINT=https://corp.test'],
  ])('keeps that variable out of the terminal: %s', (name, text) => {
    const root = project({ [name]: text });
    const { values, leftAlone } = terminal({}, 'all', [root]);

    expect(values.OPENAI_BASE_URL).toBeUndefined();
    expect(values.ANTHROPIC_BASE_URL).toBeDefined();
    expect(leftAlone.map(({ explanation }) => explanation).join()).toContain(join(root, name));
  });

  it.each([
    ['.env.example', OPENAI],
    ['node_modules/library/.env', OPENAI],
    ['.env/pyvenv.cfg', OPENAI],
    ['.env', `# ${OPENAI}\nANTHROPIC_BASE_URL=`],
    ['.env', 'OPENAI_BASE_URL=https://api.openai.com/v1'],
  ])('is not what %s is, holding %j', (name, text) => {
    expect(findDotenvConflicts([project({ [name]: text })])).toEqual([]);
  });

  it('counts above the folder, as far as the root of its repository', () => {
    const root = project({ '.env': OPENAI, 'repo/.env': OPENAI, 'repo/.git/HEAD': '' });
    mkdirSync(join(root, 'repo/app'));
    const files = findDotenvConflicts([join(root, 'repo/app')]).map(({ file }) => file);
    expect(files).toEqual([join(root, 'repo/.env')]);
  });

  it('does not matter where the user already exports the variable', () => {
    const env = { OPENAI_BASE_URL: 'https://corp.test' };
    expect(terminal(env, 'all', [project({ '.env': OPENAI })]).leftAlone).toEqual([]);
  });

  it('is not opened when it is a pipe', () => {
    const root = project({});
    execFileSync('mkfifo', [join(root, '.env')]);
    expect(findDotenvConflicts([root])).toEqual([]);
  });
});
