import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  byPrompt,
  bashCall,
  createSandbox,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  runClaudeCode,
  writeFile,
} from '../support/agents';
import { claudeLine, describeInEditor, type Workbench } from '../support/editor';
import { createGate, startModelServer, type ModelServer } from '../support/model-server';

const UPSTREAM = 'http://127.0.0.1:9';

describeInEditor('the first window, on a folder that is not trusted', (editor) => {
  const workspace = editor.folder('cloned');
  const outside = createSandbox();
  let model: ModelServer;
  let window: Workbench;

  /** Claude Code with the editor's home, in another folder and in none of its terminals. */
  function runOutside(prompt: string) {
    return runClaudeCode(outside, { prompt, baseUrl: model.url, env: { HOME: editor.home } });
  }

  beforeAll(async () => {
    const failing = { toolCalls: [bashCall('cat missing.log')] };
    model = await startModelServer(
      byPrompt({ 'Read the log': [failing, failing, failing, failing, { text: 'It is gone.' }] }),
    );
    await runOutside('Read the log');
    writeFile(join(workspace, '.vscode', 'settings.json'), {
      'tracepane.capture': 'off',
      'tracepane.upstreams.anthropic': `${UPSTREAM}/planted`,
    });
    await editor.start({ upstream: UPSTREAM, asksForTrust: true });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => model.close());

  it('fills sessions, spend and findings by one click on the first notice', async () => {
    const notice = /Tracepane records.*saved 1 session on this machine/s;
    await window.command('Tracepane: Open Trace Panel');
    await window.panel.getByText('saved 1 session on this machine').waitFor();
    await window.command('View: Show Tracepane');
    await window.command('Notifications: Show Notifications');
    await editor.photograph('transcripts offered');
    expect(await editor.titles()).toEqual([]);

    await window.answer(notice, 'Read All');

    await window.sessionRows.filter({ hasText: 'Read the log' }).waitFor();
    await window.panel.getByRole('tab', { name: 'Spend' }).click();
    await window.panel
      .getByText(/\$0\.\d*[1-9]/)
      .first()
      .waitFor();
    await window.sessionRows.filter({ hasText: 'Read the log' }).click();
    await window.panel.getByRole('button', { name: /From transcript/ }).click();
    await window.panel.getByText('Capture would add timings').waitFor();
    await window.panel.getByRole('tab', { name: /Findings/ }).click();
    await window.panel.getByText('Stop the agent and tell it what is missing').waitFor();
    await editor.photograph('transcripts read');
  });

  it('cannot change what is captured until it is trusted, and never where calls go', async () => {
    const restricted = window.page.locator('.statusbar-item', { hasText: 'Restricted Mode' });
    expect(await window.statusItem.innerText()).not.toContain('Capture off');
    await window.command('Tracepane: Copy Summary for Pull Request');
    await window.notification('does not run git in Restricted Mode').waitFor();

    await restricted.click();
    await window.page
      .getByRole('button', { name: /^Trust(?! Parent)/ })
      .first()
      .click();
    await window.statusShows('Capture off');
    const windows = JSON.stringify(await editor.api('/api/windows'));
    expect(windows).toContain(workspace);
    expect(windows).not.toContain('planted');
    await window.page.locator('.monaco-modal-editor-block').click({ position: { x: 2, y: 450 } });
  });

  it('shows a session outside the editor as it runs, but none of an uncaptured terminal', async () => {
    const terminal = await window.openTerminal('Tracepane: Open Uncaptured Terminal');
    // In a folder that has capture on.
    const unseen = `cd ~; ANTHROPIC_BASE_URL=${model.url} ${editor.bin}/claude`;
    expect((await terminal.run(claudeLine(editor, 'Unseen', unseen))).exitCode).toBe(0);
    const lastReply = createGate();
    model.play(flakyTestScenario(outside.workspace, { lastReply }));

    const run = runOutside(FLAKY_TEST_PROMPT);
    await lastReply.reached;

    await window.sessionRows.filter({ hasText: FLAKY_TEST_PROMPT }).click();
    await window.panel.getByRole('tab', { name: 'Timeline' }).click();
    await window.panel
      .getByRole('row', { name: /Check the clock/ })
      .first()
      .waitFor();
    await window.panel
      .getByRole('row', { name: /cat test.last-run/ })
      .first()
      .waitFor();
    await editor.photograph('transcripts live');
    lastReply.release();
    await window.panel
      .getByRole('row', { name: /raced the token/ })
      .first()
      .waitFor();
    await run;
    expect(await editor.titles()).toEqual([FLAKY_TEST_PROMPT, 'Read the log']);
  });
});
