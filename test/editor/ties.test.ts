import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { findEngine } from '../../src/attach';
import type { SessionDetail } from '../../src/model/api';
import { formatUsd } from '../../src/model/format';
import { Repository } from '../support/code/repository';
import { HOUR } from '../../src/model/units';
import { inOrder, writeFile } from '../support/agents';
import { claudeLine, describeInEditor, eventually, type Workbench } from '../support/editor';
import { type ModelServer, type ScriptedToolCall, startModelServer } from '../support/model-server';
import { billOf, SHORT_INSTRUCTIONS, TASK, wastefulProject } from '../support/wasteful-project';

const PATCH = `*** Begin Patch
*** Update File: first.ts
@@
-const old = 1;
+const patched = 1;
*** Add File: second.ts
+const added = 2;
*** End Patch`;

const TOTAL = 'export function total(items) {';
const CART = `${TOTAL}\n  return sumOf(items);\n}\n`;
const TAX = 'function withTax(amount) {\n  return amount * taxRate;\n}\n';
const COUPON = 'function withCoupon(amount) {\n  return amount - couponValue;\n}\n';

describeInEditor('from the panel to the editor', (editor) => {
  const workspace = editor.folder('project');
  let model: ModelServer;
  let window: Workbench;

  const press = (name: string) => window.panel.getByRole('button', { name }).first().click();
  const rows = (kind: string) => window.panel.locator(`[data-kind="${kind}"]`);
  const diffSide = (side: string) => window.page.locator(`.monaco-diff-editor .editor.${side}`);
  const closeDiff = () => window.command('View: Close Editor');

  /** One streamed call, in a session of its own. `marker` moves its cache breakpoint. */
  async function ask(prompt: string, toolCalls: ScriptedToolCall[], marker: object) {
    model.play(() => ({ text: 'On it.', toolCalls }));
    const engine = (await findEngine(editor.dataDir))!;
    const system = [{ type: 'text', text: 'Be brief.', ...marker }];
    const messages = [{ role: 'user', content: prompt }];
    const response = await fetch(`${engine.baseUrl('anthropic')}/v1/messages`, {
      method: 'POST',
      headers: { 'x-tracepane-session': prompt },
      body: JSON.stringify({ model: 'claude-sonnet-4-5', stream: true, system, messages }),
    });
    await response.text();
    engine.close();
  }

  beforeAll(async () => {
    model = await startModelServer();
    await editor.start({ upstream: model.url });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => model.close());

  it("opens the demo from the panel's welcome, and diffs the demo's own edits", async () => {
    await window.command('Tracepane: Open Trace Panel');
    await press('Show Demo');
    await window.activeTab.filter({ hasText: 'Tracepane Demo' }).waitFor();
    await window.panel.getByText('Demo: these sessions are generated').waitFor();
    await press('Make webhooks idempotent');
    await rows('tool').filter({ hasText: 'Edit' }).first().click();
    await window.page.keyboard.press('Enter');

    await window.activeTab.filter({ hasText: '.ts (Edit)' }).waitFor();
    await diffSide('modified').locator('.line-insert').first().waitFor({ state: 'attached' });
    await window.statusShows('Tracepane');
    expect(await editor.titles()).toEqual([]);
    await window.command('View: Close All Editors');
  });

  it('opens a written file as a diff, and says when a path is gone', async () => {
    const write = { file_path: `${workspace}/new.ts`, content: 'const written = 0;' };
    const uses = [
      { name: 'Write', input: write },
      { name: 'apply_patch', input: { input: PATCH } },
    ];
    await ask('Change files', uses, { cache_control: { type: 'ephemeral' } });
    await window.command('Tracepane: Open Trace Panel');
    await press('Change files');
    await rows('tool').first().click();
    await press('Open diff');
    await diffSide('modified')
      .filter({ hasText: /written\s=\s0/ })
      .waitFor();
    await closeDiff();

    await press('new.ts');
    await window.notification('new.ts is not on this machine, or no longer exists').waitFor();
    await window.command('Notifications: Clear All Notifications');
  });

  it('shows the demo in a tab of its own, apart from real history', async () => {
    await window.command('Tracepane: Show Demo');

    await window.activeTab.filter({ hasText: 'Tracepane Demo' }).waitFor();
    const table = window.panel.getByRole('table', { name: 'Sessions' });
    await table.getByRole('row').nth(5).waitFor();
    await editor.photograph('demo');
    expect(await table.innerText()).not.toContain('Change files');
    expect(await editor.titles()).toEqual(['Change files']);
    await window.command('View: Close Editor');
    await window.panel.getByRole('heading', { name: 'Change files' }).waitFor();
  });

  it('opens a patch of two files in the multi-file diff editor', async () => {
    await rows('tool').last().click();
    await window.page.keyboard.press('Enter');

    const diffs = window.page.locator('.multiDiffEditor');
    await diffs.filter({ hasText: /patched\s=\s1/ }).waitFor();
    await diffs.filter({ hasText: /added\s=\s2/ }).waitFor();
    await closeDiff();
  });

  it('diffs requests of two sessions, where a moved cache marker is no change', async () => {
    await ask('Change nothing', [], {});
    await rows('call').click();
    await press('Select for compare');
    await press('Back');
    await press('Change nothing');
    await rows('call').click();
    await press('Compare with selected');

    await diffSide('modified')
      .filter({ hasText: /Change\snothing/ })
      .waitFor();
    await eventually(async () =>
      expect(await diffSide('modified').locator('.line-insert').count()).toBe(1),
    );
    expect(await diffSide('original').textContent()).not.toContain('ephemeral');
    await closeDiff();
  });

  it('opens a stream as a document', async () => {
    await window.panel.getByRole('tab', { name: 'Response' }).click();
    await press('Open in editor');
    await window.editorText.filter({ hasText: /event:\smessage_start/ }).waitFor();
  });

  it('ranks savings, makes and undoes their fixes, and the next bill is as predicted', async () => {
    const script = wastefulProject(workspace);
    const local = join(workspace, '.claude/settings.local.json');
    const ownSettings = '{\n\t"permissions": { "allow": ["Bash(wc *)"] }\n}\n';
    writeFile(local, ownSettings);
    await window.command('View: Close All Editors');
    const terminal = await window.openTerminal();
    async function runTask(): Promise<number> {
      model.play(script);
      model.advanceClock(HOUR);
      expect(await terminal.run(claudeLine(editor, TASK))).toMatchObject({ exitCode: 0 });
      return billOf(model.generations);
    }
    const firstBill = await runTask();

    await window.command('Tracepane: Show Savings');
    const savings = window.panel.getByRole('list', { name: 'Savings' }).getByRole('listitem');
    await eventually(async () => {
      expect(await savings.getByRole('heading').allInnerTexts()).toEqual([
        'Run the Explore subagent on claude-haiku-5-5',
        'Shorten CLAUDE.md',
        'Turn off the MCP server tickets',
      ]);
    });
    const engine = (await findEngine(editor.dataDir))!;
    const predicted = await eventually(async () => {
      const { sessions } = await engine.api.get('/api/sessions', { workspace });
      expect(sessions[0]!.costUsd).toBeCloseTo(firstBill, 9);
      return firstBill - (await engine.api.get('/api/savings', { workspace })).saved.costUsd!;
    });
    engine.close();

    const act = (title: string, name: string) =>
      window.panel
        .getByRole('listitem')
        .filter({ hasText: title })
        .getByRole('button', { name })
        .click();
    await act('tickets', 'Review fix');
    await diffSide('modified').getByText('deniedMcpServers').waitFor();
    expect(readFileSync(local, 'utf8')).toBe(ownSettings);
    await window.answer('only to you, in this project', 'Accept');
    await savings.filter({ hasText: 'tickets' }).waitFor({ state: 'detached' });
    await act('Explore', 'Review fix');
    await window.page.getByRole('button', { name: 'Accept Fix' }).click();
    await savings.filter({ hasText: 'Explore' }).waitFor({ state: 'detached' });

    await act('CLAUDE.md', 'Show a session');
    await press('History');
    await window.activeTab.filter({ hasText: 'CLAUDE.md' }).waitFor();
    await window.page.locator('.statusbar').getByText('Ln 5, Col 1').waitFor();
    await window.command('Tracepane: Show Savings');
    await act('CLAUDE.md', 'Open CLAUDE.md');
    const lens = window.page.locator('.codelens-decoration');
    await lens.filter({ hasText: /About\s6(\.\d+)?k\stokens\s·\s\$0\.\d+\sa\smonth/ }).waitFor();
    writeFile(join(workspace, 'CLAUDE.md'), SHORT_INSTRUCTIONS);

    const secondBill = await runTask();
    expect(secondBill).toBeLessThan(firstBill / 2);
    expect(Math.abs(secondBill / predicted - 1)).toBeLessThan(0.05);
    await window.panel.getByText('No change is worth making').waitFor();

    await act('tickets', 'Undo');
    await window.answer('Undo: Turn off the MCP server tickets', 'Accept');
    await eventually(async () => expect(readFileSync(local, 'utf8')).toBe(ownSettings));
  });

  it('leads from each line to its prompt after a rebase, and from the branch to its cost', async () => {
    const repository = Repository.create({ 'cart.js': CART }, undefined, workspace);
    repository.git('switch', '--create', 'pricing');
    const file_path = repository.pathOf('cart.js');
    const adding = (code: string, thinking: string) => {
      const input = { file_path, old_string: TOTAL, new_string: code + TOTAL };
      return [
        { toolCalls: [{ name: 'Read', input: { file_path } }] },
        { thinking, toolCalls: [{ name: 'Edit', input }] },
        { text: 'Done.' },
      ];
    };
    const steps = inOrder(
      ...adding(TAX, 'Tax comes first.'),
      ...adding(COUPON, 'Then the coupon.'),
    );
    model.play((request) => (request.tools.length > 0 ? steps(request) : { text: '' }));
    await window.command('View: Close All Editors');
    const terminal = await window.openTerminal();
    await terminal.run(claudeLine(editor, 'Add tax'));
    await terminal.run(claudeLine(editor, 'Add *coupons*', 'claude --continue'));

    repository.write(
      'cart.js',
      `// Prices are in cents.\nconst taxRate = 1.2;\n${repository.read('cart.js')}`,
    );
    repository.commit('Add tax and coupons');
    repository.git('switch', 'main');
    repository.write('README.md', 'A shop.\n');
    repository.commit('Describe the shop');
    repository.git('rebase', 'main', 'pricing');

    const { page } = window;
    const hover = page.locator('.monaco-hover:visible', { hasText: 'Open Edit in Trace' });
    const line = (number: number) => window.editorText.locator('.view-line').nth(number - 1);
    await window.command('View: Toggle Panel Visibility');
    await window.shortcut('Control+P');
    await window.pick('cart.js');
    await window.command('Tracepane: Toggle Agent Lines in Gutter');
    await eventually(async () =>
      expect(await page.locator('.glyph-margin-widgets > div').count()).toBe(6),
    );

    await line(2).click();
    await window.command('Tracepane: Show Prompt for This Line');
    await window.notification('No recorded agent wrote line 2').waitFor();
    for (const number of [3, 4, 5, 6, 7, 8]) {
      await page.mouse.move(0, 0);
      await hover.waitFor({ state: 'hidden' });
      await line(number).hover({ position: { x: 4, y: 8 } });
      expect(await hover.innerText()).toMatch(
        number <= 5
          ? /Add tax\s+Tax comes first.*Claude Code.*\$\d.* for the turn/s
          : /Add \*coupons\*\s+Then the coupon/,
      );
    }
    await editor.photograph('hover');
    await hover.getByText('Open Edit in Trace').click();
    await window.panel
      .getByRole('complementary', { name: 'Details' })
      .getByText('couponValue')
      .first()
      .waitFor();

    await window.panel.getByRole('tab', { name: 'Changes' }).click();
    await press('cart.js committed +6');
    await editor.photograph('changes');
    await press('Open All');
    await page
      .locator('.multiDiffEditor')
      .filter({ hasText: /couponValue/ })
      .waitFor();
    await closeDiff();

    const { id } = (await editor.sessions()).find(({ branches }) => branches.includes('pricing'))!;
    const cost = formatUsd(
      (await editor.api<SessionDetail>(`/api/sessions/${id}`)).session.costUsd!,
    );
    await window.panel.getByRole('tab', { name: 'Spend' }).click();
    await window.panel.getByRole('tab', { name: 'Branches' }).click();
    await window.panel
      .getByRole('row', { name: `pricing ${cost}` })
      .first()
      .click();
    await press(`Add tax and coupons ${cost}`);
    await editor.photograph('branch');

    await window.command('Tracepane: Copy Summary for Pull Request');
    await window.pick('Without Prompts');
    await window.notification('on the clipboard').waitFor();
  });
});
