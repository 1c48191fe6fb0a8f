import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyVariables, findDotenvConflicts, terminalSetup } from '../../src/launch';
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
  it('is the Anthropic prefix and the shims by default', () => {
    expect(terminal({ PATH: '/bin' }).values).toEqual({
      ANTHROPIC_BASE_URL: `${RELAY}/anthropic/`,
      PATH: `/shims${delimiter}/bin`,
      TRACEPANE_WINDOW: 'w',
    });
  });

  it('adds the OpenAI prefix for all, and is nothing for off', () => {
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
    const { NO_PROXY, no_proxy } = terminal(env).values;
    expect([NO_PROXY, no_proxy]).toEqual([upper, lower]);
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
