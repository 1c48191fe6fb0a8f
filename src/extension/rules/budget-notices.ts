import * as vscode from 'vscode';
import { formatUsd } from '../../model/format';
import type { BudgetAlert } from '../../model/rules';
import { asObject } from '../../util/json';
import { notify } from '../common/notify';
import { openSettings, settings, userSetting } from '../common/settings';

const SETTING = 'rules.budgets';

export function openRuleSettings(): Thenable<unknown> {
  return openSettings('tracepane.rules');
}

function dollarsIn(text: string): number {
  return Number(text.trim().replace(/^\$/, ''));
}

/** The editor's setting beats `config.yaml`, so this works wherever the limit was set. */
export async function raiseLimit({ budget, limitUsd, spentUsd }: BudgetAlert): Promise<void> {
  const suggested = Math.max(2 * limitUsd, Math.floor(spentUsd) + 1);
  const answer = await vscode.window.showInputBox({
    title: budget === 'dayUsd' ? 'Daily Budget' : 'Session Budget',
    prompt: `The new limit in dollars. ${formatUsd(spentUsd)} is spent.`,
    value: String(suggested),
    validateInput: (text) => {
      const isEnough = Number.isFinite(dollarsIn(text)) && dollarsIn(text) > spentUsd;
      return isEnough ? null : `Enter a number above ${formatUsd(spentUsd)}.`;
    },
  });
  if (answer === undefined) return;
  const budgets = { ...asObject(userSetting(SETTING)), [budget]: dollarsIn(answer) };
  await settings().update(SETTING, budgets, vscode.ConfigurationTarget.Global);
}

/** Gives the function that tells the user of each alert once. */
export function budgetNotices(windowId: string): (alerts: BudgetAlert[]) => void {
  const told = new Set<string>();
  return (alerts) => {
    for (const alert of alerts) {
      if (told.has(alert.id) || (alert.windowId ?? windowId) !== windowId) continue;
      told.add(alert.id);
      const isStop = alert.level === 'stop';
      const message = `Tracepane: ${alert.message}${isStop ? ' Further calls are refused.' : ''}`;
      notify(isStop ? 'error' : 'warning', message, {
        'Raise Limit': () => raiseLimit(alert),
        'Open Settings': openRuleSettings,
      });
    }
  };
}
