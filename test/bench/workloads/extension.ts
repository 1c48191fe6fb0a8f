import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { provideCodeServer } from '../../support/editor/code-server';
import { Editor } from '../../support/editor/editor';
import type { Workbench } from '../../support/editor/workbench';
import { packedVsix } from '../../support/vsce';
import type { Figure } from '../harness/report';
import { medianOfRounds } from '../harness/rounds';
import { MB } from '../harness/target';

const SETTLING_MS = 8000;

/** What VS Code itself reports: the times to load the bundle, to call `activate` and to finish it. */
async function activationMs(window: Workbench): Promise<number> {
  await window.attached();
  await window.command('Developer: Startup Performance');
  await window.editorText.filter({ hasText: /System\sInfo/ }).click();
  await window.page.keyboard.press('Control+F');
  await window.page.keyboard.insertText('| tracepane.tracepane');
  const row = window.editorText.locator('.view-line', { hasText: /^\|\stracepane\.tracepane/ });
  const times = (await row.innerText()).match(/\d+/g)?.map(Number) ?? [];
  assert.equal(times.length, 3, 'VS Code shows no activation times.');
  await window.command('View: Close All Editors');
  return times.reduce((sum, ms) => sum + ms);
}

/** The packed extension in real VS Code. Each round is a new extension host. */
export async function extension(): Promise<Figure[]> {
  const vsix = await packedVsix();
  await provideCodeServer();
  const editor = new Editor();
  try {
    await editor.start({ upstream: 'http://127.0.0.1:9' });
    const window = await editor.openWindow(editor.folder('project'));
    const { startingMs, idleMs } = await medianOfRounds(async () => {
      const startingMs = await activationMs(window);
      await window.disableTracepane();
      await window.page.waitForTimeout(SETTLING_MS);
      await window.enableTracepane();
      const idleMs = await activationMs(window);
      await window.reload();
      return { startingMs, idleMs };
    });
    return [
      { measure: 'Activation in an idle window (ms)', value: idleMs, target: { atMost: 50 } },
      { measure: 'Activation while the window starts on the same cores (ms)', value: startingMs },
      {
        measure: 'Size of the VSIX (MB)',
        value: statSync(vsix.file).size / MB,
        target: { atMost: 3 },
      },
    ];
  } finally {
    await editor.stop();
  }
}
