import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import { getExtensionData, isGREASE, type TlsClientHelloMessage } from 'read-tls-client-hello';
import type { TunnelSettings } from '../../model/origin';

/** OpenSSL offers this extension. BoringSSL and rustls, which native agents bundle, do not. */
const ENCRYPT_THEN_MAC = 22;
/** Node puts ECDHE-RSA-AES128-GCM-SHA256 first after TLS 1.3's ciphers, unlike OpenSSL itself. */
const NODE_FIRST_CIPHER = 0xc02f;
/** These name themselves when they ask for a tunnel. */
const OTHER_PROGRAMS = /^(curl|wget|git|go-http-client|java|python|pip|okhttp|grpc)/i;

const REMEMBERED_LAUNCHES = 1000;

/**
 * Whether a connection comes from a program that the agent started, and that inherited our address
 * although we try to take it back. Such a program does not trust our authority.
 */
export function isAnotherProgram(
  request: IncomingMessage,
  hello: TlsClientHelloMessage,
  { runsOnNode }: TunnelSettings,
): boolean {
  if (OTHER_PROGRAMS.test(request.headers['user-agent'] ?? '')) return true;
  if (!hello.extensions.some(({ id }) => id === ENCRYPT_THEN_MAC)) return false;
  const firstCipher = hello.cipherSuites.find((cipher) => cipher >> 8 !== 0x13);
  return !(runsOnNode && firstCipher === NODE_FIRST_CIPHER);
}

/** The relay speaks HTTP/1.1 alone. */
export function takesHttp1(hello: TlsClientHelloMessage): boolean {
  return getExtensionData(hello, 'alpn')?.protocols.includes('http/1.1') ?? true;
}

/** Tells one TLS library from another, since an agent may have two and its children others. */
export function stackOf({ cipherSuites }: TlsClientHelloMessage): string {
  return cipherSuites.filter((cipher) => !isGREASE(cipher)).join();
}

/** What the tunnel has seen of one launch, above all how its TLS stacks took our certificate. */
export class Caller {
  hasMadeCall = false;
  /** The model hosts that its vendor has named. */
  readonly namedHosts = new Set<string>();
  readonly #accepted = new Set<string>();
  #hasRefused = false;

  /**
   * An agent has shown its stacks by its first call, and it runs no tool before that. A later one is
   * a tool's, such as a command whose connections the agent's sandbox makes for it. After a refusal no
   * new stack is tried either, since Claude Code does not retry a call that failed on a certificate.
   */
  mayAccept(stack: string): boolean {
    return this.#accepted.has(stack) || !(this.hasMadeCall || this.#hasRefused);
  }

  accepted(stack: string): void {
    // What looked like a refusal was then a connection that this stack did not need.
    if (!this.#accepted.has(stack)) this.#hasRefused = false;
    this.#accepted.add(stack);
  }

  /**
   * A connection ended before its first request. That is all that a refusal looks like from some
   * clients, so it counts as one unless the stack has accepted before. True if it is a new refusal.
   */
  leftUnused(stack: string): boolean {
    if (this.#accepted.has(stack) || this.#hasRefused) return false;
    this.#hasRefused = true;
    return true;
  }
}

export function callersByLaunch(): LRUCache<string, Caller> {
  return new LRUCache({ max: REMEMBERED_LAUNCHES, memoMethod: () => new Caller() });
}
