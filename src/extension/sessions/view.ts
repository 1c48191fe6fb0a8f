import * as vscode from 'vscode';
import { formatCount, plural } from '../../model/format';
import type { Session } from '../../model/trace';
import { describeReading, foundToOffer } from '../../model/transcript-choice';
import { command, setContext } from '../common/commands';
import type { Feature } from '../services';
import { fileDrops } from '../transfer/import';
import { AgentRow, agentRows, olderSessionsRow, type Row, SessionRow } from './items';

/** The Sessions view: this workspace's sessions and then the others, each with its agents. */
export const sessionsView: Feature = ({ link, sessions, terminals, waits, panel }) => {
  const changed = new vscode.EventEmitter<void>();
  /** With a session's last revision, the engine leaves out the calls, which are not needed here. */
  const revisions = new Map<string, string>();

  function sessionRows(): Row[] {
    const all = [...sessions.here, ...sessions.elsewhere];
    const needsUser = ({ attention }: Session) => Number(attention !== null);
    all.sort((first, second) => needsUser(second) - needsUser(first));
    const rows = all.map((session) => {
      return new SessionRow(session, terminals.terminalOf(session.originId) !== undefined);
    });
    return sessions.hasMore ? [...rows, olderSessionsRow()] : rows;
  }

  async function agentsOf(sessionId: string): Promise<Row[]> {
    const since = revisions.get(sessionId);
    const detail = await link.api.get('/api/sessions/:id', { id: sessionId, since });
    revisions.set(sessionId, detail.revision);
    return agentRows(sessionId, detail.agents, null);
  }

  const provider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: (row) => row,
    getChildren(row) {
      if (row instanceof AgentRow) return row.children;
      // A session that has just been deleted or merged goes with the next refresh.
      if (row instanceof SessionRow) return agentsOf(row.session.id).catch(() => []);
      return sessionRows();
    },
  };

  const view = vscode.window.createTreeView('tracepane.sessions', {
    treeDataProvider: provider,
    dragAndDropController: fileDrops(panel),
  });

  return [
    changed,
    view,
    link.onEvent((event) => {
      if (event.type !== 'status') return;
      // The manifest's welcome text cannot hold a number.
      const found = foundToOffer(event.status.transcripts);
      view.title = found > 0 ? `${formatCount(found)} found` : 'Sessions';
      const reading = event.status.transcripts?.reading;
      view.message = reading ? describeReading(reading) : undefined;
    }),
    terminals.onDidChange(() => changed.fire()),
    waits.onDidChange(() => {
      const value = waits.all.length;
      const tooltip = `${plural(value, 'agent needs', 'agents need')} you`;
      view.badge = value > 0 ? { value, tooltip } : undefined;
    }),
    sessions.onDidChange(() => {
      setContext('tracepane.sessionsLoaded', true);
      changed.fire();
    }),
    command('tracepane.revealTerminal', (row?: { session: Pick<Session, 'originId'> }) => {
      terminals.terminalOf(row?.session.originId ?? null)?.show();
    }),
  ];
};
