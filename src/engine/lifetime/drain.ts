import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Ms, SECOND } from '../../model/units';
import type { Relay } from '../../relay';

const POLL_INTERVAL = 25;
/** A client that reuses a connection mostly does so right after a reply. */
const QUIET_TIME: Ms = SECOND / 2;

async function waitWhile(isBusy: () => boolean, limit: Ms): Promise<void> {
  const deadline = performance.now() + limit;
  while (isBusy() && performance.now() < deadline) await sleep(POLL_INTERVAL);
}

/** Waits until no call is in flight, or the time is up. */
export function drainCalls(relay: Relay, limit: Ms): Promise<void> {
  return waitWhile(() => relay.activeCalls > 0, limit);
}

/**
 * Also sees clients off the connections that they keep open, so that no call can start on one just
 * before the process ends. One that starts while it waits is served, and closes its connection.
 */
export async function drainConnections(server: Server, relay: Relay, limit: Ms): Promise<void> {
  const isRecent = () => Math.abs(Date.now() - (relay.lastCallAt ?? 0)) < QUIET_TIME;
  await waitWhile(() => relay.activeCalls > 0 || isRecent(), limit);
  server.closeIdleConnections();
}

/** Waits until no launch lives and no call is in flight. */
export function drainLaunches(origins: { hasLiveLaunch: boolean }, relay: Relay): Promise<void> {
  return waitWhile(() => origins.hasLiveLaunch || relay.activeCalls > 0, Infinity);
}
