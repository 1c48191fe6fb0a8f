import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { engineUrl, readEngineFile } from '../../src/attach';
import type { SessionDetail } from '../../src/model/api';
import { formatTokens, formatUsd } from '../../src/model/format';
import { HOUR, SECOND } from '../../src/model/units';
import {
  bashCall,
  inOrder,
  claudeCodeSubagentTree,
  FLAKY_TEST_ANSWER,
  FLAKY_TEST_PROMPT,
  flakyTestScenario,
  parseClaudeCodeResult,
  skipClaudeCodeOnboarding,
  tracedSubagentTree,
  writeFile,
} from '../support/agents';
import { claudeLine, describeInEditor, eventually, type Workbench } from '../support/editor';
import { policyPages, startInternet, type Internet } from '../support/internet';
import { createGate, startModelServer, type ModelServer } from '../support/model-server';

describeInEditor('Claude Code in a terminal, and its trace', (editor) => {
  const workspace = editor.folder('api-server');
  let model: ModelServer;
  let internet: Internet;
  let window: Workbench;

  const traceRows = (kind: string) =>
    window.panel.getByRole('treegrid', { name: 'Trace' }).locator(`[data-kind="${kind}"]`);
  const details = () => window.panel.getByRole('complementary', { name: 'Details' });
  const sessionCost = () => window.panel.locator('[data-figure="session-cost"]');
  const press = (name: string) => window.panel.getByRole('button', { name }).first().click();

  beforeAll(async () => {
    model = await startModelServer();
    internet = await startInternet(model);
    internet.serve(policyPages(['Bash(cat:*)']));
    await editor.start({ network: internet.env });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => Promise.all([internet.close(), model.close()]));

  it('tells a new user what is recorded, and where', async () => {
    const notice = await window.notification('Tracepane records').innerText();
    expect(notice).toContain(editor.dataDir);

    await window.command('View: Show Tracepane');
    await window.page.getByRole('button', { name: 'Start Claude Code' }).waitFor();
    await editor.photograph('welcome');
    await window.command('Notifications: Clear All Notifications');
  });

  it("shows the session live, with Claude Code's own policy, cost and subagent tree", async () => {
    const lastReply = createGate();
    const script = flakyTestScenario(workspace, { lastReply });
    const firstReply = createGate();
    model.play((request) => firstReply.pass().then(() => script(request)));
    const terminal = await window.openTerminal();
    const run = await terminal.start(claudeLine(editor, FLAKY_TEST_PROMPT));

    await window.command('Tracepane: Open Trace Panel');
    await window.command('View: Toggle Panel Visibility');
    await traceRows('turn').waitFor();
    expect(await traceRows('agent').count()).toBe(0);

    firstReply.release();
    await lastReply.reached;
    await traceRows('call').and(window.panel.locator('[data-status="running"]')).waitFor();
    await eventually(async () => {
      expect(await traceRows('tool').count()).toBe(5);
      const subagents = await traceRows('agent').evaluateAll((rows) =>
        rows.map(
          (row) => `${row.ariaLevel} ${row.querySelector('.row-name')?.textContent?.trim()}`,
        ),
      );
      expect(subagents.sort()).toEqual(['2 Explore', '2 general-purpose', '3 Explore']);
    });
    const failed = traceRows('tool').and(window.panel.locator('[data-status="error"]'));
    expect(await failed.innerText()).toContain('cat test/last-run.log');
    await window.panel.getByRole('img', { name: /^Tokens per call/ }).waitFor();
    await window.panel.getByRole('img', { name: /^Cumulative cost/ }).waitFor();

    lastReply.release();
    const result = parseClaudeCodeResult((await run.finished()).output);
    expect(result.result).toBe(FLAKY_TEST_ANSWER);
    expect(result.total_cost_usd).toBeGreaterThan(0);
    const results = model.generations.flatMap(({ request }) => request.toolResults);
    expect(results.find(({ isError }) => isError)?.text).toMatch(/Permission.*denied/);
    await eventually(async () => {
      const shown = Number(await sessionCost().getAttribute('data-usd'));
      expect(shown).toBeCloseTo(result.total_cost_usd, 9);
    });
    await editor.settled();
    const session = await editor.session(FLAKY_TEST_PROMPT);
    const { agents } = await editor.api<SessionDetail>(`/api/sessions/${session.id}`);
    expect(tracedSubagentTree(agents)).toEqual(claudeCodeSubagentTree(editor.home));
    const context = formatTokens(session.contextTokens!);
    await window.statusShows(`${formatUsd(result.total_cost_usd)} · ${context}`);
  });

  it('opens on that session after the run too, even with its terminal gone', async () => {
    await window.command('View: Close All Editors');
    await window.command('Terminal: Kill All Terminals');
    await window.command('Tracepane: Open Trace Panel');

    await eventually(async () => expect(await traceRows('agent').count()).toBe(3));
    await window.panel.getByRole('img', { name: /^Cumulative cost/ }).waitFor();
    await editor.photograph('opened');
  });

  it('lists the session and its agents in the Sessions view, and opens one', async () => {
    await window.sessionRows.first().locator('.monaco-tl-twistie').click();
    await window.sessionRows.filter({ hasText: 'Check the clock' }).click();

    await eventually(async () => expect(await window.sessionRows.count()).toBe(5));
    const selected = traceRows('agent').and(window.panel.locator('[aria-selected="true"]'));
    await selected.filter({ hasText: 'Check the clock' }).waitFor();
    await editor.photograph('session');
  });

  it('opens an edit in the diff editor', async () => {
    await traceRows('tool').filter({ hasText: 'Edit' }).click();
    await press('Open diff');

    const diff = window.page.locator('.monaco-diff-editor');
    await diff.locator('.editor.modified', { hasText: /await\srefresh/ }).waitFor();
    await diff.locator('.editor.original .view-lines', { hasText: /^refresh\(\);$/ }).waitFor();
    await editor.photograph('edit');
    await window.command('View: Close Editor');
  });

  it('opens a body as a document that cannot be changed', async () => {
    await traceRows('call').filter({ hasText: 'Two things need' }).click();
    await details().getByRole('tab', { name: 'Request' }).click();
    await press('Open in editor');

    await window.activeTab.filter({ hasText: /request-.*\.json/ }).waitFor();
    await window.editorText.filter({ hasText: /"model":\s"claude-/ }).click();
    await window.page.keyboard.type('x');
    await window.page.getByText('Cannot edit in read-only editor').first().waitFor();
    await window.command('View: Close Editor');
  });

  it('diffs two requests, showing only what is new in the second', async () => {
    await details().getByRole('tab', { name: 'Summary' }).click();
    await press('Diff with previous request');

    await window.activeTab.filter({ hasText: '↔' }).waitFor();
    const diff = window.page.locator('.monaco-diff-editor');
    await diff.locator('.editor.modified', { hasText: /read\sthe\stest\sfirst/ }).waitFor();
    await diff.locator('.line-insert').first().waitFor({ state: 'attached' });
    expect(await diff.locator('.line-delete').count()).toBe(0);
    await editor.photograph('requests');
    await window.command('View: Close Editor');
  });

  it("opens a tool call's file at its line, and lists what agents did to that file", async () => {
    const file = join(workspace, 'test', 'auth.test.js');
    const read = { name: 'Read', input: { file_path: file, offset: 2 } };
    model.play(({ step }) => (step === 0 ? { toolCalls: [read] } : { text: 'It asserts.' }));
    await (await window.openTerminal()).run(claudeLine(editor, 'Explain line two'));
    await window.sessionRows.filter({ hasText: 'Explain line two' }).click();
    await window.panel.getByRole('heading', { name: 'Explain line two' }).waitFor();
    await traceRows('tool').click();
    await details().getByRole('button', { name: 'auth.test.js' }).first().click();

    await window.activeTab.filter({ hasText: 'auth.test.js' }).waitFor();
    await window.page.locator('.statusbar', { hasText: 'Ln 2, Col 1' }).waitFor();

    await window.command('Tracepane: Show Agent Activity for This File');
    await window.pickerRow('Edit').waitFor();
    const rows = window.page.locator('.quick-input-list .monaco-list-row');
    expect(await rows.allInnerTexts()).toEqual([
      expect.stringMatching(/^Explain line two.*Read · line 2/s),
      expect.stringMatching(new RegExp(`^${FLAKY_TEST_PROMPT}.*Edit · lines? \\d`, 's')),
      expect.stringMatching(new RegExp(`^${FLAKY_TEST_PROMPT}.*Read`, 's')),
    ]);
    await window.pickerRow('Edit').click();
    await window.panel.getByRole('heading', { name: FLAKY_TEST_PROMPT }).waitFor();
    await details().getByRole('button', { name: 'Open diff' }).waitFor();
    await window.command('View: Close Editors in Other Groups');
  });

  it('reprices history when an unpriced model is given a price', async () => {
    const usage = { input: 100_000, cacheRead: 0, cacheWrite: 0, output: 10_000 };
    model.play(() => ({ text: 'Hello.', usage }));
    // Under an organisation's policy, a program is captured only if its base URL is named.
    const variables = 'MODEL=house-1.5 ANTHROPIC_BASE_URL=https://api.anthropic.com';
    await (await window.openTerminal()).run(`${variables} tracepane run -- ask Unpriced`);
    await window.statusShows('unpriced');
    await window.statusItem.click();
    await press('Price As');
    await window.pick('claude-haiku-4-5');

    await window.statusShows('$0.15');
    await sessionCost().filter({ hasText: '$0.15' }).waitFor();
    expect(editor.machineSettings()).toEqual({
      'tracepane.pricing.priceAs': { 'house-1.5': 'claude-haiku-4-5' },
    });
  });

  it('opens the dashboard in a browser, with a ticket that signs in', async () => {
    const opened = window.page
      .context()
      .waitForEvent('request', (each) => /ticket/.test(each.url()));
    await window.command('Tracepane: Open Dashboard in Browser');
    // code-server sends it through its port forwarding, which is off here.
    const { search } = new URL((await opened).url());
    const engine = engineUrl((await readEngineFile(editor.dataDir))!);
    const answer = await fetch(`${engine}/${search}`, { redirect: 'manual' });
    expect(answer.headers.get('set-cookie')).toContain('HttpOnly');
    await window.page.bringToFront();
  });

  it('shows the quota used, and counts down to the reset and to the expiry of the cache', async () => {
    const headers = {
      'anthropic-ratelimit-unified-5h-utilization': '0.42',
      'anthropic-ratelimit-unified-5h-reset': String(Math.round((Date.now() + 2 * HOUR) / SECOND)),
    };
    const gate = createGate();
    model.play(inOrder({ toolCalls: [bashCall('ls')], headers }, { text: 'Done.', gate }));
    const terminal = await window.openTerminal();
    const run = await terminal.start(claudeLine(editor, 'Tidy up the shed'));
    await gate.reached;

    await window.statusShows('5h 42%');
    await eventually(async () => {
      await window.statusItem.hover();
      const hover = window.page.locator('.monaco-hover').filter({ hasText: 'Tracepane' });
      const text = (await hover.innerText({ timeout: 3 * SECOND })).replaceAll('\u00a0', ' ');
      expect(text).toMatch(/Claude 5-hour: 42% used, resets in 1h \d+m/);
      expect(text).toMatch(/expires in \dm; letting it lapse costs \$0\./);
    });
    gate.release();
    await run.finished();
  });

  it('says when an agent needs approval, leads to its terminal, and follows that', async () => {
    const file = join(workspace, 'cart.ts');
    writeFile(file, 'const total = 1;\n');
    const read = { name: 'Read', input: { file_path: file } };
    const edit = { name: 'Edit', input: { file_path: file, old_string: '1', new_string: '2' } };
    const gate = createGate();
    model.play(({ tools, step, firstUserText }) => {
      const title = firstUserText.includes('the cart') ? 'Fix the cart total' : 'Greet the user';
      if (tools.length === 0) return { text: JSON.stringify({ title }) };
      if (!firstUserText.includes('the cart') || step > 1) return { text: 'Done.' };
      return step === 0 ? { toolCalls: [read] } : { toolCalls: [edit], gate };
    });
    const heading = (name: string) => window.panel.getByRole('heading', { name }).waitFor();
    skipClaudeCodeOnboarding(editor.home, workspace);
    await window.command('View: Close All Editors');
    await window.shortcut('Control+KeyP');
    await window.pick('cart.ts');
    await window.activeTab.filter({ hasText: 'cart.ts' }).waitFor();
    const terminal = await window.openTerminal();
    await terminal.type("claude --permission-mode=default 'Fix the cart'");
    await gate.reached;
    await window.command('Tracepane: Open Trace Panel');
    await heading('Fix the cart total');
    expect(await window.page.locator('.editor-group-container').count()).toBe(2);

    await (await window.openTerminal()).run(claudeLine(editor, 'Say hello'));
    await heading('Say hello');
    gate.release();
    await window.statusShows(/Needs approval: Edit cart\.ts, \ds/);
    await window.notification('Needs approval: Edit cart.ts (Fix the cart total)').waitFor();
    await window.page.getByRole('tab', { name: /Tracepane.*1 agent needs you/ }).waitFor();
    await eventually(async () => {
      expect(await window.sessionRows.first().innerText()).toMatch(/^\$[\d.]+ · Fix the cart/);
    });

    await window.answer('Needs approval', "Don't Show Again");
    // Or a notification would take the Esc that is meant for the terminal.
    await window.command('Notifications: Clear All Notifications');
    await window.statusItem.click();
    await window.panel.getByRole('button', { name: 'Go to terminal' }).waitFor();
    await traceRows('tool').filter({ hasText: 'waiting' }).waitFor();
    await editor.photograph('needs approval');
    await window.page.keyboard.press('Escape');
    await traceRows('tool').filter({ hasText: 'declined' }).waitFor();
    await terminal.type('/clear');
    await window.panel.getByRole('img', { name: 'ended' }).waitFor();
    await terminal.type('Good morning');
    await heading('Greet the user');

    await terminal.type('/clear');
    await window.panel.getByRole('img', { name: 'ended' }).waitFor();
    await terminal.type('Fix the cart');
    await window.statusShows(/Needs approval: Edit cart\.ts, ([2-9]|\d\d)s/);
    await window.page.locator('.view-lines', { hasText: 'total' }).click();
    await window.command('Notifications: Show Notifications');
    expect(await window.notification('Needs approval').count()).toBe(0);
    await window.command('Notifications: Hide Notifications');
    await window.command('Terminal: Kill All Terminals');
  });

  // Last, because VS Code takes its time to restore the terminals and then changes the active one.
  it('brings the panel back to its place after a reload, and gives no second notice', async () => {
    await window.sessionRows.filter({ hasText: FLAKY_TEST_PROMPT }).click();
    await window.panel.getByRole('heading', { name: FLAKY_TEST_PROMPT }).waitFor();
    await window.reload();

    await window.panel.getByRole('heading', { name: FLAKY_TEST_PROMPT }).waitFor();
    await window.attached();
    expect(await window.notification('Tracepane records').count()).toBe(0);
  });
});
