import * as vscode from 'vscode';
import { formatUsd } from '../../model/format';
import type { BudgetAlert } from '../../model/rules';
import { asNumber, asObject } from '../../util/json';
import { notify } from '../common/notify';
import { openSettings, settings, userSetting } from '../common/settings';
import type { EngineLink } from '../engine/link';

type Budget = BudgetAlert['budget'];

const SETTING = 'rules.budgets';
const THIS_SESSION = 'For This Session';
const EVERY_SESSION = 'For Every Session';
const BUDGET_NAMES: Record<Budget, string> = {
  sessionUsd: 'Session Budget',
  dayUsd: 'Daily Budget',
};

export function openRuleSettings(): Thenable<unknown> {
  return openSettings('tracepane.rules');
}

function dollarsIn(text: string): number {
  return Number(text.trim().replace(/^\$/, ''));
}

function isAbove(text: string, least: number): boolean {
  return Number.isFinite(dollarsIn(text)) && dollarsIn(text) > least;
}

/** The editor's setting beats `config.yaml`, so this works wherever the limit was set. */
async function saveBudget(budget: Budget, limitUsd: number | undefined): Promise<void> {
  const budgets = { ...asObject(userSetting(SETTING)), [budget]: limitUsd };
  await settings().update(SETTING, budgets, vscode.ConfigurationTarget.Global);
}

export async function setBudget(budget: Budget): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: BUDGET_NAMES[budget],
    prompt: 'The limit in dollars. Leave it empty to remove the setting.',
    value: String(asNumber(asObject(userSetting(SETTING))?.[budget]) ?? ''),
    validateInput: (text) =>
      text.trim() === '' || isAbove(text, 0) ? null : 'Enter a number above 0.',
  });
  if (answer !== undefined) await saveBudget(budget, dollarsIn(answer) || undefined);
}

export async function raiseLimit(link: EngineLink, alert: BudgetAlert): Promise<void> {
  const { id, budget, limitUsd, spentUsd } = alert;
  const scope =
    budget === 'dayUsd'
      ? EVERY_SESSION
      : await vscode.window.showQuickPick([THIS_SESSION, EVERY_SESSION], { title: 'Raise Limit' });
  if (scope === undefined) return;

  const least = Math.max(spentUsd, limitUsd);
  const answer = await vscode.window.showInputBox({
    title: BUDGET_NAMES[budget],
    prompt: `The new limit in dollars. ${formatUsd(spentUsd)} is spent.`,
    value: String(Math.max(2 * limitUsd, Math.floor(spentUsd) + 1)),
    validateInput: (text) =>
      isAbove(text, least) ? null : `Enter a number above ${formatUsd(least)}.`,
  });
  if (answer === undefined) return;
  const body = { limitUsd: dollarsIn(answer) };
  if (scope === THIS_SESSION) await link.api.send('PUT /api/rules/alerts/:id/limit', { id, body });
  else await saveBudget(budget, body.limitUsd);
}

/** Gives the function that tells the user of each alert once. */
export function budgetNotices(link: EngineLink, windowId: string): (alerts: BudgetAlert[]) => void {
  const told = new Set<string>();
  return (alerts) => {
    for (const alert of alerts) {
      if (told.has(alert.id) || (alert.windowId ?? windowId) !== windowId) continue;
      told.add(alert.id);
      const isStop = alert.level === 'stop';
      const message = `Tracepane: ${alert.message}${isStop ? ' Further calls are refused.' : ''}`;
      notify(isStop ? 'error' : 'warning', message, {
        'Raise Limit': () => raiseLimit(link, alert),
        'Open Settings': openRuleSettings,
      });
    }
  };
}
