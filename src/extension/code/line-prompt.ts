import * as vscode from 'vscode';
import type { BlamedEdit } from '../../model/code';
import { authorOf, NO_PROMPT } from '../../model/code-text';
import { formatWhen } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import { firstWords } from '../../model/text';
import { command, execute } from '../common/commands';
import { notify } from '../common/notify';
import { settings } from '../common/settings';
import type { Feature } from '../services';
import { costOf, joinFacts } from '../sessions/describe';
import { blameOf } from './blame';

const REASONING_LENGTH = 320;
const OPEN_COMMAND = 'tracepane.openPanel';

/** `appendText` turns spaces into ones that do not wrap, and leaves a bare address a link. */
function asText(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function hoverOf(edit: BlamedEdit): vscode.MarkdownString {
  const { sessionId, toolCallId, prompt, reasoning } = edit;
  const cost = costOf(edit.turn);
  const facts = joinFacts([
    authorOf(edit),
    edit.model,
    formatWhen(edit.at),
    edit.branch,
    cost && `${cost} for the turn`,
  ]);
  const place: Place = { view: 'session', sessionId, toolCallId };
  const link = encodeURIComponent(JSON.stringify([{ place }]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  const paragraphs = [
    `**${asText(prompt || NO_PROMPT)}**`,
    reasoning && `> ${asText(firstWords(reasoning, REASONING_LENGTH))}`,
    asText(facts),
    `[Open Edit in Trace](command:${OPEN_COMMAND}?${link})`,
  ];
  const hover = new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'));
  hover.isTrusted = { enabledCommands: [OPEN_COMMAND] };
  return hover;
}

/** Tells which prompt wrote a line: in its hover, and by a command that opens that hover. */
export const linePrompt: Feature = ({ link }) => {
  /** The line that the command asked about, which is answered even with the hover turned off. */
  let asked: { document: vscode.TextDocument; line: number } | undefined;

  function blameLine(document: vscode.TextDocument, line: number) {
    return blameOf(link, document, { from: line + 1, to: line + 1, reasoning: true });
  }

  async function provideHover(document: vscode.TextDocument, { line }: vscode.Position) {
    const isAsked = asked?.document === document && asked.line === line;
    asked = undefined;
    if (!isAsked && (!settings().get('hover') || link.state.kind !== 'up')) return undefined;
    // A hover that fails says nothing. The command gives the cause.
    const [edit] = (await blameLine(document, line).catch(() => undefined))?.edits ?? [];
    return edit && new vscode.Hover(hoverOf(edit), document.lineAt(line).range);
  }

  return [
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    command('tracepane.showLinePrompt', async () => {
      const editor = vscode.window.activeTextEditor;
      if (editor?.document.uri.scheme !== 'file') throw new Error('Open a file first.');
      const { document } = editor;
      const { line } = editor.selection.active;
      const { edits, notes } = await blameLine(document, line);
      if (edits.length === 0) {
        notify(
          'info',
          [`No recorded agent wrote line ${line + 1} as it is now.`, ...notes].join(' '),
        );
        return;
      }
      asked = { document, line };
      await execute('editor.action.showHover');
    }),
  ];
};
