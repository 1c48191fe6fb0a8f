import { createServer, type Server } from 'node:http';
import { DAY, KIB } from '../model/units';

/** Far above any provider's limit, so that it is never we who refuse. */
const MAX_HEADER_BYTES = 256 * KIB;

/** A server with no timeout: calls are silent for minutes, and clients close their own sockets. */
export function createHttpServer(): Server {
  const server = createServer({
    requestTimeout: 0,
    headersTimeout: 0,
    keepAliveTimeout: 0,
    connectionsCheckingInterval: DAY,
    maxHeaderSize: MAX_HEADER_BYTES,
  });
  server.maxHeadersCount = 0;
  return server;
}
