import * as vscode from 'vscode';
import { RULE_LABELS, type BudgetAlert, type RulesStatus } from '../../model/rules';
import { command, setContext } from '../common/commands';
import { withoutIcons } from '../common/inert';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';
import { budgetNotices, openRuleSettings, raiseLimit, setBudget } from './budget-notices';
import { HELD_SCHEME } from './held-documents';
import { HeldRequests } from './held-requests';
import { renderRulesStatus } from './status';

type Choice = vscode.QuickPickItem & { run: () => unknown };

async function setHoldsNext(link: EngineLink, holds: boolean): Promise<void> {
  await link.api.send(`${holds ? 'PUT' : 'DELETE'} /api/rules/hold-next`);
}

function raiseChoices(alerts: BudgetAlert[], link: EngineLink): Choice[] {
  return alerts.map((alert) => ({
    label: '$(arrow-up) Raise Limit',
    description: withoutIcons(alert.message),
    run: () => raiseLimit(link, alert),
  }));
}

async function showBudgets(link: EngineLink): Promise<void> {
  const choices: Choice[] = [
    ...raiseChoices(link.status?.rules?.alerts ?? [], link),
    { label: '$(law) Set Session Budget', run: () => setBudget('sessionUsd') },
    { label: '$(calendar) Set Daily Budget', run: () => setBudget('dayUsd') },
  ];
  await (await vscode.window.showQuickPick(choices, { title: 'Tracepane Budgets' }))?.run();
}

function choicesOf(
  status: RulesStatus | undefined,
  link: EngineLink,
  held: HeldRequests,
): Choice[] {
  const { on = [], alerts = [], held: waiting = [], holdsNext = false } = status ?? {};
  return [
    ...waiting.map(({ id, client, model }) => ({
      label: '$(debug-breakpoint) Show Held Request',
      description: withoutIcons(`${client} ${model ?? ''}`),
      run: () => held.reveal(id),
    })),
    ...raiseChoices(alerts, link),
    {
      label: holdsNext ? '$(close) Do Not Hold Next Request' : '$(debug-pause) Hold Next Request',
      run: () => setHoldsNext(link, !holdsNext),
    },
    {
      label: '$(gear) Open Rule Settings',
      description: on.map((name) => RULE_LABELS[name]).join(', '),
      run: openRuleSettings,
    },
  ];
}

/** Shows that rules are on, and lets the user work budgets and breakpoints. */
export const ruleControls: Feature = ({ link, origin }) => {
  const item = vscode.window.createStatusBarItem('rules', vscode.StatusBarAlignment.Left);
  item.name = 'Tracepane Rules';
  item.command = 'tracepane.showRules';
  const held = new HeldRequests(link);
  const tellOfBudgets = budgetNotices(link, origin.id);
  let shown = '';

  function ownStatus(): RulesStatus | undefined {
    const status = link.status?.rules;
    return (
      status && { ...status, held: status.held.filter(({ windowId }) => windowId === origin.id) }
    );
  }

  function update(): void {
    const status = ownStatus();
    // The status comes several times a second while an agent works.
    const latest = JSON.stringify(status ?? null);
    if (latest === shown) return;
    shown = latest;
    renderRulesStatus(item, status);
    setContext('tracepane.holdsRequest', (status?.held.length ?? 0) > 0);
    held.follow(status?.held ?? []);
    tellOfBudgets(status?.alerts ?? []);
  }

  async function showRules(): Promise<void> {
    const choices = choicesOf(ownStatus(), link, held);
    await (await vscode.window.showQuickPick(choices, { title: 'Tracepane Rules' }))?.run();
  }

  return [
    item,
    vscode.workspace.registerFileSystemProvider(HELD_SCHEME, held.documents),
    link.onEvent((event) => event.type === 'status' && update()),
    link.onDidChange(update),
    command('tracepane.showRules', showRules),
    command('tracepane.setBudget', () => showBudgets(link)),
    command('tracepane.holdNextRequest', () => setHoldsNext(link, true)),
    command('tracepane.continueRequest', (uri?: vscode.Uri) => held.decide('continue', uri)),
    command('tracepane.continueRequestUnchanged', (uri?: vscode.Uri) =>
      held.decide('unchanged', uri),
    ),
    command('tracepane.rejectRequest', (uri?: vscode.Uri) => held.decide('reject', uri)),
  ];
};
