import { createHash, createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { writeFileSync } from 'atomically';
import { LRUCache } from 'lru-cache';
import { DAY } from '../../model/units';
import { bareHost } from '../network/loopback';

const PRIVATE_FILE = { mode: 0o600 };

function newKey(): KeyObject {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
}

function pemOf(key: KeyObject): string {
  return String(key.export({ type: 'pkcs8', format: 'pem' }));
}

/** Loaded on first use, since the library would slow every start of the engine. */
function certificates() {
  return import('./certificates');
}

/**
 * Signs for model hosts with one key, which is made on this machine and outlives the engine. Each
 * launch trusts that key through a certificate that names the launch's own model hosts.
 */
export class Authority {
  #key: KeyObject | undefined;
  readonly #contexts = new LRUCache<string, SecureContext>({
    max: 200,
    ttl: DAY,
    fetchMethod: (host) => this.#createContext(host),
  });

  constructor(private readonly directory: string) {}

  /** The file of a certificate that is valid for the `https:` servers among these alone. */
  async certificateFile(servers: readonly string[]): Promise<string> {
    const secure = servers
      .map((server) => new URL(server))
      .filter((url) => url.protocol === 'https:');
    const hosts = [...new Set(secure.map(({ hostname }) => bareHost(hostname)))].sort();
    if (hosts.length === 0) throw new Error('A tunnel needs at least one https server.');

    const key = this.#loadKey();
    const hash = createHash('sha256').update(pemOf(key)).update(hosts.join()).digest('hex');
    const file = path.join(this.directory, `${hash.slice(0, 16)}.pem`);
    if (!existsSync(file)) {
      const { authorityCertificate } = await certificates();
      writeFileSync(file, await authorityCertificate(key, hosts), PRIVATE_FILE);
    }
    return file;
  }

  /** What the tunnel presents as this host. */
  contextFor(host: string): Promise<SecureContext> {
    return this.#contexts.forceFetch(bareHost(host));
  }

  async #createContext(host: string): Promise<SecureContext> {
    const { serverCertificate } = await certificates();
    const key = newKey();
    const cert = await serverCertificate(this.#loadKey(), key, host);
    return createSecureContext({ key: pemOf(key), cert });
  }

  #loadKey(): KeyObject {
    if (this.#key) return this.#key;
    const file = path.join(this.directory, 'key.pem');
    try {
      this.#key = createPrivateKey(readFileSync(file));
    } catch {
      // Agents that trusted a lost or damaged key refuse the new one, and are then tunnelled blind.
      const key = newKey();
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      writeFileSync(file, pemOf(key), PRIVATE_FILE);
      this.#key = key;
    }
    return this.#key;
  }
}
