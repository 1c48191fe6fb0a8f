import * as vscode from 'vscode';
import { groupBy } from '../../util/group-by';
import { coalesce } from '../common/coalesce';
import { command } from '../common/commands';
import type { Feature } from '../services';
import { blameOf } from './blame';

/** A gutter's image cannot take a theme's colour. These show on light and on dark. */
const COLOURS = [
  '#3794ff',
  '#e8830c',
  '#b180d7',
  '#2ea043',
  '#e5539b',
  '#11a8cd',
  '#c9a400',
  '#f14c4c',
];
const REFRESH_GAP = 500;
const NOTICE_TIME = 4000;

function barOf(colour: string): vscode.TextEditorDecorationType {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect x="10" width="4" height="16" fill="${colour}"/></svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(svg)}`),
    gutterIconSize: 'cover',
    overviewRulerColor: colour,
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
}

/** Colours the gutter of the lines that agents wrote, a colour for each session. It starts off. */
export const agentGutter: Feature = ({ link, log }) => {
  let bars: vscode.TextEditorDecorationType[] = [];
  /** In order of first sight, so that a session has one colour in every file. */
  const numbers = new Map<string, number>();

  async function paint(editor: vscode.TextEditor): Promise<void> {
    const { lines } = await blameOf(link, editor.document);
    for (const { sessionId } of lines)
      numbers.set(sessionId, numbers.get(sessionId) ?? numbers.size);
    const byColour = groupBy(
      lines,
      ({ sessionId }) => (numbers.get(sessionId) ?? 0) % COLOURS.length,
    );
    for (const [colour, bar] of bars.entries()) {
      const ranges = byColour
        .get(colour)
        ?.map(({ line }) => new vscode.Range(line - 1, 0, line - 1, 0));
      editor.setDecorations(bar, ranges ?? []);
    }
  }

  async function paintAll(): Promise<void> {
    const editors = vscode.window.visibleTextEditors.filter(
      ({ document }) => document.uri.scheme === 'file',
    );
    await Promise.all(editors.map(paint));
  }

  const repaint = coalesce(paintAll, log, REFRESH_GAP);
  const refresh = () => bars.length > 0 && repaint();

  function clear(): void {
    for (const bar of bars) bar.dispose();
    bars = [];
  }

  return [
    { dispose: clear },
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => document.uri.scheme === 'file' && refresh(),
    ),
    link.onEvent((event) => event.type !== 'status' && refresh()),
    command('tracepane.toggleAgentLines', async () => {
      const isOn = bars.length === 0;
      vscode.window.setStatusBarMessage(
        `Agent lines are ${isOn ? 'shown' : 'hidden'}`,
        NOTICE_TIME,
      );
      if (!isOn) {
        clear();
        return;
      }
      bars = COLOURS.map(barOf);
      await paintAll();
    }),
  ];
};
