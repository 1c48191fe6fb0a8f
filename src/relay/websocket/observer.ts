import { headerValue, type HeaderList } from '../../model/wire';
import type { Accepted } from '../accepted';
import type { PipeObserver } from '../pipe';

const RESPONSES_PATH = /^[^?]*\/responses\/?(\?|$)/;

export function isForResponses(path: string): boolean {
  return RESPONSES_PATH.test(path);
}

export function isWebSocket(responseHeaders: HeaderList): boolean {
  return headerValue(responseHeaders, 'upgrade')?.toLowerCase() === 'websocket';
}

/** Lists a connection of an unknown protocol as one call without bodies, as long as it lasts. */
export function plainObserver(accepted: Accepted, responseHeaders: HeaderList): PipeObserver {
  const tap = accepted.openTap('http');
  tap.requestEnd();
  tap.responseStart(101, responseHeaders);
  return { data: () => undefined, closed: () => tap.end('complete') };
}
