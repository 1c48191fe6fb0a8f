import { EventEmitter, once } from 'node:events';
import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../model/logger';
import { MINUTE, SECOND, type Ms } from '../model/units';
import type { Relay } from '../relay';
import type { Rules } from '../rules';
import { messageOf } from '../util/errors';
import type { EventHub } from './http/event-hub';
import type { Keeper } from './lifetime/keeper';
import type { Lock } from './lifetime/lock';
import type { OriginRegistry } from './origins/registry';
import type { Recording } from './recording';

/** A stop lets calls that are nearly done finish. */
const STOP_GRACE: Ms = 2 * SECOND;
/** The newer engine keeps its own records in memory for this long at most. */
const RECORDING_GRACE: Ms = 2 * MINUTE;
/** For last bytes that are still on their way to a client. */
const FLUSH_GRACE: Ms = SECOND;
/** A client that reuses a connection mostly does so right after a reply. */
const QUIET_TIME: Ms = SECOND / 2;
const POLL_INTERVAL: Ms = 25;

interface RunningParts {
  server: Server;
  lock: Lock;
  relay: Relay;
  rules: Rules;
  recording: Recording;
  origins: OriginRegistry;
  events: EventHub;
  keeper: Keeper;
  logger: Logger;
  /** Ends all that watches files or the clock. */
  stopWatching: () => Promise<void>;
}

async function waitWhile(isBusy: () => boolean, limit: Ms): Promise<void> {
  const deadline = performance.now() + limit;
  while (isBusy() && performance.now() < deadline) await sleep(POLL_INTERVAL);
}

/** The ways in which an engine leaves. Each takes its parts down in order, and only the first is taken. */
export class Departure {
  /** Resolves when nothing is left but to end the process. */
  readonly finished: Promise<void>;
  private readonly lifecycle = new EventEmitter<{ left: [] }>();
  private leaving: Promise<void> | null = null;

  constructor(private readonly parts: RunningParts) {
    this.finished = this.waitUntilFinished();
  }

  get hasBegun(): boolean {
    return this.leaving !== null;
  }

  /** `retire` leaves in `engine.json` what the next start is to find. */
  stop(reason: string, retire: () => Promise<void>): Promise<void> {
    return this.leave(`Stopping (${reason}).`, async () => {
      const { server, events, relay, recording, rules, origins, lock } = this.parts;
      await this.attempt(retire());
      server.close();
      events.close();
      await waitWhile(() => relay.activeCalls > 0, STOP_GRACE);
      // In this order the calls that are cut read as interrupted, and not as left by their client.
      await this.attempt(recording.closeJournals());
      await this.attempt(relay.close());
      rules.close();
      await this.attempt(recording.closeIndex());
      await origins.close();
      lock.release();
    });
  }

  /** Gives the port to a newer engine, and stays for as long as its own calls last. */
  handOver(): Promise<void> {
    return this.leave('Handing over to a newer engine.', async () => {
      const { server, events, relay, recording, origins, keeper, lock } = this.parts;
      await this.attempt(recording.closeIndex());
      await origins.close();
      server.close();
      lock.release();
      keeper.release();
      events.close();
      const tunnelsEnded = relay.drainTunnels();
      await this.drainConnections(RECORDING_GRACE);
      await this.attempt(recording.closeJournals());
      await this.drainConnections(Infinity);
      await tunnelsEnded;
    });
  }

  /** Another engine has the directory, on another port. Our agents keep this one, unrecorded. */
  serveOutLaunches(): Promise<void> {
    return this.leave('Another engine has taken the deleted data directory.', async () => {
      const { events, relay, recording, origins, keeper } = this.parts;
      keeper.dismiss();
      origins.stopSaving();
      events.close();
      await this.attempt(recording.closeIndex());
      await this.attempt(recording.closeJournals());
      await waitWhile(() => origins.hasLiveLaunch || relay.activeCalls > 0, Infinity);
    });
  }

  private leave(message: string, steps: () => Promise<void>): Promise<void> {
    if (this.leaving) return this.leaving;
    this.parts.logger.info(message);
    this.leaving = this.parts
      .stopWatching()
      .then(steps)
      .finally(() => this.lifecycle.emit('left'));
    return this.leaving;
  }

  /**
   * Also sees clients off the connections that they keep open, so that no call can start on one just
   * before the process ends. One that starts while it waits is served, and closes its connection.
   */
  private async drainConnections(limit: Ms): Promise<void> {
    const { relay, server } = this.parts;
    const isRecent = () => Math.abs(Date.now() - (relay.lastCallAt ?? 0)) < QUIET_TIME;
    await waitWhile(() => relay.activeCalls > 0 || isRecent(), limit);
    server.closeIdleConnections();
  }

  /** One step's failure must not leave an engine that holds the lock and serves nobody. */
  private async attempt(step: Promise<void>): Promise<void> {
    await step.catch((error: unknown) => this.parts.logger.error(messageOf(error)));
  }

  private async waitUntilFinished(): Promise<void> {
    const disconnected = new Promise((resolve) => this.parts.server.once('close', resolve));
    await once(this.lifecycle, 'left');
    await Promise.race([disconnected, sleep(FLUSH_GRACE)]);
  }
}
