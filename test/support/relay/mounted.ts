import http from 'node:http';
import { onTestFinished } from 'vitest';
import type { Origin } from '../../../src/model/origin';
import type { Tap } from '../../../src/model/recording';
import type { Ending, RequestHead } from '../../../src/model/wire';
import { createRelay, type RelayOptions } from '../../../src/relay';
import { Authority } from '../../../src/relay/tunnel/authority';
import { temporaryDirectory } from '../environment';
import { listenForTest } from './servers';

export const CAPTURE_KEY = 'made-up-capture-key-0123456789';

/** Keeps what it is told, and whether the request had ended before the call did. */
class MemoryTap implements Tap {
  request = '';
  response = '';
  requestEnded = false;
  status: number | null = null;
  ending: Ending | null = null;
  cause: string | undefined;

  constructor(readonly head: RequestHead) {}

  requestData(bytes: Uint8Array) {
    if (!this.ending) this.request += Buffer.from(bytes).toString();
  }

  requestEnd() {
    if (!this.ending) this.requestEnded = true;
  }

  responseStart(status: number) {
    this.status = status;
  }

  responseData(bytes: Uint8Array) {
    if (!this.ending) this.response += Buffer.from(bytes).toString();
  }

  end(ending: Ending, cause?: string) {
    this.ending = ending;
    this.cause = cause;
  }
}

export function windowOrigin(id: string, fields: Partial<Origin> = {}): Origin {
  return {
    id,
    kind: 'window',
    workspace: null,
    paused: false,
    network: {},
    upstreams: {},
    ...fields,
  };
}

/** The relay alone in this process until the test ends, with every provider's upstream at one URL. */
export async function mountRelay(upstream: string, options: Partial<RelayOptions> = {}) {
  const calls: MemoryTap[] = [];
  const origins = new Map<string, Origin>();
  const logged: string[] = [];
  const log = (message: string) => void logged.push(message);
  const refusals: string[] = [];
  const authority = new Authority(temporaryDirectory());
  const relay = createRelay({
    captureKey: CAPTURE_KEY,
    authority,
    onUncaptured: (originId) => void refusals.push(originId),
    taps: {
      open(head) {
        const tap = new MemoryTap(head);
        calls.push(tap);
        return tap;
      },
    },
    upstreams: () => ({
      anthropic: upstream,
      openai: upstream,
      chatgpt: upstream,
      gemini: upstream,
    }),
    network: () => ({}),
    origin: (id) => origins.get(id),
    logger: { info: log, warn: log, error: log },
    ...options,
  });

  const server = http.createServer((request, response) => relay.request(request, response));
  server.on('upgrade', (request, socket, head) => relay.upgrade(request, socket, head));
  server.on('connect', (request, _, head) => relay.connect(request, head));
  const { port, url } = await listenForTest(server);
  onTestFinished(() => relay.close());

  return {
    relay,
    port,
    url,
    calls,
    logged,
    authority,
    refusals,
    base: `${url}/c/${CAPTURE_KEY}/anthropic`,
    /** Registers or replaces a window, and gives the base URL of its terminals. */
    register(id: string, fields: Partial<Origin> = {}, provider = 'anthropic') {
      origins.set(id, windowOrigin(id, fields));
      return `${url}/c/${CAPTURE_KEY}.${id}/${provider}`;
    },
  };
}
