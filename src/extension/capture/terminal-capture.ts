import { delimiter } from 'node:path';
import * as vscode from 'vscode';
import {
  baseUrlHazards,
  commandsToShim,
  findDotenvConflicts,
  pathAfterRcFiles,
  pathOf,
  relayUrlOf,
  terminalSetup,
  writeShims,
  type DotenvConflict,
  type ShimTarget,
  type TerminalOptions,
  type TerminalSetup,
} from '../../launch';
import type { Logger } from '../../model/logger';
import { messageOf } from '../../util/errors';
import { coalesce } from '../common/coalesce';
import { terminalEnvironment } from '../common/environment';
import { Service } from '../common/service';
import { captureMode, onDidChangeSettings, shimCommandsSetting } from '../common/settings';
import { workspaceFolders } from '../common/workspace';
import type { EngineLink } from '../engine/link';
import type { WindowOrigin } from '../engine/window-origin';
import { syncCollection } from './collection';

export type CaptureState =
  /** Terminals keep the variables that they had, since the engine comes back on its port. */
  | { kind: 'starting' }
  | { kind: 'on'; options: TerminalOptions; setup: TerminalSetup; commands: string[] }
  | { kind: 'off' }
  | { kind: 'stopped' }
  | { kind: 'failed'; cause: string };

interface Dependencies {
  context: vscode.ExtensionContext;
  link: EngineLink;
  origin: WindowOrigin;
  shimTarget: ShimTarget;
  log: Logger;
}

/** Gives new terminals and tasks their variables, for exactly as long as the relay can be used. */
export class TerminalCapture extends Service {
  state: CaptureState = { kind: 'starting' };
  /** Null when the workspace must be searched again. */
  private dotenv: DotenvConflict[] | null = null;
  /** What the user's rc files make of PATH, which may have changed since the editor started. */
  private shellPath: string | null = null;

  constructor(private readonly dependencies: Dependencies) {
    super();
    const { context, origin, log } = dependencies;
    context.environmentVariableCollection.description =
      'Sends the calls of coding agents through the local recorder';

    const update = coalesce(() => this.update(), log);
    const searchAgain = () => {
      this.dotenv = null;
      update();
    };
    const dotenvFiles = this.own(vscode.workspace.createFileSystemWatcher('**/.env*'));
    this.own(dotenvFiles.onDidCreate(searchAgain));
    this.own(dotenvFiles.onDidChange(searchAgain));
    this.own(dotenvFiles.onDidDelete(searchAgain));
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(searchAgain));
    this.own(origin.onDidChange(update));
    this.own(onDidChangeSettings(['tracepane.capture', 'tracepane.shimCommands'], update));

    // An agent may have been installed since, and needs its shim.
    const askShell = coalesce(async () => {
      if (captureMode() === 'off') return;
      this.shellPath = await pathAfterRcFiles(vscode.env.shell, terminalEnvironment());
      update();
    }, log);
    this.own(vscode.window.onDidOpenTerminal(askShell));
    this.own(vscode.window.onDidOpenTerminal(update));
    if (vscode.window.terminals.length > 0) askShell();
    this.own(vscode.window.onDidEndTerminalShellExecution(update));
  }

  /** The state once the engine has started, or failed to. */
  async settled(): Promise<CaptureState> {
    while (this.state.kind === 'starting') await this.nextChange();
    return this.state;
  }

  private async update(): Promise<void> {
    const state = await this.decide();
    if (state.kind !== 'starting') {
      const variables = state.kind === 'on' ? state.setup.variables : [];
      syncCollection(this.dependencies.context.environmentVariableCollection, variables);
    }
    this.state = state;
    this.changed.fire();
  }

  private async decide(): Promise<CaptureState> {
    const { link, origin, shimTarget } = this.dependencies;
    const mode = captureMode();
    if (mode === 'off') return { kind: 'off' };
    if (link.state.kind === 'stopped' || link.state.kind === 'failed') return link.state;
    if (origin.state.kind === 'refused') return { kind: 'failed', cause: origin.state.cause };
    if (origin.state.kind === 'unregistered') return { kind: 'starting' };

    const env = terminalEnvironment();
    const folders = workspaceFolders();
    try {
      const { names } = shimCommandsSetting();
      const PATH = [pathOf(env), this.shellPath ?? []].flat().join(delimiter);
      const options: TerminalOptions = {
        mode,
        env,
        relayUrl: relayUrlOf(origin.state.engine, origin.id),
        windowId: origin.id,
        dotenv: mode === 'all' ? (this.dotenv ??= findDotenvConflicts(folders)) : [],
        hazards: mode === 'all' ? baseUrlHazards(env, folders) : [],
        shimDirectory: await writeShims(shimTarget, { ...env, PATH }, names),
      };
      const commands = await commandsToShim(env, names);
      return { kind: 'on', options, setup: terminalSetup(options), commands };
    } catch (error) {
      return { kind: 'failed', cause: `The shims could not be written: ${messageOf(error)}.` };
    }
  }
}
