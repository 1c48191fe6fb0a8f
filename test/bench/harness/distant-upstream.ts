import { once } from 'node:events';
import https from 'node:https';
import net from 'node:net';
import { privateAuthority } from '../../support/certificates';
import { replyEvents, SERIAL_HEADER } from './traffic';

async function listen(server: net.Server): Promise<number> {
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** Passes bytes on after half a round trip, and none before `notBefore`. */
function delay(from: net.Socket, to: net.Socket, roundTripMs: number, notBefore: Promise<unknown>) {
  const later = (step: () => void) => void notBefore.then(() => setTimeout(step, roundTripMs / 2));
  from.setNoDelay(true).on('error', () => undefined);
  from.on('data', (bytes) => later(() => to.write(bytes)));
  from.on('close', () => later(() => to.destroy()));
}

/** The provider behind TLS, at the far end of a slow line. It counts the connections that it gets. */
export async function startDistantUpstream(roundTripMs: number) {
  const authority = await privateAuthority('Benchmark');
  const options = { ...(await authority.issue('127.0.0.1')), keepAliveTimeout: 0 };
  const providerPort = await listen(
    https.createServer(options, (request, response) => {
      request.resume().on('end', () => {
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        response.end(replyEvents(Number(request.headers[SERIAL_HEADER])).join(''));
      });
    }),
  );

  let connections = 0;
  const port = await listen(
    net.createServer((near) => {
      connections++;
      const far = net.connect(providerPort, '127.0.0.1');
      // TCP's own handshake takes no time on loopback.
      const connected = new Promise((done) => setTimeout(done, roundTripMs));
      delay(near, far, roundTripMs, connected);
      delay(far, near, roundTripMs, connected);
    }),
  );
  return {
    url: `https://127.0.0.1:${port}`,
    authority: authority.pem,
    connections: () => connections,
  };
}
