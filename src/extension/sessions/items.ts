import * as vscode from 'vscode';
import type { SessionListing } from '../../model/api';
import { stateOf } from '../../model/attention';
import { formatWhen, oneLine } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import type { Agent, Session, SessionStatus } from '../../model/trace';
import { currentWorkspace } from '../common/workspace';
import { costOf, joinFacts, sessionLines, titleOf, totalsLines } from './describe';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const OWN_CALLS = 'Its own calls, without those of its subagents';

type Icon = [icon: string, colour?: string];

const STATUS_ICONS: Record<SessionStatus, Icon> = {
  running: ['loading~spin'],
  waiting: ['comment'],
  ok: ['check'],
  error: ['error', 'errorForeground'],
};

function iconOf({ status, attention, noResultYet }: Session): Icon {
  if (attention) return ['bell-dot', 'list.warningForeground'];
  return noResultYet ? ['watch'] : STATUS_ICONS[status];
}

/** A row of the Sessions view. Choosing it opens the panel at its place. */
export class Row extends vscode.TreeItem {
  constructor(
    label: string,
    readonly place: Place,
  ) {
    super(label);
    this.command = { command: 'tracepane.openPanel', title: 'Open', arguments: [{ place }] };
  }
}

export class SessionRow extends Row {
  constructor(
    readonly session: SessionListing,
    hasTerminal: boolean,
  ) {
    // VS Code cuts a row from its end, and the title is what can best be spared.
    super(joinFacts([costOf(session), titleOf(session)]), {
      view: 'session',
      sessionId: session.id,
    });
    const otherFolder = session.workspace !== currentWorkspace() && session.workspaceName;
    const [icon, colour] = iconOf(session);
    this.id = session.id;
    this.description = joinFacts([
      (session.attention !== null || session.noResultYet) && stateOf(session),
      session.pinned && 'pinned',
      otherFolder,
      formatWhen(session.startedAt),
    ]);
    this.tooltip = sessionLines(session).join('\n');
    this.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    this.collapsibleState = session.agentCount > 1 ? Collapsed : None;
    this.contextValue = `session${hasTerminal ? 'InTerminal' : ''}${session.pinned ? 'Pinned' : ''}`;
  }
}

export class AgentRow extends Row {
  readonly children: AgentRow[];

  constructor(sessionId: string, agent: Agent, agents: Agent[]) {
    super(agent.name, { view: 'session', sessionId, agentId: agent.id });
    const task = agent.description && oneLine(agent.description);
    this.children = agentRows(sessionId, agents, agent.id);
    this.id = `${sessionId}/${agent.id}`;
    this.description = joinFacts([costOf(agent), task]);
    this.tooltip = [joinFacts([agent.name, task]), ...totalsLines(agent), OWN_CALLS].join('\n');
    this.iconPath = new vscode.ThemeIcon(agent.parentId === null ? 'hubot' : 'type-hierarchy-sub');
    this.collapsibleState = this.children.length > 0 ? Expanded : None;
  }
}

export function agentRows(sessionId: string, agents: Agent[], parentId: string | null): AgentRow[] {
  const children = agents.filter((agent) => agent.parentId === parentId);
  return children.map((agent) => new AgentRow(sessionId, agent, agents));
}

export function olderSessionsRow(): Row {
  const row = new Row('Show all sessions', { view: 'sessions' });
  row.iconPath = new vscode.ThemeIcon('ellipsis');
  return row;
}
