import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { combineLayers } from '../../../src/config/layers';
import { loadConfig } from '../../../src/config/load';
import { networkFromEnvironment } from '../../../src/config/network';
import { dataDirectory } from '../../../src/config/paths';
import { DEFAULT_UPSTREAMS } from '../../../src/model/origin';
import { temporaryDirectory } from '../../support/environment';

function fileWith(content: string | Buffer, name = 'config.yaml'): string {
  const file = path.join(temporaryDirectory(), name);
  writeFileSync(file, content);
  return file;
}

const load = (content: string | Buffer, env = {}, flags = {}) => {
  return loadConfig(env, { config: fileWith(content), ...flags });
};

describe('layers', () => {
  it.each(['', '# nothing yet\n', 'upstreams:\npricing:\n'])('gives defaults for %j', (text) => {
    expect(load(text)).toMatchObject({
      upstreams: DEFAULT_UPSTREAMS,
      pricing: { overrides: {}, priceAs: {}, multipliers: {} },
      secretHeaders: [],
      retentionDays: 0,
      maxStorageMb: 0,
      figuresOnly: [],
      maxBodyBytes: 64 * 1024 * 1024,
    });
  });

  it('lets flags beat variables, and variables beat the file', () => {
    expect(load('port: 1').port).toBe(1);
    expect(load('port: 1', { TRACEPANE_PORT: '2' }).port).toBe(2);
    expect(load('port: 1', { TRACEPANE_PORT: '2' }, { port: '0' }).port).toBe(0);
  });

  it('keeps the upstreams that a stronger layer leaves out or sets empty', () => {
    const file = 'upstreams: { anthropic: "http://file.test/", openai: "http://file.test/v1" }';
    const env = { TRACEPANE_OPENAI_UPSTREAM: 'http://env.test', TRACEPANE_ANTHROPIC_UPSTREAM: '' };
    expect(load(file, env).upstreams).toEqual({
      ...DEFAULT_UPSTREAMS,
      anthropic: 'http://file.test',
      openai: 'http://env.test',
    });
  });

  it("merges prices by model and never mixes two layers' rates", () => {
    const weak = { a: { input: 1, output: 1, cacheRead: 1 }, b: { input: 2, output: 2 } };
    const strong = { a: { input: 3, output: 3 } };
    const layers = [{ pricing: { overrides: weak } }, { pricing: { overrides: strong } }];
    expect(combineLayers(layers).pricing.overrides).toEqual({ a: strong.a, b: weak.b });
  });

  it('adds up the secret headers of all layers', () => {
    const config = load('secretHeaders: [X-One]', { TRACEPANE_SECRET_HEADERS: 'x-two, x-three' });
    expect(config.secretHeaders).toEqual(['x-one', 'x-two', 'x-three']);
  });
});

