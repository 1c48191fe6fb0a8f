import { describe, expect, it } from 'vitest';
import { decisionFor, PROXY, type Situation } from '../support/launch/decision';

const GATEWAY = 'https://gateway.test/claude';
const SECRET = 'made-up-secret-0123456789';
const USER_FILE = '~/.claude/settings.json';
const viaGateway = { env: { ANTHROPIC_BASE_URL: GATEWAY } };
const OWN_PROXY = 'http://proxy.test';
const viaProxy = { env: { HTTPS_PROXY: OWN_PROXY } };

const claude = (situation: Situation) => decisionFor('claude', situation);

describe('where Claude Code would have called', () => {
  const vertex = { CLAUDE_CODE_USE_VERTEX: 'true' };

  it.each<[string, Situation, string | undefined]>([
    [
      'a byte order mark',
      { files: { [USER_FILE]: `\ufeff${JSON.stringify(viaGateway)}\r\n` } },
      GATEWAY,
    ],
    [
      'UTF-16',
      { files: { [USER_FILE]: Buffer.from(`\ufeff${JSON.stringify(viaGateway)}`, 'utf16le') } },
      GATEWAY,
    ],
    [
      'a file that it cannot parse',
      { files: { [USER_FILE]: `// a\n${JSON.stringify(viaGateway)}` } },
      undefined,
    ],
    [
      '--setting-sources',
      { files: { [USER_FILE]: viaGateway }, args: ['--setting-sources=local'] },
      undefined,
    ],
    ['--restricted', { files: { [USER_FILE]: viaGateway }, args: ['--restricted'] }, undefined],
    [
      "a parent's project file",
      { files: { '.claude/settings.json': viaGateway }, cwd: 'sub' },
      undefined,
    ],
    ['a prompt after --', { args: ['--', '--settings', JSON.stringify(viaGateway)] }, undefined],
    ['a gateway for Vertex', { env: { ...vertex, ANTHROPIC_VERTEX_BASE_URL: GATEWAY } }, GATEWAY],
  ])('is known given %s', (_, situation, baseUrl) => {
    expect(claude(situation).baseUrls).toEqual([baseUrl]);
  });

  it.each<[string, Situation]>([
    ['https://api.anthropic.com', {}],
    ['https://gateway.test', { env: { ANTHROPIC_BASE_URL: `${GATEWAY}?key=${SECRET}` } }],
    [
      'http://localhost:4000',
      { env: { ANTHROPIC_BASE_URL: `http://me:${SECRET}@localhost:4000` } },
    ],
    [
      'https://gateway.test',
      { files: { '~/.config/anthropic/configs/default.json': { base_url: GATEWAY } } },
    ],
    ['https://us-east5-aiplatform.googleapis.com', { env: vertex }],
    [
      'https://europe-west1-aiplatform.googleapis.com',
      { env: { ...vertex, VERTEX_REGION_CLAUDE_4_1_OPUS: 'europe-west1' } },
    ],
    ['https://services.ai.azure.com', { env: { CLAUDE_CODE_USE_FOUNDRY: '1' } }],
    [
      'https://bedrock-runtime.us-gov-west-1.amazonaws.com',
      {
        files: {
          [USER_FILE]: { env: { CLAUDE_CODE_USE_BEDROCK: 1 } },
          '~/.aws/config': '[profile work]\r\nregion = us-gov-west-1\r\n',
        },
      },
    ],
  ])('makes %s a model host', (server, situation) => {
    expect(claude(situation).servers).toContain(server);
  });

  it('opens no cloud that is not in use', () => {
    const env = { AWS_REGION: 'eu-west-1', ANTHROPIC_BASE_URL: 'localhost:4000' };
    expect(claude({ env }).servers).toEqual(['https://api.anthropic.com']);
  });

  it('takes the proxy of a settings file for the launch', () => {
    const files = { [USER_FILE]: { env: { HTTPS_PROXY: 'http://proxy.test' } } };
    expect(claude({ files }).network?.httpsProxy).toBe('http://proxy.test');
  });

  it("follows a project's proxy only once Claude Code trusts the folder", () => {
    const files = { '.claude/settings.json': viaProxy };
    const trust = {
      '~/.claude.json': { projects: { $PROJECT: { hasTrustDialogAccepted: true } } },
    };
    expect(claude({ files }).cause).toContain('does not trust');
    expect(claude({ files: { ...files, ...trust } }).network?.httpsProxy).toBe(OWN_PROXY);
  });
});

describe('Claude Code runs uncaptured', () => {
  const managed = '~/.claude/remote-settings.json';

  it.each<[string, Situation]>([
    ['client certificate', { env: { CLAUDE_CODE_CLIENT_CERT: 'me.pem' } }],
    ['socket', { env: { ANTHROPIC_UNIX_SOCKET: 'gateway.sock' } }],
    ['SOCKS', { env: { https_proxy: 'socks5h://proxy.test' } }],
    ['signs in to a gateway', { files: { [managed]: { forceLoginMethod: 'gateway' } } }],
    ["organisation's settings", { files: { [managed]: { env: { HTTPS_PROXY: SECRET } } } }],
    ['Remote Control', { args: ['--remote-control'] }],
    ['apart from the terminal', { args: ['--bg', 'Fix it'] }],
    ['not readable JSON', { args: ['--settings', 'missing.json'] }],
  ])('with a cause that says "%s"', (phrase, situation) => {
    const { cause } = claude(situation);
    expect(cause).toContain(phrase);
    expect(cause).not.toContain(SECRET);
  });
});

describe("a credential in Claude Code's settings", () => {
  const withSecret = { env: { ...viaProxy.env, ANTHROPIC_AUTH_TOKEN: SECRET } };
  const args = ['--settings', 'team.json'];

  it.each<Situation>([
    { files: { [USER_FILE]: withSecret } },
    { files: { 'team.json': withSecret }, args },
  ])('stays off the command line', (situation) => {
    const commandLine = claude(situation).args!.join(' ');
    expect(commandLine).toContain(PROXY);
    expect(commandLine).not.toContain(SECRET);
  });

  it.each<Situation['files']>([
    { 'team.json': withSecret, [USER_FILE]: { env: { ANTHROPIC_AUTH_TOKEN: 'another' } } },
    { 'team.json': { ...viaProxy, apiKeyHelper: `echo ${SECRET}` } },
  ])('costs the capture where it could not', (files) => {
    expect(claude({ files, args }).cause).toContain('command line');
  });
});
