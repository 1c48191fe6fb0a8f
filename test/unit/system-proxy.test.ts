import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { macosProxy, windowsProxy } from '../../src/launch/system-proxy';
import { decisionFor } from '../support/launch/decision';

const SCUTIL = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
  }
  HTTPEnable : 0
  HTTPPort : 8080
  HTTPProxy : old.test
  HTTPSEnable : 1
  HTTPSPort : 7897
  HTTPSProxy : 127.0.0.1
  __SCOPED__ : <dictionary> {
    en0 : <dictionary> {
      HTTPEnable : 1
    }
  }
}
`;

function registry(enabled: number, server: string, exceptions = ''): string {
  return [
    String.raw`HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Internet Settings`,
    `    ProxyEnable    REG_DWORD    0x${enabled}`,
    `    ProxyServer    REG_SZ    ${server}`,
    `    ProxyOverride    REG_SZ    ${exceptions}`,
    '',
  ].join('\r\n');
}

it("takes only the proxies that macOS has switched on, and not one interface's", () => {
  expect(macosProxy(SCUTIL)).toEqual({ httpsProxy: 'http://127.0.0.1:7897', noProxy: '*.local' });
  expect(macosProxy('<dictionary> {\n  FTPPassive : 1\n}\n')).toEqual({});
});

it.each([
  [registry(0, 'proxy.test:80'), {}],
  [registry(1, 'proxy.test:80'), { httpProxy: 'proxy.test:80', httpsProxy: 'proxy.test:80' }],
  [registry(1, 'ftp=a.test:21; HTTPS=b.test:8443'), { httpsProxy: 'b.test:8443' }],
  [
    registry(1, 'http=a.test:80;socks=b.test:1080', '*.corp.test;10.*;192.168.*.*'),
    {
      httpProxy: 'a.test:80',
      httpsProxy: 'socks5://b.test:1080',
      noProxy: '*.corp.test,10.0.0.0/8,192.168.0.0/16',
    },
  ],
])("reads Windows's proxy, case %#", (output, proxy) => {
  expect(windowsProxy(output)).toEqual(proxy);
});

describe('on a Mac with a system proxy', () => {
  const SYSTEM = 'http://127.0.0.1:7897';
  afterEach(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });

  function onMac(...launch: Parameters<typeof decisionFor>) {
    vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
    // A mocked module would not reach the code that an earlier test file has loaded.
    vi.spyOn(childProcess, 'execFileSync').mockReturnValue(SCUTIL);
    syncBuiltinESMExports();
    return decisionFor(...launch);
  }

  it.each([
    ['codex', {}, SYSTEM],
    ['codex', { ALL_PROXY: 'http://all.test' }, SYSTEM],
    ['codex', { https_proxy: 'http://own.test' }, 'http://own.test'],
    ['python3', {}, SYSTEM],
    ['python3', { NO_PROXY: 'corp.test' }, undefined],
    ['gemini', { GEMINI_API_KEY: 'made-up' }, undefined],
    ['node', {}, undefined],
  ])('%s with %o goes by %s', (command, env, proxy) => {
    expect(onMac(command, { env }).network).toHaveProperty('httpsProxy', proxy);
  });

  it('Python keeps it for other hosts, and reaches the relay directly', () => {
    const NO_PROXY = '.local,127.0.0.1,localhost';
    expect(onMac('python3').env).toMatchObject({ HTTPS_PROXY: SYSTEM, NO_PROXY });
  });

  it.each([[['--enable', 'respect_system_proxy']], [['-c', 'features.respect_system_proxy=true']]])(
    'Codex with %j would pass us by, and runs uncaptured',
    (args) => {
      expect(onMac('codex', { args }).cause).toContain('respect_system_proxy');
    },
  );
});
