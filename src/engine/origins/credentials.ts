import type { NetworkSettings, Upstreams } from '../../model/origin';
import type { OriginRecord } from './records';

/** Stands for a URL's user and password. A call that has to use it is refused by that same host. */
const WITHHELD = '$1withheld@';

/** A proxy may be written with no scheme, and with any character in its password. */
const PROXY_USERINFO = /^([a-z\d+]+:\/\/)?.*@/i;
const UPSTREAM_USERINFO = /^(\s*[a-z]+:\/*)[^/]*@/i;

type Rewrite = (url: string, withheld: string) => string;

const withhold: Rewrite = (_, withheld) => withheld;

export function withoutUserinfo(upstream: string): string {
  return upstream.replace(UPSTREAM_USERINFO, WITHHELD);
}

function rewriteNetwork(network: NetworkSettings, rewrite: Rewrite): NetworkSettings {
  const proxy = (url?: string) => url && rewrite(url, url.replace(PROXY_USERINFO, WITHHELD));
  return { ...network, httpProxy: proxy(network.httpProxy), httpsProxy: proxy(network.httpsProxy) };
}

function rewriteUpstreams<T extends Partial<Upstreams>>(upstreams: T, rewrite: Rewrite): T {
  const entries = Object.entries<string>(upstreams).map(([name, url]) => {
    return [name, rewrite(url, withoutUserinfo(url))];
  });
  return Object.fromEntries(entries) as T;
}

function rewriteRecord(record: OriginRecord, rewrite: Rewrite): void {
  record.network = rewriteNetwork(record.network, rewrite);
  record.upstreams = rewriteUpstreams(record.upstreams, rewrite);
  if (record.kind === 'window') {
    record.editorUpstreams = rewriteUpstreams(record.editorUpstreams, rewrite);
  }
}

/** The record as it may be written to disk. */
export function withoutCredentials(record: OriginRecord): OriginRecord {
  const copy = { ...record };
  rewriteRecord(copy, withhold);
  return copy;
}

/** The upstreams as the API may give them. */
export function publicUpstreams(upstreams: Upstreams): Upstreams {
  return rewriteUpstreams(upstreams, withhold);
}

/**
 * A launch cannot register again after the engine restarts, so where no keeper held its
 * passwords it gets them back from URLs that the engine has been given since, and that differ from its own in nothing else.
 */
export class KnownCredentials {
  private readonly urls = new Map<string, string>();

  private readonly exchange: Rewrite = (url, withheld) => {
    if (url === withheld) return this.urls.get(url) ?? url;
    this.urls.set(withheld, url);
    return url;
  };

  learn(network: NetworkSettings, upstreams: Upstreams): void {
    rewriteNetwork(network, this.exchange);
    rewriteUpstreams(upstreams, this.exchange);
  }

  /** Learns the credentials that a record has, and fills in those that it lacks. */
  share(record: OriginRecord): void {
    rewriteRecord(record, this.exchange);
  }
}
