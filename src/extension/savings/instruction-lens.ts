import * as vscode from 'vscode';
import { daysCovered, MONTH_DAYS } from '../../model/savings';
import { sectionCosts } from '../../model/section-costs';
import type { Subject } from '../../model/subjects';
import { DAY, SECOND, toTimestamp, type Ms } from '../../model/units';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';

const FILES = {
  scheme: 'file',
  pattern: '**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override,GEMINI}.md',
};
/** A month's figures move slowly, and a working agent sends events all the time. */
const REFRESH_AFTER: Ms = 10 * SECOND;

interface Month {
  subjects: Subject[];
  days: number;
}

async function loadMonth({ api }: EngineLink, workspace: string | undefined): Promise<Month> {
  const selection = { workspace, since: toTimestamp(Date.now() - MONTH_DAYS * DAY) };
  const [{ subjects }, { sessions }] = await Promise.all([
    api.get('/api/subjects', selection),
    api.get('/api/sessions', { ...selection, sort: 'started', order: 'asc', limit: 1 }),
  ]);
  const age = sessions[0] ? Date.now() - Date.parse(sessions[0].startedAt) : 0;
  const instructions = subjects.filter(({ kind }) => kind === 'instructions');
  return { subjects: instructions, days: daysCovered(Math.min(MONTH_DAYS, age / DAY)) };
}

/** Puts its tokens and its cost a month above each heading of an instruction file. */
export const instructionLens: Feature = ({ link }) => {
  const changed = new vscode.EventEmitter<void>();
  const months = new Map<string | undefined, Promise<Month | null>>();
  let timer: NodeJS.Timeout | undefined;

  function refresh(): void {
    clearTimeout(timer);
    timer = undefined;
    months.clear();
    changed.fire();
  }

  async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    // A file outside the window's folders, such as the user's own, is paid for in every workspace.
    const workspace = vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath;
    // Sizes need no engine.
    const loading = months.get(workspace) ?? loadMonth(link, workspace).catch(() => null);
    months.set(workspace, loading);
    const { subjects = [], days = MONTH_DAYS } = (await loading) ?? {};
    const own = subjects.filter(({ path }) => {
      return path !== null && vscode.Uri.file(path).fsPath === document.uri.fsPath;
    });
    return sectionCosts(document.getText(), own, days).map(({ line, text }) => {
      const tooltip = `What this section costs at its present size, going by the last ${days} days.`;
      const command = { title: text, tooltip, command: 'tracepane.showSavings' };
      return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command);
    });
  }

  return [
    changed,
    { dispose: () => clearTimeout(timer) },
    link.onEvent(({ type }) => {
      if (type !== 'status' && months.size > 0) timer ??= setTimeout(refresh, REFRESH_AFTER);
    }),
    vscode.languages.registerCodeLensProvider(FILES, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses,
    }),
  ];
};
