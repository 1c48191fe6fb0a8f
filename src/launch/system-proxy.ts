import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { NetworkSettings } from '../model/origin';
import { SECOND } from '../model/units';
import type { Environment } from './environment';

// Some programs use the proxy of macOS and Windows where no variable names one.

export type SystemProxy = Pick<NetworkSettings, 'httpProxy' | 'httpsProxy' | 'noProxy'>;

const INTERNET_SETTINGS = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings`;
const PYTHON_COMMAND = /^(python[\d.]*|py|pytest|uvx?|poetry|pipx|aider)$/;
const QUERY_TIMEOUT = 10 * SECOND;

/** From the output of `scutil --proxy`. */
export function macosProxy(output: string): SystemProxy {
  // Deeper lines are the settings of single interfaces.
  const read = (key: string) => new RegExp(`^ {2}${key} : (\\S+)`, 'm').exec(output)?.[1];
  function proxyOf(scheme: string): string | undefined {
    const [host, port] = [read(`${scheme}Proxy`), read(`${scheme}Port`)];
    if (read(`${scheme}Enable`) !== '1' || host === undefined) return undefined;
    return `http://${host.includes(':') ? `[${host}]` : host}:${port ?? 80}`;
  }
  const list = /^ {2}ExceptionsList : <array> \{([^}]*)/m.exec(output)?.[1] ?? '';
  const noProxy = list.match(/(?<= : )\S+/g)?.join(',');
  return { httpProxy: proxyOf('HTTP'), httpsProxy: proxyOf('HTTPS'), noProxy };
}

/** Windows writes `10.*` for a block of addresses. */
function exceptionOf(entry: string): string {
  const octets = /^(\d+(?:\.\d+){0,2})(?:\.\*)+$/.exec(entry)?.[1]?.split('.');
  if (!octets) return entry;
  return `${[...octets, 0, 0, 0].slice(0, 4).join('.')}/${8 * octets.length}`;
}

/** From the output of `reg query`. `ProxyServer` is one address, or `https=HOST:PORT;socks=...`. */
export function windowsProxy(output: string): SystemProxy {
  const read = (name: string) => new RegExp(`^ +${name} +REG_\\w+ +(.*)$`, 'im').exec(output)?.[1];
  const listed = (name: string): string[] => read(name)?.match(/[^;\s]+/g) ?? [];
  if (!Number(read('ProxyEnable'))) return {};

  const servers = listed('ProxyServer');
  const named = (scheme: string) => {
    const prefix = `${scheme}=`;
    return servers.find((entry) => entry.toLowerCase().startsWith(prefix))?.slice(prefix.length);
  };
  const socks = named('socks')?.replace(/^(\w+:\/\/)?/, 'socks5://');
  const common = servers.find((entry) => !entry.includes('=')) ?? socks;
  return {
    httpProxy: named('http') ?? common,
    httpsProxy: named('https') ?? common,
    noProxy: listed('ProxyOverride').map(exceptionOf).join(',') || undefined,
  };
}

function outputOf(program: string, args: string[]): string {
  const options = { timeout: QUERY_TIMEOUT, windowsHide: true, stdio: 'pipe' } as const;
  return execFileSync(program, args, { ...options, encoding: 'utf8' });
}

/** The proxy in the system's own settings. Throws where they cannot be read. */
export function readSystemProxy(): SystemProxy {
  if (process.platform === 'darwin') return macosProxy(outputOf('/usr/sbin/scutil', ['--proxy']));
  if (process.platform !== 'win32') return {};
  // By its full path, since Windows looks for a bare name in the current folder first.
  const reg = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'reg.exe');
  return windowsProxy(outputOf(reg, ['query', INTERNET_SETTINGS]));
}

/**
 * The system's proxy as variables, for a Python program. It would send calls for the relay to that
 * proxy unless `NO_PROXY` is set, and once any such variable is set it no longer asks the system.
 */
export function pythonProxyVariables(command: string, env: Environment): Record<string, string> {
  const hasOwn = Object.entries(env).some(([name, value]) => /_proxy$/i.test(name) && value);
  if (hasOwn || !PYTHON_COMMAND.test(command)) return {};
  const { httpProxy, httpsProxy, noProxy } = readSystemProxy();
  return {
    ...(httpProxy && { HTTP_PROXY: withScheme(httpProxy) }),
    ...(httpsProxy && { HTTPS_PROXY: withScheme(httpsProxy) }),
    ...((httpProxy ?? httpsProxy) && noProxy && { NO_PROXY: hostNamesIn(noProxy) }),
  };
}

/** Python's libraries agree only on hosts, and not on entries such as `<local>` or `169.254/16`. */
function hostNamesIn(noProxy: string): string {
  const entries = noProxy.split(',').map((entry) => entry.replace(/^\*\./, '.'));
  return entries.filter((entry) => /^[\w.-]+$/.test(entry)).join(',');
}

function withScheme(proxy: string): string {
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
