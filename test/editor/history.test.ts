import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import type { Storage } from '../../src/model/storage';
import { DAY } from '../../src/model/units';
import { describeInEditor, eventually, type Workbench } from '../support/editor';
import { storeSessions } from '../support/store/sessions';

const FIXTURES = join(import.meta.dirname, '../fixtures');

describeInEditor('History in the editor', (editor) => {
  const workspace = editor.folder('shop');
  let window: Workbench;

  const row = (title: string) => window.page.getByRole('treeitem', { name: title });
  const storageHas = (facts: Partial<Storage>) =>
    eventually(async () => expect(await editor.api('/api/storage')).toMatchObject(facts));
  const confirm = () =>
    window.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
  const inExplorer = (name: string) => window.page.getByRole('treeitem', { name });
  const heading = (name: string) => window.panel.getByRole('heading', { name }).waitFor();

  /** VS Code shows no toast for a notification that comes hard on a few others. */
  async function told(text: string): Promise<void> {
    await window.command('Notifications: Show Notifications');
    await window.notification(text).first().waitFor();
    await window.command('Notifications: Clear All Notifications');
  }

  beforeAll(async () => {
    copyFileSync(join(FIXTURES, 'format-1.tracepane'), join(workspace, 'run.tracepane'));
    writeFileSync(join(workspace, 'bad.tracepane'), 'Not what it says');
    const sessions = ['Fix the cart', 'Add coupons', 'Tidy imports'].map((title, index) => {
      const steps = [{ at: Date.now() - (10 + index) * DAY, tools: [`Read ${index}.ts`] }, {}];
      return { title, workspace, steps };
    });
    storeSessions(sessions, editor.dataDir);
    await editor.start({ upstream: 'http://127.0.0.1:9' });
    window = await editor.openWindow(workspace);
    await window.attached();
    await window.command('View: Show Tracepane');
  });

  it('pins a session from its row, and renames and compares from the palette', async () => {
    await row('Fix the cart').hover();
    await row('Fix the cart').getByRole('button', { name: 'Pin Session' }).click();
    await row('Fix the cart').getByText('pinned').waitFor();

    await window.command('Tracepane: Rename Session');
    await window.pick('Fix the cart');
    await window.page.getByText('Leave it empty').first().waitFor();
    await window.page.keyboard.type('Checkout');
    await window.page.keyboard.press('Enter');
    await row('Checkout').waitFor();

    await window.command('Tracepane: Compare Sessions');
    await window.pick('Checkout');
    await window.page.getByPlaceholder('The session to compare it with').waitFor();
    await window.pick('Add coupons');
    await window.panel.getByRole('table', { name: 'Steps' }).waitFor();
  });

  it('changes what is kept through the settings', async () => {
    await window.command('Tracepane: Toggle Figures Only for This Workspace');
    await storageHas({ figuresOnly: [workspace] });
    await window.command('Notifications: Clear All Notifications');
    await window.command('Tracepane: Manage Data');
    await window.panel.getByRole('button', { name: 'Keep text again' }).click();
    await storageHas({ figuresOnly: [] });

    await window.panel.getByRole('combobox', { name: 'Keep' }).click();
    await window.panel.getByRole('option', { name: '7 days' }).click();
    await window.panel.getByText('2 sessions past these limits').waitFor();
    await editor.photograph('data');
  });

  it('deletes one session and then all, after asking', async () => {
    await window.command('Tracepane: Delete Session');
    await window.pick('Add coupons');
    await confirm();
    await row('Add coupons').waitFor({ state: 'detached' });
    await storageHas({ sessionCount: 2 });

    await window.command('Tracepane: Delete All Sessions');
    await confirm();
    await storageHas({ sessionCount: 0, journalBytes: 0 });
  });

  it('shows a .tracepane file, imports it only on request, and refuses a bad one by name', async () => {
    editor.setMachineSettings({});
    await window.command('View: Show Explorer');
    await inExplorer('bad.tracepane').click();
    await told('Cannot show bad.tracepane: it is neither');
    await inExplorer('run.tracepane').dblclick();
    await heading('Read the notes');
    await window.panel.getByRole('tab', { name: 'Conversation' }).click();
    await window.panel.getByText('They greet the world.').waitFor();
    await editor.photograph('file');
    expect(await editor.titles()).toEqual([]);

    await window.panel.getByRole('button', { name: 'Import into history' }).click();
    await window.activeTab.filter({ hasText: /^Tracepane/ }).waitFor();
    expect(await editor.titles()).toEqual(['Read the notes']);
    await window.command('View: Close Other Editors in Group');
  });

  it("exports from the panel's button", async () => {
    await window.panel.getByRole('button', { name: 'Export this session' }).click();
    await window.pickerRow('Markdown').waitFor();
    await editor.photograph('export formats');
    await window.pickerRow('Markdown').click();
    await window.pickerRow('..').waitFor();
    await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await told('Exported 1 session to read-the-notes.md. Masked 0');
    const file = join(workspace, 'read-the-notes.md');
    expect(existsSync(file) && readFileSync(file, 'utf8')).toContain('They greet the world.');
  });

  it('imports a file that is dropped on the panel', async () => {
    const text = readFileSync(join(FIXTURES, 'har/safari.har'), 'utf8');
    await window.panel.locator('main').evaluate((main, har) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([har], 'app.har'));
      main.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, text);
    await heading('Grüße');
    await told('Imported 1 call in 1 session from app.har.');
  });
});
