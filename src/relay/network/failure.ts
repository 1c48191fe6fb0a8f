import { codeOf, messageOf } from '../../util/errors';

const UNTRUSTED_CERTIFICATE = /^UNABLE_TO_(GET_ISSUER|VERIFY)|SELF_SIGNED_CERT|^CERT_UNTRUSTED/;

const RESET_CODES = ['ECONNRESET', 'EPIPE', 'ECONNABORTED', 'ETIMEDOUT'];
const CLOSED_CODE = 'UND_ERR_SOCKET';

/** How a connection that was made came to its end. Null for any other error. */
export function howItBroke(error: unknown): 'reset' | 'close' | null {
  const code = codeOf(error) ?? '';
  if (RESET_CODES.includes(code)) return 'reset';
  return code === CLOSED_CODE ? 'close' : null;
}

export function describeBreak(error: unknown): string {
  return `The upstream broke off: ${describeFailure(error)}.`;
}

export function isUntrustedCertificate(error: unknown): boolean {
  return UNTRUSTED_CERTIFICATE.test(codeOf(error) ?? '');
}

/** A network error in words, with its code. */
function describeFailure(error: unknown): string {
  // Where a name has several addresses, Node reports one error for each and no message.
  const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const message = errors.map((each) => messageOf(each).trim()).join('; ');
  const code = codeOf(error);
  const codeHelps = code !== undefined && !code.startsWith('UND_') && !message.includes(code);
  return codeHelps ? `${message} (${code})` : message;
}

/** Why there was no connection, and what to do where that is known. It names no credentials. */
export function describeUnreachable(error: unknown, server: URL, proxy: URL | null): string {
  const route = proxy ? `${server.origin} through the proxy ${proxy.host}` : server.origin;
  const advice = isUntrustedCertificate(error)
    ? " Add its certificate authority to the system's, or name its file in NODE_EXTRA_CA_CERTS."
    : '';
  return `Could not reach ${route}: ${describeFailure(error)}.${advice}`;
}
