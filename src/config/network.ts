import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { PEM_CERTIFICATE, type NetworkSettings } from '../model/origin';

/** Where Node, OpenSSL, Python and Codex clients look for a company's certificate authority. */
const CERTIFICATE_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CODEX_CA_CERTIFICATE',
];

/** The files and folders of certificate authorities that an environment names, absolute. */
export function certificateFiles(env: NodeJS.ProcessEnv): string[] {
  const named = CERTIFICATE_VARIABLES.map((name) => env[name] ?? '');
  const lists = [env.TRACEPANE_CA_FILES, env.SSL_CERT_DIR];
  const listed = lists.flatMap((list) => list?.split(path.delimiter) ?? []);
  return [...named, ...listed].filter(Boolean).map((file) => path.resolve(file));
}

/** Only the certificates: a bundle may also hold a private key, which must stay where it is. */
export function readCertificates(file: string): string[] {
  try {
    // Reading a pipe would block, or use it up.
    if (!statSync(file).isFile()) return [];
    return readFileSync(file, 'utf8').match(PEM_CERTIFICATE) ?? [];
  } catch {
    // Node, too, carries on without a file that it cannot read.
    return [];
  }
}

function filesAt(place: string): string[] {
  try {
    return readdirSync(place)
      .filter((name) => /\.(pem|crt|\d+)$/.test(name))
      .map((name) => path.join(place, name));
  } catch {
    return [place];
  }
}

/** How a program with this environment reaches the network. Lower case wins, as in curl. */
export function networkFromEnvironment(env: NodeJS.ProcessEnv): NetworkSettings {
  const read = (name: string) => env[name] || env[name.toUpperCase()] || undefined;
  const certificates = new Set(certificateFiles(env).flatMap(filesAt).flatMap(readCertificates));
  return {
    httpProxy: read('http_proxy') ?? read('all_proxy'),
    httpsProxy: read('https_proxy') ?? read('all_proxy'),
    noProxy: read('no_proxy'),
    extraCertificates: certificates.size > 0 ? [...certificates] : undefined,
  };
}
