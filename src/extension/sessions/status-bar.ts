import * as vscode from 'vscode';
import { stateOf } from '../../model/attention';
import { formatTokens, plural } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import type { Quota } from '../../model/quota';
import type { Session } from '../../model/trace';
import { SECOND } from '../../model/units';
import { execute } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { currentProblems } from '../engine/problems';
import type { Feature, Services } from '../services';
import { activeTerminalSession, latestFirst } from './current';
import { costOf, joinFacts, sessionLines, titleOf } from './describe';
import { QuotaWatch } from './quota-watch';
import { isLive } from './recent';
import { cacheLines, quotaFigures, quotaLines } from './status-quota';
import { limitWarning, waitWarning } from './status-warnings';

/** Not in the manifest, since only the item runs it. */
const CLICK = '_tracepane.statusClicked';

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
  const figures = joinFacts([spent, context]) || stateOf(session);
  return others > 0 ? `${figures} +${others}` : figures;
}

/** Gives what a click is to do. */
function render(item: vscode.StatusBarItem, services: Services, quota: Quota): () => unknown {
  const now = Date.now();
  const { icon, label, explanation } = conditionOf(services);
  const problems = currentProblems(services);
  const session = followedSession(services);
  const others = services.sessions.here.filter((each) => isLive(each) && each !== session).length;
  const warning =
    waitWarning(services, now) ?? limitWarning(quota, services.context.globalState, now);
  const text =
    warning?.text ?? label ?? (session ? figuresOf(session, others, quota) : 'Tracepane');
  const background = icon === 'error' ? 'error' : warning && 'warning';

  item.text = `$(${warning?.icon ?? (problems.length > 0 ? 'warning' : icon)}) ${withoutIcons(text)}`;
  item.accessibilityInformation = { label: `Tracepane: ${text}`, role: 'button' };
  item.backgroundColor = background
    ? new vscode.ThemeColor(`statusBarItem.${background}Background`)
    : undefined;
  item.tooltip = statusTooltip(services, [
    services.waits.all.map((wait) => `${wait.request} (${titleOf(wait.session)})`),
    [`Tracepane: ${explanation}`, ...problems],
    session ? [...sessionLines(session), ...cacheLines(quota, session, now)] : [],
    quotaLines(quota, session, now),
    others > 0 ? [`${plural(others, 'other live session')} in this workspace`] : [],
  ]);
  const place: Place | undefined = session && { view: 'session', sessionId: session.id };
  return warning?.run ?? (() => execute('tracepane.openPanel', { place }));
}

type Link = [label: string, command: string];

function linksFor({ capture, link, origin }: Services): Link[] {
  if (link.state.kind === 'stopped' || link.state.kind === 'failed') {
    return [
      ['Start Engine', 'tracepane.startEngine'],
      ['Log', 'tracepane.showLog'],
    ];
  }
  return [
    origin.paused ? ['Resume', 'tracepane.resumeRecording'] : ['Pause', 'tracepane.pauseRecording'],
    capture.state.kind === 'off'
      ? ['Turn Capture On', 'tracepane.turnCaptureOn']
      : ['Uncaptured Terminal', 'tracepane.openUncapturedTerminal'],
    ['Check Capture', 'tracepane.checkCapture'],
    ['Log', 'tracepane.showLog'],
  ];
}

/** Paragraphs of plain lines, then links to the commands that make sense now. */
function statusTooltip(services: Services, paragraphs: string[][]): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString();
  for (const lines of paragraphs.filter((each) => each.length > 0)) {
    for (const line of lines) tooltip.appendText(line).appendMarkdown('  \n');
    tooltip.appendMarkdown('\n---\n\n');
  }
  const links = linksFor(services);
  tooltip.isTrusted = { enabledCommands: links.map(([, command]) => command) };
  return tooltip.appendMarkdown(
    links.map(([label, id]) => `[${label}](command:${id})`).join(' · '),
  );
}

export const statusBar: Feature = (services) => {
  const { link, capture, sessions, terminals, waits } = services;
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  const watch = new QuotaWatch(link, services.log);
  let onClick: () => unknown;
  let clock: NodeJS.Timeout | undefined;

  function update(): void {
    onClick = render(item, services, watch.quota);
    clearTimeout(clock);
    if (waits.all.length > 0) clock = setTimeout(update, SECOND);
  }

  item.name = 'Tracepane';
  item.command = CLICK;
  update();
  item.show();
  return [
    item,
    watch,
    { dispose: () => clearTimeout(clock) },
    vscode.commands.registerCommand(CLICK, async () => {
      await onClick();
      update();
    }),
    watch.onDidChange(update),
    link.onEvent((event) => event.type === 'status' && update()),
    capture.onDidChange(update),
    sessions.onDidChange(update),
    waits.onDidChange(update),
    terminals.onDidChange(update),
    vscode.window.onDidChangeActiveTerminal(update),
  ];
};
