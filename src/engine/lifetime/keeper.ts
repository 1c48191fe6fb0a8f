import { spawn } from 'node:child_process';
import path from 'node:path';
import type { Writable } from 'node:stream';
import type { OriginRoute } from '../../attach/control';
import type { Logger } from '../../model/logger';
import { SECOND } from '../../model/units';
import type { LaunchRecord } from '../origins/records';

/** What the engine tells its keeper, as one line of JSON for each change. */
export interface KeeperOrders {
  dataDir: string;
  /** They start an engine like this one, on its port. */
  flags: string[];
  launches: (Pick<LaunchRecord, 'id' | 'pid' | 'processMark'> & { route: OriginRoute })[];
}

const RESPAWN_DELAY = SECOND;

/**
 * A shim becomes its agent, so nothing of ours is left there to start a dead engine again. While
 * launches depend on it, the engine therefore runs a second, small process that waits for its end.
 */
export class Keeper {
  private input: Writable | null = null;
  private launches: KeeperOrders['launches'] = [];
  private sent = '';
  private isReleased = false;

  constructor(
    private readonly engine: Omit<KeeperOrders, 'launches'>,
    private readonly logger: Logger,
  ) {}

  /** With no launch, the keeper leaves and starts nothing. */
  watchOver(launches: LaunchRecord[]): void {
    this.launches = launches.map(({ id, pid, processMark, network, upstreams }) => {
      const { httpProxy, httpsProxy } = network;
      return { id, pid, processMark, route: { network: { httpProxy, httpsProxy }, upstreams } };
    });
    this.send();
  }

  /** Lets the keeper act as if this engine had ended. It is told nothing more. */
  release(): void {
    this.isReleased = true;
    this.input?.end();
  }

  /** No engine is to follow this one. */
  dismiss(): void {
    this.watchOver([]);
    this.release();
  }

  private send(): void {
    if (this.isReleased) return;
    const { engine, launches } = this;
    if (launches.length > 0) this.input ??= this.start();
    const orders = JSON.stringify({ ...engine, launches } satisfies KeeperOrders);
    if (orders !== this.sent) this.input?.write(`${orders}\n`);
    this.sent = orders;
    if (launches.length > 0) return;
    this.input?.end();
    this.input = null;
  }

  private start(): Writable {
    const child = spawn(process.execPath, [path.join(__dirname, 'keeper.js')], {
      cwd: path.parse(this.engine.dataDir).root,
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      windowsHide: true,
    });
    child.unref();
    child.on('error', (error) => this.logger.warn(`The keeper did not start: ${error.message}`));
    // A broken pipe is followed by the keeper's exit.
    child.stdin.on('error', () => undefined);
    child.on('exit', () => {
      if (this.input !== child.stdin) return;
      this.input = null;
      setTimeout(() => this.send(), RESPAWN_DELAY).unref();
    });
    this.sent = '';
    return child.stdin;
  }
}
