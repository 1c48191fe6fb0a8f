import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Api } from '../../api/client';
import {
  ensureEngine,
  wasStoppedByUser,
  type EngineClient,
  type StartOptions,
  type WindowEvent,
} from '../../attach';
import { demoDirectory } from '../../config/paths';
import type { EngineEvent, Status } from '../../model/api';
import type { Logger } from '../../model/logger';
import { MINUTE, SECOND } from '../../model/units';
import { messageOf } from '../../util/errors';
import { Service } from '../common/service';

export type LinkState =
  | { kind: 'connecting' }
  | { kind: 'up'; engine: EngineClient }
  | { kind: 'stopped' }
  | { kind: 'failed'; cause: string };

/** How often a window looks for an engine that someone else started. */
const LOOK_INTERVAL = 2 * SECOND;
/** The wait after a failed start doubles up to this. */
const LONGEST_RETRY = MINUTE;
/** An engine that dies this often within `CRASH_WINDOW` is not worth pointing terminals at. */
const MAX_CRASHES = 5;
const CRASH_WINDOW = 30 * SECOND;

/** Keeps a window attached to an engine, and starts it again unless the user stopped it. */
export class EngineLink extends Service {
  private readonly events = this.own(new vscode.EventEmitter<EngineEvent>());
  readonly onEvent = this.events.event;
  readonly isDemo: boolean;
  readonly directory: string;
  state: LinkState = { kind: 'connecting' };
  /** The latest that the engine sent. */
  status: Status | null = null;
  private attachment = new AbortController();
  private losses: number[] = [];

  constructor(
    private readonly options: StartOptions,
    private readonly log: Logger,
  ) {
    super();
    this.isDemo = options.demo ?? false;
    this.directory = this.isDemo ? demoDirectory(options.dataDir) : options.dataDir;
  }

  /** Attaches, and starts the engine even if the user had stopped it. */
  connect(): void {
    if (this.state.kind === 'up') return;
    this.attachment.abort();
    this.attachment = new AbortController();
    this.losses = [];
    this.enter({ kind: 'connecting' });
    void this.stayAttached(this.attachment.signal);
  }

  /** Lets go of the engine, which runs on for as long as others need it. */
  disconnect(): void {
    this.attachment.abort();
    this.enter({ kind: 'stopped' });
  }

  /** Waits out a start or restart, and throws if there is no engine to be had. */
  async engine(): Promise<EngineClient> {
    while (this.state.kind === 'connecting') await this.nextChange();
    if (this.state.kind === 'up') return this.state.engine;
    if (this.state.kind === 'failed') throw new Error(this.state.cause);
    throw new Error("Tracepane's engine is stopped.");
  }

  /** The engine runs git for a window only once its user has trusted the workspace. */
  get isRestricted(): boolean {
    return !vscode.workspace.isTrusted;
  }

  /** Reaches whichever engine is up when a request is made. */
  readonly api = new Api(async (request, signal) => (await this.engine()).answer(request, signal));

  override dispose(): void {
    this.attachment.abort();
    super.dispose();
  }

  private async stayAttached(signal: AbortSignal): Promise<void> {
    let reach: () => Promise<EngineClient | null> = () => ensureEngine(this.options);
    let retryDelay = LOOK_INTERVAL;
    while (!signal.aborted) {
      try {
        const engine = await reach();
        if (engine) await this.follow(engine, signal);
        else await this.rest({ kind: 'stopped' }, LOOK_INTERVAL, signal);
        retryDelay = LOOK_INTERVAL;
        reach = () => this.reachAgain();
      } catch (error) {
        await this.rest({ kind: 'failed', cause: messageOf(error) }, retryDelay, signal);
        retryDelay = Math.min(2 * retryDelay, LONGEST_RETRY);
      }
    }
  }

  private async reachAgain(): Promise<EngineClient | null> {
    if (await wasStoppedByUser(this.directory)) return null;
    this.losses = this.losses.filter((time) => performance.now() - time < CRASH_WINDOW);
    if (this.losses.length >= MAX_CRASHES) throw new Error('The engine keeps crashing.');
    return ensureEngine(this.options);
  }

  /** Resolves when the engine has gone. */
  private async follow(engine: EngineClient, signal: AbortSignal): Promise<void> {
    const close = () => engine.close();
    signal.addEventListener('abort', close);
    try {
      const stream = await engine.events((event) => this.receive(event));
      signal.throwIfAborted();
      this.log.info(`Attached to engine ${engine.file.version} on port ${engine.file.port}.`);
      this.enter({ kind: 'up', engine });
      await stream.closed;
      signal.throwIfAborted();
      this.log.info('The engine has gone.');
      this.losses.push(performance.now());
      this.enter({ kind: 'connecting' });
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  }

  private async rest(state: LinkState, delay: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    if (state.kind === 'failed') this.log.error(state.cause);
    this.enter(state);
    await sleep(delay);
  }

  private receive(event: WindowEvent): void {
    if (event.type === 'launch' || event.type === 'window') return;
    if (event.type === 'status') this.status = event.status;
    this.events.fire(event);
  }

  private enter(state: LinkState): void {
    if (state.kind === 'stopped' && this.state.kind === 'stopped') return;
    if (state.kind !== 'up') this.status = null;
    this.state = state;
    this.changed.fire();
  }
}
