import * as vscode from 'vscode';
import { formatTokens, plural } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import type { Quota } from '../../model/quota';
import type { Session } from '../../model/trace';
import { currentProblems } from '../engine/problems';
import type { Feature, Services } from '../services';
import { activeTerminalSession, latestFirst } from './current';
import { costOf, joinFacts, sessionLines } from './describe';
import { QuotaWatch } from './quota-watch';
import { isLive } from './recent';
import { cacheLines, quotaFigures, quotaLines } from './status-quota';
import { statusTooltip } from './status-tooltip';

interface Condition {
  icon: string;
  /** Shown in place of a session's figures. */
  label?: string;
  explanation: string;
}

function conditionOf({ capture: { state }, origin }: Services): Condition {
  if (state.kind === 'starting') return { icon: 'loading~spin', explanation: 'Starting.' };
  if (state.kind === 'failed') {
    return { icon: 'error', label: 'Not capturing', explanation: state.cause };
  }
  if (state.kind === 'stopped') {
    return {
      icon: 'debug-stop',
      label: 'Tracepane stopped',
      explanation: 'The engine is stopped.',
    };
  }
  if (origin.paused) {
    const explanation = "This workspace's calls are forwarded and not recorded.";
    return { icon: 'debug-pause', label: 'Recording paused', explanation };
  }
  if (state.kind === 'off') {
    const explanation = 'New terminals are not captured.';
    return { icon: 'circle-slash', label: 'Capture off', explanation };
  }
  return { icon: 'pulse', explanation: 'Recording the agents that run in terminals.' };
}

/** The latest session of the active terminal, or else the live one that was last active. */
function followedSession(services: Services): Session | undefined {
  return activeTerminalSession(services) ?? latestFirst(services.sessions.here).find(isLive);
}

/** On a subscription it is the quota that runs out, and the dollars are only an equivalent. */
function figuresOf(session: Session, others: number, quota: Quota): string {
  const spent = joinFacts(quotaFigures(quota, session, Date.now())) || costOf(session);
  const context = session.contextTokens !== null && formatTokens(session.contextTokens);
  const figures = joinFacts([spent, context]) || session.status;
  return others > 0 ? `${figures} +${others}` : figures;
}

function render(item: vscode.StatusBarItem, services: Services, quota: Quota): void {
  const { icon, label, explanation } = conditionOf(services);
  const problems = currentProblems(services);
  const session = followedSession(services);
  const others = services.sessions.here.filter((each) => isLive(each) && each !== session).length;
  const text = label ?? (session ? figuresOf(session, others, quota) : 'Tracepane');
  const place: Place | undefined = session && { view: 'session', sessionId: session.id };

  item.text = `$(${problems.length > 0 ? 'warning' : icon}) ${text}`;
  item.accessibilityInformation = { label: `Tracepane: ${text}`, role: 'button' };
  item.command = { command: 'tracepane.openPanel', title: 'Open', arguments: [{ place }] };
  item.backgroundColor =
    icon === 'error' ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  item.tooltip = statusTooltip(services, [
    [`Tracepane: ${explanation}`, ...problems],
    session ? [...sessionLines(session), ...cacheLines(quota, session, Date.now())] : [],
    quotaLines(quota, session, Date.now()),
    others > 0 ? [`${plural(others, 'other live session')} in this workspace`] : [],
  ]);
}

export const statusBar: Feature = (services) => {
  const { link, capture, sessions, terminals } = services;
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  const watch = new QuotaWatch(link, services.log);
  const update = () => render(item, services, watch.quota);
  item.name = 'Tracepane';
  update();
  item.show();
  return [
    item,
    watch,
    watch.onDidChange(update),
    link.onEvent((event) => event.type === 'status' && update()),
    capture.onDidChange(update),
    sessions.onDidChange(update),
    terminals.onDidChange(update),
    vscode.window.onDidChangeActiveTerminal(update),
  ];
};