describe('faults', () => {
  it.each([
    ['port: 1\n\nupstream: x', 'config.yaml:3: upstream: unknown key'],
    ['upstreams:\n  openai: http://a.test\n  claude: x', ':3: upstreams.claude: unknown key'],
    ['\nupstreams:\n  openai: gateway:8080', ':3: upstreams.openai: must be a URL'],
    ['upstreams:\n  openai: not a url', ':2: upstreams.openai: must be a URL'],
    ['upstreams:\n  gemini: http://a.test/?key=1', ':2: upstreams.gemini: must have no query'],
    ['secretHeaders:\n  - fine\n  - not fine', ':3: secretHeaders.1: must be the name of a header'],
    ['pricing:\n  overrides:\n    m:\n      input: 1', ':3: pricing.overrides.m.output: '],
    ['maxBodyBytes: 10MB', ':1: maxBodyBytes: must be a whole number'],
    ['port: 70000', ':1: port: must be a whole number from 0 to 65535'],
    ['host: http://box', ':1: host: must be a host name or an address'],
    ['accessToken: short', ':1: accessToken: must be 16 characters or more'],
    ['readOnly: perhaps', ':1: readOnly: must be true or false'],
    ['port: 1\nport: 2', 'config.yaml:2: Map keys must be unique'],
    ['- port', 'config.yaml:1: '],
    ['port: *missing', 'config.yaml:1: Unresolved alias'],
  ])('names the line in %j', (text, message) => {
    expect(() => load(text)).toThrow(message);
  });

  it('names the variable or the flag', () => {
    expect(() => load('', { TRACEPANE_MAX_BODY_BYTES: 'x' })).toThrow(
      /^TRACEPANE_MAX_BODY_BYTES: /,
    );
    expect(() => load('', { TRACEPANE_GEMINI_UPSTREAM: 'x' })).toThrow(
      /^TRACEPANE_GEMINI_UPSTREAM/,
    );
    expect(() => load('', {}, { port: '-1' })).toThrow(/^--port: /);
  });

  it.each(['upstreams: { openai: "ftp://u:hunter2@a.test" }', 'a: "http://u:hunter2@a.test'])(
    'does not repeat a password from %j',
    (text) => {
      expect(() => load(text)).toThrow(/^(?![^]*hunter2)[^]*config\.yaml/);
    },
  );

  it('refuses a named file that is missing', () => {
    const config = path.join(temporaryDirectory(), 'missing.yaml');
    expect(() => loadConfig({}, { config })).toThrow(/Cannot read.*missing\.yaml/);
  });
});

describe('files', () => {
  const text = '\uFEFFport: 5\r\nsecretHeaders:\r\n  - x-a\r\n';

  it.each(['utf8', 'utf16le'] as const)('reads %s with a BOM and CRLF', (encoding) => {
    expect(load(Buffer.from(text, encoding))).toMatchObject({ port: 5, secretHeaders: ['x-a'] });
  });

  it('takes a relative data directory from the file, even one with other faults', async () => {
    const config = fileWith('dataDir: ../history\nport: [');
    expect(await dataDirectory({}, { config })).toBe(path.resolve(config, '../../history'));
    expect(await dataDirectory({ TRACEPANE_CONFIG: fileWith('dataDir: ~/history') })).toBe(
      path.join(homedir(), 'history'),
    );
  });

  it('takes the data directory from the flag, then the variable', async () => {
    const env = { TRACEPANE_DATA_DIR: 'variable', TRACEPANE_CONFIG: fileWith('dataDir: file') };
    expect(await dataDirectory(env)).toBe(path.resolve('variable'));
    expect(await dataDirectory(env, { dataDir: 'flag' })).toBe(path.resolve('flag'));
  });
});

describe('the manual', () => {
  const manual = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');

  it('has an example that loads', () => {
    const [, example = ''] = /```yaml\n([^`]+)```/.exec(manual) ?? [];
    expect(load(example).secretHeaders).toEqual(['x-team-badge']);
  });
});

describe('network', () => {
  it('prefers lower case, and falls back to ALL_PROXY', () => {
    const env = { https_proxy: 'lower', HTTPS_PROXY: 'upper', ALL_PROXY: 'all', NO_PROXY: 'a' };
    expect(networkFromEnvironment(env)).toEqual({
      httpsProxy: 'lower',
      httpProxy: 'all',
      noProxy: 'a',
    });
  });

  it("takes a bundle's certificates and leaves its private key", () => {
    const pem = (label: string) => `-----BEGIN ${label}-----\nQUJD\n-----END ${label}-----`;
    const bundle = fileWith(`${pem('PRIVATE KEY')}\n${pem('CERTIFICATE')}\n`, 'ca.pem');
    const env = { NODE_EXTRA_CA_CERTS: bundle, SSL_CERT_FILE: `${bundle}.missing` };
    expect(networkFromEnvironment(env).extraCertificates).toEqual([pem('CERTIFICATE')]);
  });
});
