import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeInEditor, eventually, type Workbench } from '../support/editor';
import { startModelServer, type ModelServer } from '../support/model-server';

const KEY = 'sk-ant-made-up-stored-key-0123456789';

describeInEditor('Rules', (editor) => {
  let model: ModelServer;
  let window: Workbench;

  const sign = () => window.page.locator('[id="tracepane.tracepane.rules"]');
  const signShows = (text: string) => sign().filter({ hasText: text }).waitFor();
  const press = (name: string) =>
    window.page.locator('.editor-actions').getByRole('button', { name, exact: true }).click();

  async function typeAnswer(title: string, answer: string): Promise<void> {
    await window.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await window.page.locator('.quick-input-box input').fill(answer);
    await window.page.keyboard.press('Enter');
  }

  async function ask(prompt: string) {
    await window.page.locator('.terminal-wrapper.active').click();
    return window.terminal.start(`ask '${prompt}'`);
  }

  beforeAll(async () => {
    model = await startModelServer();
    await editor.start({ upstream: model.url, capture: 'all' });
    window = await editor.openWindow(editor.folder('shop'));
    await window.attached();
    await window.terminalWhere((env) => env.ANTHROPIC_BASE_URL !== undefined);
    await window.command('Notifications: Clear All Notifications');
  });
  afterAll(() => model.close());

  it('opens a held request as JSON, refuses a broken edit and sends a good one', async () => {
    expect(await sign().count()).toBe(0);
    await window.command('Tracepane: Hold Next Request');
    await signShows('Holding next request');
    const job = await ask('Count the pots');
    await signShows('1 request held');
    await window.editorText.filter({ hasText: /Count\sthe\spots/ }).click();
    await editor.photograph('held request');

    await window.page.keyboard.press('Control+Home');
    await window.page.keyboard.press('ArrowRight');
    await window.page.keyboard.insertText('"temperature": 0.25');
    await press('Continue Held Request');
    await window.notification('This is not valid JSON').waitFor();
    expect(model.exchanges).toEqual([]);

    await window.page.locator('.editor-group-container.active .view-line').first().click();
    await window.page.keyboard.press('End');
    await window.page.keyboard.insertText(',');
    await press('Continue Held Request');
    expect((await job.finished()).exitCode).toBe(0);
    expect(model.generations[0]!.request.body.temperature).toBe(0.25);
    await window.activeTab.filter({ hasText: 'Held request' }).waitFor({ state: 'detached' });
    await sign().waitFor({ state: 'detached' });
  });

  it('stops at a budget from its settings, and offers to raise the limit', async () => {
    model.play(() => ({ text: 'Done.', usage: { output: 100_000 } }));
    editor.setMachineSettings({ 'tracepane.rules.budgets': { sessionUsd: 1 } });
    await signShows('Budget on');
    await (await ask('Spend')).finished();
    await signShows('Budget reached');
    expect((await (await ask('Spend')).finished()).output).toContain('of the $1.00 session budget');
    await editor.photograph('budget reached');

    await window.answer('Further calls are refused', 'Raise Limit');
    await window.pick('For This Session');
    await typeAnswer('Session Budget', '2');
    await signShows('Budget on');
    expect(editor.machineSettings()['tracepane.rules.budgets']).toEqual({ sessionUsd: 1 });
    expect((await (await ask('Spend')).finished()).exitCode).toBe(0);

    await window.answer('$2.00 session budget. Further calls are refused', 'Raise Limit');
    await window.pick('For Every Session');
    await typeAnswer('Session Budget', '$20');
    await signShows('Budget on');
    expect(editor.machineSettings()['tracepane.rules.budgets']).toEqual({ sessionUsd: 20 });
    expect((await (await ask('Spend')).finished()).exitCode).toBe(0);
  });

  it('keeps a key in SecretStorage, and gives it to each new engine', async () => {
    await window.command('Tracepane: Set API Key');
    await window.pick('anthropic');
    await typeAnswer('API Key for', KEY);
    await signShows('2 rules on');
    expect(JSON.stringify(editor.machineSettings())).not.toContain(KEY);

    process.kill((await editor.engineFile()).pid, 'SIGKILL');
    await eventually(async () => expect((await (await ask('Keyed')).finished()).exitCode).toBe(0));
    expect(model.exchanges.at(-1)!.headers['x-api-key']).toBe(KEY);
  });

  // Last, since the settings open over the whole window.
  it('opens the settings of the remote machine, where the rules are', async () => {
    await sign().click();
    await window.pick('Open Rule Settings');
    await window.page.locator('.setting-item-label', { hasText: 'Budgets' }).waitFor();
    await editor.photograph('rule settings');
  });
});
