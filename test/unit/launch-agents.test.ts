import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { undoCapture, withChanges } from '../../src/launch';
import { AUTHORITY, decisionFor, pem, PROXY, type Situation } from '../support/launch/decision';

const GATEWAY = 'https://gateway.test/v1';

describe("an agent's way into the tunnel", () => {
  const own = 'http://me:password@proxy.test:3128';

  it.each(['claude', 'codex', 'opencode', 'gemini'])(
    'gives %s no base URL, and can be undone',
    (command) => {
      const env = { https_proxy: own, NO_PROXY: '*', ZDOTDIR: '/mine' };
      const { env: given, ownEnv, network } = decisionFor(command, { env });

      expect(given).toMatchObject({ HTTPS_PROXY: PROXY, https_proxy: PROXY, NO_PROXY: '' });
      expect(Object.keys(given!).join()).not.toContain('BASE_URL');
      expect(network).toMatchObject({ httpsProxy: own, noProxy: '*' });
      const inherited = { ...ownEnv, ...given };
      expect(withChanges(inherited, undoCapture(inherited))).toEqual(ownEnv);
    },
  );

  it('keeps the exceptions that cover no model host', () => {
    const NO_PROXY = 'localhost, .corp.test,*.anthropic.com,10.0.0.0/8,wiki.test:443';
    const env = { NO_PROXY, ANTHROPIC_BASE_URL: 'https://llm.corp.test' };
    expect(decisionFor('claude', { env }).env?.NO_PROXY).toBe('localhost,10.0.0.0/8,wiki.test:443');
  });

  it('keeps local traffic and plain HTTP out of it, unless a gateway is there', () => {
    const usual = decisionFor('codex').env;
    expect(usual?.NO_PROXY).toContain('localhost');
    expect(usual).not.toHaveProperty('HTTP_PROXY');

    const local = decisionFor('codex', {
      args: ['-c', 'openai_base_url=http://localhost:4000'],
    }).env;
    expect(local?.HTTP_PROXY).toBe(PROXY);
    expect(local).not.toHaveProperty('NO_PROXY');
  });

  it.each(['codex', 'opencode'])(
    "keeps %s's excepted plain HTTP from the user's proxy",
    (command) => {
      const { env, network } = decisionFor(command, { env: { HTTP_PROXY: own, NO_PROXY: '*' } });
      expect(env).toMatchObject({ HTTP_PROXY: PROXY, NO_PROXY: '' });
      expect(network).toMatchObject({ httpProxy: own, noProxy: '*' });

      const unchanged = decisionFor(command, { env: { HTTP_PROXY: own, NO_PROXY: 'wiki.test' } });
      expect(unchanged.env).not.toHaveProperty('HTTP_PROXY');
    },
  );

  it('trusts the authorities of a folder', () => {
    const files = {
      'certs/corp.pem': pem('corp'),
      'certs/0a1b2c3d.0': pem('corp'),
      'certs/old.pem.disabled': pem('old'),
    };
    const { network } = decisionFor('claude', { files, env: { SSL_CERT_DIR: '$PROJECT/certs' } });
    expect(network?.extraCertificates).toEqual([pem('corp')]);
  });

  it.each([
    ['export ANTHROPIC_BASE_URL=https://llm.corp.test', 'sets ANTHROPIC_BASE_URL'],
    ['HTTPS_PROXY=http://proxy.test \\', 'sets HTTPS_PROXY'],
    ['export https_proxy="$HTTPS_PROXY"', undefined],
    ['ANTHROPIC_BASE_URL="${ANTHROPIC_BASE_URL:-}"', undefined],
    [
      'if [ "$1" = --work ]; then\n  export ANTHROPIC_BASE_URL=https://llm.corp.test\nfi',
      undefined,
    ],
    ['# export ANTHROPIC_BASE_URL=https://llm.corp.test', undefined],
    ['export HTTPS_PROXY="${HTTPS_PROXY:-http://proxy.test}"', undefined],
  ])('is given up only behind a wrapper that leads elsewhere: %s', (line, phrase) => {
    const files = { 'bin/claude': `#!/bin/sh\n${line}\nexec /opt/claude "$@"` };
    const { cause } = decisionFor('claude', { files, executable: 'bin/claude' });
    expect(cause).toEqual(phrase && expect.stringContaining(phrase));
  });

  it("adds our authority to the user's own, and leaves their private key behind", () => {
    const files = { 'corp.pem': `${pem('corp')}\r\n-----BEGIN PRIVATE KEY-----\nsecret` };
    const { env } = decisionFor('codex', { files, env: { SSL_CERT_FILE: '$PROJECT/corp.pem' } });
    const trusted = readFileSync(env!.CODEX_CA_CERTIFICATE!, 'utf8');
    expect(trusted).toBe(`${AUTHORITY}\n${pem('corp')}\n`);
  });
});

