import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { readSpans, saveSpan } from '../../attach/spans';
import { readText } from '../../launch';
import type { Span } from '../../model/transcript-choice';
import { messageOf } from '../../util/errors';
import { UNCAPTURED_TERMINAL } from '../capture/uncaptured-terminal';
import { captureMode, onDidChangeSettings, settings } from '../common/settings';
import { workspaceFolders } from '../common/workspace';
import type { Feature, Services } from '../services';

/** Far less than an agent takes to make its first call. */
const SHELL_POLL_INTERVAL = 200;

/** Saves a span, and has the engine take it in. */
export function note({ dataDir, origin, log }: Services, span: Span): void {
  try {
    saveSpan(dataDir, span);
    origin.refresh();
  } catch (error) {
    log.error(`Cannot note which transcripts to read: ${messageOf(error)}`);
  }
}

/** Begins or ends the one open span of a kind, folder and process. */
function keepOut(
  services: Services,
  { kind, folder, pid, from = Date.now() }: Pick<Span, 'kind' | 'folder' | 'pid'> & Partial<Span>,
  isKeptOut: boolean,
): void {
  const open = readSpans(services.dataDir).find((span) => {
    return span.to === null && span.kind === kind && span.folder === folder && span.pid === pid;
  });
  if (open && !isKeptOut) note(services, { ...open, to: Date.now() });
  if (!open && isKeptOut) note(services, { id: randomUUID(), kind, folder, pid, from, to: null });
}

/** Where capture is off, transcripts are not read either. */
export const captureOffSpans: Feature = (services) => {
  /** `from` is 0 where nobody knows since when the workspace has had it off. */
  function update(from: number): void {
    const { globalValue, workspaceValue } = settings().inspect('capture') ?? {};
    keepOut(services, { kind: 'off', folder: null }, globalValue === 'off');
    for (const folder of workspaceFolders()) {
      const isOff = captureMode() === 'off' && workspaceValue !== undefined;
      keepOut(services, { kind: 'off', folder, from }, isOff);
    }
  }

  update(0);
  return [
    onDidChangeSettings(['tracepane.capture'], () => update(Date.now())),
    vscode.workspace.onDidChangeWorkspaceFolders(() => update(Date.now())),
  ];
};

/** Where the system does not say, a shell counts as busy. */
function hasChildren(pid: number): boolean {
  return readText(`/proc/${pid}/task/${pid}/children`)?.trim() !== '';
}

/**
 * A transcript does not say which terminal it came from, and a command can change its folder. So no
 * transcript is read of the time in which an uncaptured terminal runs a command.
 */
export const uncapturedSpans: Feature = (services) => {
  const polls = new Map<vscode.Terminal, NodeJS.Timeout>();

  async function setBusy(terminal: vscode.Terminal, isBusy: boolean): Promise<void> {
    const pid = terminal.name === UNCAPTURED_TERMINAL ? await terminal.processId : undefined;
    if (pid !== undefined) keepOut(services, { kind: 'uncaptured', folder: null, pid }, isBusy);
  }

  function stopPolling(terminal: vscode.Terminal): void {
    clearInterval(polls.get(terminal));
    polls.delete(terminal);
  }

  /** Until the shell reports a command of its own, which in a remote window it never does. */
  async function poll(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (pid === undefined || terminal.name !== UNCAPTURED_TERMINAL) return;
    let wasBusy: boolean | undefined;
    const look = () => {
      const isBusy = hasChildren(pid);
      if (isBusy !== wasBusy) void setBusy(terminal, isBusy);
      wasBusy = isBusy;
    };
    polls.set(terminal, setInterval(look, SHELL_POLL_INTERVAL));
  }

  function reported(terminal: vscode.Terminal, isBusy: boolean): void {
    stopPolling(terminal);
    void setBusy(terminal, isBusy);
  }

  for (const terminal of vscode.window.terminals) void poll(terminal);
  return [
    vscode.window.onDidOpenTerminal((terminal) => void poll(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => reported(terminal, false)),
    vscode.window.onDidStartTerminalShellExecution(({ terminal }) => reported(terminal, true)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal }) => reported(terminal, false)),
    { dispose: () => [...polls.keys()].forEach(stopPolling) },
  ];
};
