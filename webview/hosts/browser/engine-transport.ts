import { createParser } from 'eventsource-parser';
import { requestOf, type ApiRequest, type ApiResponse } from '../../../src/api/client';
import type { EngineEvent } from '../../../src/model/api';
import { SECOND } from '../../../src/model/units';
import type { HostMessage } from '../../core/transport';
import { follow, requestEngine } from './engine-api';
import { PageTransport } from './page-transport';
import { checkSignIn } from './sign-in';

type Listener = (message: HostMessage) => void;

const RETRY_DELAY = SECOND;
const UNAUTHORISED = 401;

function whenShown(): Promise<unknown> {
  return new Promise((resolve) => {
    if (!document.hidden) resolve(null);
    else document.addEventListener('visibilitychange', resolve, { once: true });
  });
}

/** Resolves when the engine ends the stream, and rejects when it breaks. */
async function readEvents(listener: Listener, signal: AbortSignal): Promise<void> {
  const response = await fetch(requestOf('GET /api/events', {}).path, { signal });
  if (response.status === UNAUTHORISED) await checkSignIn();
  if (!response.ok) return;

  listener({ type: 'connection', connection: 'up' });
  const parser = createParser({
    onEvent: ({ data }) => listener({ type: 'event', event: JSON.parse(data) as EngineEvent }),
  });
  await follow(response, (text) => parser.feed(text));
}

/** Reaches the engine that served the page. */
export class EngineTransport extends PageTransport {
  async request(request: ApiRequest, signal?: AbortSignal): Promise<ApiResponse> {
    const response = await requestEngine(request, signal);
    if (response.status === UNAUTHORISED) await checkSignIn();
    return response;
  }

  protected listen(listener: Listener): void {
    void this.stayConnected(listener);
  }

  /** A browser allows six connections to a host, so hidden tabs give way to one that connects. */
  private async stayConnected(listener: Listener): Promise<never> {
    const tabs = new BroadcastChannel('tracepane');
    for (;;) {
      tabs.postMessage('connecting');
      const stream = new AbortController();
      const { signal } = stream;
      tabs.onmessage = () => document.hidden && stream.abort();
      await readEvents(listener, signal).catch(() => undefined);
      if (!signal.aborted) {
        listener({ type: 'connection', connection: 'down' });
        await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
      }
      await whenShown();
    }
  }
}
