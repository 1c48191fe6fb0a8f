import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import {
  RefusedError,
  type EngineClient,
  type Launch,
  type WindowEvent,
  type WindowState,
} from '../../attach';
import { upstreamsFromEnvironment } from '../../config/variables';
import type { Logger } from '../../model/logger';
import { agentHomesOf } from '../../model/transcript-choice';
import { SECOND } from '../../model/units';
import { messageOf } from '../../util/errors';
import { coalesce } from '../common/coalesce';
import { TERMINAL_ENV_SETTING, terminalEnvironment } from '../common/environment';
import { Service } from '../common/service';
import { editorSettings, onDidChangeSettings } from '../common/settings';
import { currentWorkspace } from '../common/workspace';
import type { EngineLink } from './link';
import { windowNetwork } from './network';

export type OriginState =
  | { kind: 'unregistered' }
  | { kind: 'registered'; engine: EngineClient; window: WindowState }
  /** The engine cannot send calls where this window's settings say. */
  | { kind: 'refused'; cause: string };

const ID_LENGTH = 10;
const RETRY_DELAY = 2 * SECOND;

/** The same after a reload or a restart, since open terminals keep it in their base URL. */
function originIdOf(context: vscode.ExtensionContext): string {
  const identity = `${context.globalStorageUri.fsPath}\n${currentWorkspace() ?? ''}`;
  return `w${createHash('sha256').update(identity).digest('hex').slice(0, ID_LENGTH)}`;
}

/** This window as the engine knows it: its workspace, network, settings and pause. */
export class WindowOrigin extends Service {
  private readonly launches = this.own(new vscode.EventEmitter<Launch>());
  /** An agent that was launched from this window began or ended. */
  readonly onLaunch = this.launches.event;
  readonly id: string;
  state: OriginState = { kind: 'unregistered' };
  /** The engine that holds this window's event stream, and so counts it as alive. */
  private presentAt: EngineClient | null = null;
  /** Registers again, on which the engine takes in whatever has changed. */
  readonly refresh: () => void;

  constructor(
    private readonly link: EngineLink,
    context: vscode.ExtensionContext,
    private readonly log: Logger,
  ) {
    super();
    this.id = originIdOf(context);
    const update = (this.refresh = coalesce(() => this.update(), log));
    this.own(onDidChangeSettings(['tracepane', 'http', TERMINAL_ENV_SETTING], update));
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(update));
    this.own(
      link.onDidChange(() => {
        this.enter({ kind: 'unregistered' });
        update();
      }),
    );
  }

  get paused(): boolean {
    return this.state.kind === 'registered' && this.state.window.paused;
  }

  async setPaused(paused: boolean): Promise<void> {
    await this.register(await this.link.engine(), paused);
  }

  private async update(): Promise<void> {
    if (this.link.state.kind !== 'up') return;
    const { engine } = this.link.state;
    try {
      const window = await this.register(engine);
      await this.announce(engine);
      this.enter({ kind: 'registered', engine, window });
    } catch (error) {
      if (error instanceof RefusedError) {
        this.enter({ kind: 'refused', cause: error.message });
      } else {
        this.log.warn(`This window could not register: ${messageOf(error)}`);
        setTimeout(this.refresh, RETRY_DELAY);
      }
    }
  }

  private register(engine: EngineClient, paused?: boolean): Promise<WindowState> {
    return engine.registerWindow(this.id, {
      workspace: currentWorkspace(),
      network: windowNetwork(),
      upstreams: upstreamsFromEnvironment(process.env),
      homes: agentHomesOf(terminalEnvironment()),
      settings: editorSettings(),
      paused,
    });
  }

  private async announce(engine: EngineClient): Promise<void> {
    if (this.presentAt === engine) return;
    await engine.events((event) => this.receive(event), this.id);
    this.presentAt = engine;
  }

  private receive(event: WindowEvent): void {
    if (event.type === 'launch' && event.launch.windowId === this.id) {
      this.launches.fire(event.launch);
    } else if (event.type === 'window' && this.state.kind === 'registered') {
      this.enter({ ...this.state, window: event.window });
    }
  }

  private enter(state: OriginState): void {
    this.state = state;
    this.changed.fire();
  }
}
