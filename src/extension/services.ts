import * as vscode from 'vscode';
import type { ShimTarget } from '../launch';
import { LaunchedTerminals } from './capture/launched-terminals';
import { TerminalCapture } from './capture/terminal-capture';
import { EngineLink } from './engine/link';
import { WindowOrigin } from './engine/window-origin';
import { TracePanel } from './panel/trace-panel';
import { RecentSessions } from './sessions/recent';
import { Waits } from './sessions/waits';

/** What the features of one window share. */
export interface Services {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  dataDir: string;
  shimTarget: ShimTarget;
  link: EngineLink;
  origin: WindowOrigin;
  capture: TerminalCapture;
  terminals: LaunchedTerminals;
  sessions: RecentSessions;
  waits: Waits;
  panel: TracePanel;
  /** The demo has an engine of its own, which is reached only while its panel is open. */
  demoLink: EngineLink;
  demoPanel: TracePanel;
}

/** Registers one feature, and gives what must be disposed of with the extension. */
export type Feature = (services: Services) => { dispose(): unknown }[];

export function createServices(context: vscode.ExtensionContext, dataDir: string): Services {
  function owned<T extends vscode.Disposable>(service: T): T {
    context.subscriptions.push(service);
    return service;
  }

  const distDir = context.asAbsolutePath('dist');
  const scriptPath = context.asAbsolutePath('dist/shim.js');
  const shimTarget = { dataDir, nodePath: process.execPath, scriptPath };
  const log = owned(vscode.window.createOutputChannel('Tracepane', { log: true }));

  const link = owned(new EngineLink({ dataDir, distDir }, log));
  const origin = owned(new WindowOrigin(link, context, log));
  const capture = owned(new TerminalCapture({ context, link, origin, shimTarget, log }));
  const terminals = owned(new LaunchedTerminals(origin));
  const sessions = owned(new RecentSessions(link, log));
  const waits = owned(new Waits({ link, sessions, terminals }, log));
  const panel = owned(new TracePanel(context, link, terminals));

  const demoLink = owned(new EngineLink({ dataDir, distDir, demo: true }, log));
  const demoPanel = owned(new TracePanel(context, demoLink, terminals));
  // Carries the user's prices to the demo too.
  owned(new WindowOrigin(demoLink, context, log));

  return {
    context,
    log,
    dataDir,
    shimTarget,
    link,
    origin,
    capture,
    terminals,
    sessions,
    waits,
    panel,
    demoLink,
    demoPanel,
  };
}
