import * as vscode from 'vscode';
import { SECOND } from '../../model/units';
import { notify } from '../common/notify';
import { settings } from '../common/settings';
import type { Feature } from '../services';
import { titleOf } from './describe';
import type { Wait } from './waits';

const SETTING = 'notifyWhenNeeded';
/** A prompt that a hook answers at once is over by then, and the tool that asks is known. */
const GRACE = SECOND / 2;

function keyOf({ session, attention }: Wait): string {
  return `${session.id} ${attention.since}`;
}

/** VS Code does not say whether its panel is open, so an active terminal there counts as seen. */
function isInView(terminal: vscode.Terminal): boolean {
  const { state, activeTerminal, tabGroups } = vscode.window;
  const tabs = tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input, label }) => input instanceof vscode.TabInputTerminal && label === terminal.name,
    );
  const isCovered = tabs.length > 0 && !tabs.some((tab) => tab.isActive);
  return state.focused && terminal === activeTerminal && !isCovered;
}

/** Tells the user once that an agent needs them, unless they are looking at its terminal. */
export const waitNotices: Feature = ({ waits, terminals }) => {
  /** The waits that the user was told of. */
  let told = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function tell(isEditing: boolean): void {
    told = new Set(waits.all.map(keyOf).filter((key) => told.has(key)));
    for (const wait of waits.all) {
      const terminal = terminals.terminalOf(wait.session.originId);
      if (!terminal || told.has(keyOf(wait)) || (!isEditing && isInView(terminal))) continue;
      told.add(keyOf(wait));
      if (!settings().get(SETTING)) continue;
      notify('warning', `${wait.request} (${titleOf(wait.session)})`, {
        'Go to Terminal': () => terminal.show(),
        "Don't Show Again": () => settings().update(SETTING, false, true),
      });
    }
  }

  function tellSoon(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      tell(false);
    }, GRACE);
  }

  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  return [
    { dispose: () => clearTimeout(timer) },
    waits.onDidChange(tellSoon),
    vscode.window.onDidChangeActiveTerminal(tellSoon),
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      // Someone who goes on editing has not seen it, perhaps since the panel is closed.
      if (timer === undefined && (kind === Keyboard || kind === Mouse)) tell(true);
    }),
  ];
};