describe('Codex', () => {
  const config = '~/.codex/config.toml';
  const corp = `[model_providers.corp]\nbase_url = "${GATEWAY}"`;

  it.each<[string, Situation]>([
    [
      'a profile in a table',
      { files: { [config]: `profile = "a"\n[profiles.a]\nmodel_provider = "corp"\n${corp}` } },
    ],
    [
      'a provider picked by a flag',
      { files: { [config]: `\ufeff${corp}\r\n` }, args: ['-cmodel_provider=corp', '-mgpt-5'] },
    ],
    [
      'a provider defined by a flag',
      {
        args: [
          '--config=model_provider="corp"',
          '-c',
          `model_providers.corp={base_url="${GATEWAY}"}`,
        ],
      },
    ],
  ])('knows the gateway of %s', (_, situation) => {
    expect(decisionFor('codex', situation).servers).toContain('https://gateway.test');
  });

  it.each<[string, Situation, string[]]>([
    ['no proxy', {}, ['""']],
    ['their own proxy', { env: { HTTPS_PROXY: 'http://proxy.test' } }, ['"http://proxy.test"']],
    ['no password', { env: { HTTPS_PROXY: 'http://me:password@proxy.test' } }, []],
    [
      "nothing against a project's policy",
      { files: { '.codex/config.toml': '[shell_environment_policy]\ninherit = "none"' } },
      [],
    ],
  ])('gives its commands %s on the command line', (_, situation, values) => {
    const overrides = decisionFor('codex', situation).args!.filter((arg) =>
      /HTTPS_PROXY/.test(arg),
    );
    expect(overrides.map((override) => override.split('=')[1])).toEqual(values);
  });

  it("ignores a project's file, as Codex does", () => {
    const files = { '.codex/config.toml': `model_provider = "corp"\n${corp}` };
    expect(decisionFor('codex', { files }).baseUrls).toEqual([undefined]);
  });

  it.each<[string, Situation]>([
    ['"amazon-bedrock"', { args: ['-c', 'model_provider=amazon-bedrock'] }],
    ['"--oss"', { args: ['--oss'] }],
    ['runs on a server', { args: ['--remote', 'ws://server.test'] }],
    ['not valid TOML', { files: { [config]: 'model =' } }],
    ['sets HTTPS_PROXY', { files: { '~/.codex/.env': 'HTTPS_PROXY=http://proxy.test' } }],
  ])('runs uncaptured with a cause that says %s', (phrase, situation) => {
    expect(decisionFor('codex', situation).cause).toContain(phrase);
  });
});

describe('OpenCode', () => {
  const withBaseUrl = (baseURL: string) => ({ provider: { corp: { options: { baseURL } } } });

  it('opens the providers of its list, and a local one only while it is in use', () => {
    const catalogue = {
      remote: { api: 'https://remote.test/v1' },
      regional: { api: 'https://${REGION}.regional.test/v1' },
      local: { api: 'http://127.0.0.1:1234/v1' },
    };
    const files = { '~/.cache/opencode/models.json': catalogue };
    const unused = decisionFor('opencode', { files }).servers!;
    const env = { REGION: 'north' };
    const used = decisionFor('opencode', { files, env, args: ['-m', 'local/a'] }).servers!;

    expect(unused).toContain('https://remote.test');
    expect(used.filter((server) => !unused.includes(server))).toEqual([
      'https://north.regional.test',
      'http://127.0.0.1:1234',
    ]);
  });

  it.each<Situation>([
    {
      files: {
        'opencode.json': withBaseUrl('https://weaker.test'),
        'a/opencode.json': withBaseUrl(GATEWAY),
      },
      cwd: 'a',
    },
    {
      files: {
        'opencode.json': withBaseUrl('https://weaker.test'),
        '.opencode/opencode.json': withBaseUrl(GATEWAY),
      },
    },
    { files: { 'app/opencode.json': withBaseUrl(GATEWAY) }, args: ['-m', 'corp/small', 'app'] },
    { files: { 'team.json': withBaseUrl(GATEWAY) }, env: { OPENCODE_CONFIG: 'team.json' } },
  ])('finds a gateway in each of its files', (situation) => {
    expect(decisionFor('opencode', situation).servers).toContain('https://gateway.test');
  });

  it.each<[string, Situation]>([
    [
      'cannot tell',
      { files: { 'opencode.json': withBaseUrl('{env:MISSING}') }, args: ['-mcorp/a'] },
    ],
    ['cannot tell', { args: ['--model', 'unheard-of/a'] }],
    [
      'IP address',
      { files: { 'opencode.json': withBaseUrl('https://10.1.2.3') }, args: ['-mcorp/a'] },
    ],
    ['IP address', { env: { OPENAI_BASE_URL: 'https://[::1]:8443/v1' }, args: ['-mopenai/a'] }],
    ['Converse', { args: ['--model', 'amazon-bedrock/a'] }],
    ['attached to a server', { args: ['run', '--attach', 'http://localhost:4096'] }],
  ])('runs uncaptured with a cause that says "%s"', (phrase, situation) => {
    expect(decisionFor('opencode', situation).cause).toContain(phrase);
  });
});

