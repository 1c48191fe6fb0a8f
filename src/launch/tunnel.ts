import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import { dirname, join, parse } from 'node:path';
import { isLoopback } from '../config/loopback';
import { networkFromEnvironment, readCertificates } from '../config/network';
import type { NetworkSettings, TunnelSettings } from '../model/origin';
import type { RelayAccess } from './launcher';
import { firstSet, type Environment } from './environment';
import { writeIfChanged } from './files';

/** Where a client looks for its proxy and its extra authorities. In each list the first wins. */
export interface NetworkConventions {
  httpsProxy: readonly string[];
  /** Left out where one proxy serves every URL. */
  httpProxy?: readonly string[];
  noProxy: readonly string[];
  authorities: readonly [string, ...string[]];
  runsOnNode?: boolean;
}

const LOOPBACK = 'localhost,127.0.0.1,::1';

/** The tunnel for one agent, given the base URLs that it may call and its own environment. */
export class TunnelPlan {
  readonly #servers: URL[];

  constructor(
    private readonly conventions: NetworkConventions,
    baseUrls: readonly (string | undefined)[],
    private readonly env: Environment,
  ) {
    const urls = baseUrls.flatMap((baseUrl) => URL.parse(baseUrl?.trim() ?? '') ?? []);
    // A template such as `https://${REGION}.example.com` parses too.
    const usable = urls.filter(({ origin }) => /^https?:\/\/[\w.:[\]-]+$/.test(origin));
    this.#servers = [...new Set(usable.map(({ origin }) => origin))].map((each) => new URL(each));
  }

  get settings(): TunnelSettings {
    const servers = this.#servers.map(({ origin }) => origin);
    return { servers, runsOnNode: this.conventions.runsOnNode ?? false };
  }

  /** The user's own proxy, as this client would have picked it. */
  get network(): NetworkSettings {
    const { httpsProxy, httpProxy, noProxy } = this.conventions;
    return {
      extraCertificates: networkFromEnvironment(this.env).extraCertificates,
      httpsProxy: this.#read(httpsProxy),
      httpProxy: this.#read(httpProxy ? this.#plainProxyNames : httpsProxy),
      noProxy: this.#read(noProxy),
    };
  }

  /** The variables that `variables` sets. */
  get names(): string[] {
    const exceptions = Object.keys(this.#exceptions());
    return [...this.#proxyNames(), ...exceptions, this.conventions.authorities[0]];
  }

  variables({ proxyUrl, authorityFile }: RelayAccess): Record<string, string> {
    if (authorityFile === null) throw new Error('The running engine is too old to open a tunnel.');
    return {
      ...Object.fromEntries(this.#proxyNames().map((name) => [name, proxyUrl])),
      ...this.#exceptions(),
      [this.conventions.authorities[0]]: this.#withOwnAuthorities(authorityFile),
    };
  }

  /**
   * Plain HTTP is none of our business, unless a gateway uses it, or an exception that we take away
   * kept some of it from the user's proxy.
   */
  get #plainProxyNames(): readonly string[] {
    const { httpProxy = [] } = this.conventions;
    const hasPlainServer = this.#servers.some(({ protocol }) => protocol === 'http:');
    const losesException = Object.keys(this.#exceptions()).some((name) => firstSet(this.env[name]));
    return hasPlainServer || (losesException && this.#read(httpProxy)) ? httpProxy : [];
  }

  #read(names: readonly string[]): string | undefined {
    return firstSet(...names.map((name) => this.env[name]));
  }

  #proxyNames(): string[] {
    const names =
      this.#plainProxyNames.length > 0 ? ['HTTPS_PROXY', 'HTTP_PROXY'] : ['HTTPS_PROXY'];
    return names.flatMap((name) => this.#spellings(name));
  }

  /** A client's own libraries disagree on which spelling wins, so each one in use is replaced. */
  #spellings(name: string): string[] {
    const lowerCase = name.toLowerCase();
    return this.env[lowerCase] === undefined ? [name] : [name, lowerCase];
  }

  /** Model hosts must not pass us by. The relay applies the user's exceptions to them instead. */
  #exceptions(): Record<string, string> {
    const names = ['NO_PROXY', 'no_proxy'].filter((name) => firstSet(this.env[name]));
    if (names.length === 0) {
      const hasLocalServer = this.#servers.some((server) => isLoopback(hostOf(server)));
      return hasLocalServer ? {} : { NO_PROXY: LOOPBACK };
    }
    const changes: Record<string, string> = {};
    for (const name of names) {
      const entries = this.env[name]?.trim().split(/[\s,]+/) ?? [];
      const kept = entries.filter((entry) => !this.#servers.some((each) => mayCover(entry, each)));
      if (kept.length < entries.length) changes[name] = kept.join(',');
    }
    return changes;
  }

  /** The client reads one file, so ours has to hold the user's authorities too. */
  #withOwnAuthorities(authorityFile: string): string {
    const own = readCertificates(this.#read(this.conventions.authorities) ?? '');
    if (own.length === 0) return authorityFile;
    const bundle = `${[...readCertificates(authorityFile), ...own].join('\n')}\n`;
    const hash = createHash('sha256').update(bundle).digest('hex').slice(0, 16);
    const file = join(dirname(authorityFile), `${parse(authorityFile).name}-${hash}.pem`);
    writeIfChanged(file, bundle);
    return file;
  }
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** Clients read `NO_PROXY` in different ways, so this errs towards yes. */
function mayCover(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return isIP(host) !== 0;
  const name = entry.toLowerCase().replace(/^[*.]+|:\d+$/g, '');
  return host.endsWith(name) || name.endsWith(`.${host}`);
}
