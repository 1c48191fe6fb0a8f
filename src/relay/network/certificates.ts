import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import tls from 'node:tls';
import type { Logger } from '../../model/logger';
import { PEM_CERTIFICATE } from '../../model/origin';
import { MIB, SECOND } from '../../model/units';
import { messageOf } from '../../util/errors';

/** Where Debian, Fedora, openSUSE and Alpine or BSD keep the authorities that they trust. */
const BUNDLE_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

const MACOS_KEYCHAIN = '/Library/Keychains/System.keychain';
/** By its full path, since Windows looks for a bare name in the current folder first. */
const POWERSHELL = path.join(
  process.env.SystemRoot ?? 'C:\\Windows',
  'System32/WindowsPowerShell/v1.0/powershell.exe',
);
const WINDOWS_SCRIPT = String.raw`Get-ChildItem Cert:\CurrentUser\Root | ForEach-Object {
  '-----BEGIN CERTIFICATE-----'
  [Convert]::ToBase64String($_.RawData, 'InsertLineBreaks')
  '-----END CERTIFICATE-----'
}`;

/** Trusts Node's own authorities, the system's and the extra ones. It takes tens of milliseconds. */
export function createTrust(extra: readonly string[], logger: Logger): tls.SecureContext {
  // One at a time, because OpenSSL drops whatever follows a damaged certificate in a bundle.
  const added = [...systemBundles(logger), ...extra].flatMap(
    (bundle) => bundle.match(PEM_CERTIFICATE) ?? [],
  );
  return tls.createSecureContext({ ca: [...tls.rootCertificates, ...added] });
}

function systemBundles(logger: Logger): string[] {
  try {
    if (process.platform === 'darwin' || process.platform === 'win32') return readSystemStore();
    const file = [process.env.SSL_CERT_FILE ?? '', ...BUNDLE_FILES].find((each) =>
      existsSync(each),
    );
    return file === undefined ? [] : [readFileSync(file, 'utf8')];
  } catch (error) {
    logger.warn(`The system's certificate authorities could not be read: ${messageOf(error)}`);
    return [];
  }
}

function readSystemStore(): string[] {
  // Node has this from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  if (getCACertificates) return getCACertificates('system');
  return process.platform === 'darwin'
    ? [run('/usr/bin/security', ['find-certificate', '-a', '-p', MACOS_KEYCHAIN])]
    : [run(POWERSHELL, ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_SCRIPT])];
}

function run(program: string, args: string[]): string {
  const limits = { timeout: 10 * SECOND, maxBuffer: 16 * MIB };
  return execFileSync(program, args, { ...limits, encoding: 'utf8', windowsHide: true });
}
