import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, type ConnectionOptions, rootCertificates } from 'node:tls';
import type { Logger } from '../../model/logger';
import type { NetworkSettings } from '../../model/origin';
import { SECOND } from '../../model/units';
import { createTrust } from '../../relay/network/certificates';
import { dial } from '../../relay/network/dial';
import { bareHost } from '../../relay/network/loopback';
import { proxyFor } from '../../relay/network/proxy';

const DIAL_TIMEOUT = 10 * SECOND;

/** Authorities that cannot be read show as a failed export, which names the certificate. */
const SILENT: Logger = { info: () => undefined, warn: () => undefined, error: () => undefined };

/** The exporter reads these variables only for an agent of its own. */
function exporterFile(name: string): string | undefined {
  const { env } = process;
  const file = env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || env[`OTEL_EXPORTER_OTLP_${name}`];
  return file ? readFileSync(file, 'utf8') : undefined;
}

function trustOf({ extraCertificates = [] }: NetworkSettings): ConnectionOptions {
  const [ca, cert, key] = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map(exporterFile);
  if (!ca && !cert) return { secureContext: createTrust(extraCertificates, SILENT) };
  return { ca: ca ?? [...rootCertificates, ...extraCertificates], cert, key };
}

async function open(collector: URL, network: NetworkSettings): Promise<Duplex> {
  if (proxyFor(collector, network)?.protocol.startsWith('socks')) {
    throw new Error('spans cannot go through a SOCKS proxy. Name the collector in NO_PROXY');
  }
  const dialling = new AbortController();
  const deadline = setTimeout(() => dialling.abort(), DIAL_TIMEOUT);
  const socket = await dial(collector, network, SILENT, dialling.signal).finally(() => {
    clearTimeout(deadline);
  });
  if (collector.protocol === 'http:') return socket;
  const host = bareHost(collector.hostname);
  return connect({ socket, host, servername: isIP(host) ? '' : host, ...trustOf(network) });
}

/** Reaches a collector by the proxy, and with the authorities, that the relay would use. */
export function agentFor(collector: URL, network: NetworkSettings): http.Agent {
  const agent = collector.protocol === 'https:' ? new https.Agent() : new http.Agent();
  agent.createConnection = (_, callback) => {
    // Node's types demand a socket even beside an error.
    const done = callback as (error: unknown, socket?: Duplex) => void;
    open(collector, network).then((socket) => done(null, socket), done);
    return undefined;
  };
  return agent;
}