describe('Gemini CLI', () => {
  const signIn = (selectedType: string) => ({
    '~/.gemini/settings.json': `// mine\n${JSON.stringify({ security: { auth: { selectedType } } })}`,
  });
  const dotenv = { ...signIn('gemini-api-key'), '.env': `GOOGLE_GEMINI_BASE_URL=${GATEWAY}` };

  it('follows the nearest .env file of a trusted folder', () => {
    const files = { ...dotenv, '~/.gemini/trustedFolders.json': { $PROJECT: 'TRUST_FOLDER' } };
    expect(decisionFor('gemini', { files, cwd: 'sub' }).baseUrls).toEqual([GATEWAY]);
  });

  it.each<[string, Situation]>([
    ['trusted folder', { files: { '.env': 'HTTPS_PROXY=http://proxy.test' } }],
    ['sandbox', { files: signIn('gemini-api-key'), args: ['-s'] }],
  ])('runs uncaptured with a cause that says "%s"', (phrase, situation) => {
    expect(decisionFor('gemini', situation).cause).toContain(phrase);
  });

  const sandbox = (value: unknown) => ({
    '~/.gemini/settings.json': { tools: { sandbox: value } },
  });

  it.each<[Situation, boolean]>([
    [{ args: ['--sandbox=false'] }, true],
    [{ args: ['--sandbox', 'false'] }, true],
    [{ args: ['--no-sandbox'], files: sandbox('docker') }, true],
    [{ args: ['-s'], env: { GEMINI_SANDBOX: 'False' } }, true],
    [{ files: sandbox({ enabled: false, command: 'docker' }) }, true],
    [{ files: sandbox({ enabled: true }) }, false],
  ])('is captured only with its sandbox off: %j', (situation, isCaptured) => {
    expect(decisionFor('gemini', situation).cause === undefined).toBe(isCaptured);
  });
});

describe('any other program', () => {
  it.each<[string, Situation]>([
    ['OPENAI_BASE_URL', { files: { '.env': `OPENAI_BASE_URL=${GATEWAY}` } }],
    ['OPENAI_BASE_URL', { env: { AZURE_OPENAI_ENDPOINT: GATEWAY } }],
    ['GOOGLE_GEMINI_BASE_URL', { args: ['@google/gemini-cli'] }],
    ['GOOGLE_GEMINI_BASE_URL', { args: ['https://github.com/google-gemini/gemini-cli'] }],
    ['ANTHROPIC_BASE_URL', { args: ['-c', 'node lib/@anthropic-ai/claude-code/cli.js'] }],
    ['ANTHROPIC_BASE_URL', { args: ['-p', '@anthropic-ai/claude-code@latest', 'claude'] }],
    ['ANTHROPIC_BASE_URL', { args: ['retry', 'bin/claude'], files: { 'bin/claude': '' } }],
    [
      'ANTHROPIC_BASE_URL',
      { args: ['review'], files: { 'node_modules/.bin/claude': '' }, cwd: 'a' },
    ],
  ])('gets every base URL but %s where that would misdirect it', (variable, situation) => {
    const { env, gaps } = decisionFor('npx', situation);
    expect(Object.keys(env!)).toHaveLength(2);
    expect(env).not.toHaveProperty(variable);
    expect(gaps).toEqual([expect.stringContaining(variable)]);
  });

  it('gets them all where it only mentions an agent, or runs none of the project', () => {
    const files = { 'node_modules/.bin/claude': '', 'prompts/claude/a.md': '' };
    const args = ['app.py', '--model', 'anthropic/claude', 'claude', 'prompts/claude'];
    expect(decisionFor('python3', { files, args }).gaps).toEqual([]);
  });
});
