// The entry of `dist/keeper.js`. Its input is a pipe from the engine, which every system closes
// when the engine ends, however it ends.

import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { logFilePath } from '../../attach/engine-file';
import { findEngine, wasStoppedByUser } from '../../attach/find';
import { processMark } from '../../attach/process-mark';
import { ensureEngine } from '../../attach/start';
import { SECOND } from '../../model/units';
import { messageOf } from '../../util/errors';
import { createLogger } from '../log';
import type { KeeperOrders } from './keeper';

/** An engine that dies as it starts is not started again sooner than this. */
const SHORTEST_CYCLE = SECOND;
const LONGEST_RETRY = 30 * SECOND;

async function lastOrders(): Promise<KeeperOrders | null> {
  let orders: KeeperOrders | null = null;
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      orders = JSON.parse(line) as KeeperOrders;
    } catch {
      // The engine died in the middle of this line.
    }
  }
  return orders;
}

async function revive({ dataDir, flags, launches }: KeeperOrders): Promise<void> {
  const living = launches.filter((launch) => processMark(launch.pid) === launch.processMark);
  if (living.length === 0 || (await wasStoppedByUser(dataDir))) return;

  const engine =
    (await findEngine(dataDir)) ??
    (await ensureEngine({ dataDir, distDir: __dirname, inheritedFlags: flags }));
  try {
    for (const { id, route } of living) await engine.restoreLaunch(id, route);
  } finally {
    engine.close();
  }
}

async function main(): Promise<void> {
  const orders = await lastOrders();
  if (!orders?.launches.length) return;
  const logger = createLogger({ file: logFilePath(orders.dataDir), secrets: [] });
  await sleep(Math.max(0, SHORTEST_CYCLE - performance.now()));

  for (let delay = SHORTEST_CYCLE; ; delay = Math.min(2 * delay, LONGEST_RETRY)) {
    try {
      await revive(orders);
      return;
    } catch (error) {
      logger.error(`The engine could not be started again: ${messageOf(error)}`);
      await sleep(delay);
    }
  }
}

void main();
