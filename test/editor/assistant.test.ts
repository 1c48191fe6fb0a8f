import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json';
import { CHAT_KEY, startChatProvider } from '../support/chat-provider';
import { describeInEditor, eventually, type Workbench } from '../support/editor';
import { packExtension } from '../support/editor/pack-extension';
import { createGate, type ModelServer } from '../support/model-server';

/** Gives the editor a language model, as Copilot does. It repeats what a tool told it. */
const PARROT = `
const vscode = require('vscode');
const model = { id: 'parrot', name: 'Parrot', family: 'parrot', version: '1', maxInputTokens: 1e5, maxOutputTokens: 1e3, capabilities: { toolCalling: true } };
exports.activate = () => vscode.lm.registerLanguageModelChatProvider('aviary', {
  provideLanguageModelChatInformation: () => [model],
  provideTokenCount: async () => 1,
  async provideLanguageModelChatResponse(_, messages, { tools }, progress) {
    const [last] = messages.at(-1).content;
    if (!last.callId) return progress.report(new vscode.LanguageModelToolCallPart('one', tools[0].name, {}));
    for (const text of ['I found ', last.content[0].value]) {
      progress.report(new vscode.LanguageModelTextPart(text));
    }
  },
});`;

describeInEditor('a new user, the assistant and the MCP server', (editor) => {
  let model: ModelServer;
  let window: Workbench;

  const rail = () => window.panel.getByRole('complementary', { name: 'Assistant' });
  const press = (name: string) => rail().getByRole('button', { name, exact: true }).click();
  const fill = (name: string, text: string) => rail().getByRole('textbox', { name }).fill(text);

  async function choose(list: string, option: string): Promise<void> {
    await rail().getByRole('combobox', { name: list }).click();
    await rail().getByRole('option', { name: option }).click();
  }

  async function ask(question: string): Promise<void> {
    await fill('Question', question);
    await press('Ask');
  }

  beforeAll(async () => {
    model = await startChatProvider();
    const contributes = {
      languageModelChatProviders: [{ vendor: 'aviary', displayName: 'Aviary' }],
    };
    const parrot = await packExtension(
      editor.folder('parrot'),
      { publisher: 'test', name: 'parrot', activationEvents: ['onStartupFinished'], contributes },
      PARROT,
    );
    await editor.start({ upstream: model.url, extensions: [parrot] });
    window = await editor.openWindow(editor.folder('project'));
    await window.attached();
    await window.command('Notifications: Clear All Notifications');
  });
  afterAll(() => model.close());

  it('shows each step of the walkthrough with its picture, and ends in the assistant', async () => {
    const [{ title, steps }] = manifest.contributes.walkthroughs;
    await window.command('Welcome: Open Walkthrough');
    await window.pick(title);
    for (const [index, step] of steps.entries()) {
      const row = window.page.locator('.getting-started-step', { hasText: step.title });
      if (index > 0) await row.click();
      const words = ['TERMINAL', '94% cached', 'Shorten CLAUDE.md', 'Upgrade the router'][index]!;
      await window.panel.locator('svg', { hasText: words }).waitFor();
      const ink = await window.panel
        .locator('svg text')
        .first()
        .evaluate((text) => getComputedStyle(text).fill);
      expect(ink, 'the colour of a dark theme').not.toBe('rgb(0, 0, 0)');
      await editor.photograph(`walkthrough ${step.id}`);
    }
    await window.page.getByRole('button', { name: 'Ask the Assistant', exact: true }).click();
    await press('What did I spend this week?');
    await rail().getByText('No calls were recorded').waitFor();
  });

  it("streams from a provider, with the key in the editor's secrets and not the engine's", async () => {
    await press('Model');
    await choose('Provider', 'Anthropic');
    await fill('Base URL', model.url);
    await fill('API key', CHAT_KEY);
    await fill('Model', 'scripted-small');
    await press('Connect');

    const gate = createGate();
    model.play(() => ({ text: 'Nothing has happened yet.', gate }));
    await ask('anything odd going on?');
    await rail().locator('.markdown', { hasText: 'Not' }).waitFor();
    gate.release();
    await rail().getByText('Nothing has happened yet.').waitFor();
    expect(model.generations[0]!.request.headers['x-api-key']).toBe(CHAT_KEY);
    expect(await editor.api('/api/assistant')).toMatchObject({ active: null });
    expect(existsSync(join(editor.dataDir, 'assistant.sealed'))).toBe(false);
  });

  it("answers with one of the editor's own models", async () => {
    await press('Model');
    await choose('Provider', "The editor's models");
    await press('Load models');
    await choose('Models', 'aviary/parrot');
    await press('Connect');
    await ask('any advice?');
    await rail().getByText('I found 0 sessions').waitFor();
    await editor.photograph('assistant');
  });

  it('registers an MCP server that the editor can start', async () => {
    // The editor lists servers only with its AI features on, and those must stay on this machine.
    await window.page.route(
      ({ hostname }) => hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    editor.setMachineSettings({
      'chat.disableAIFeatures': false,
      'chat.agentsControl.enabled': 'hidden',
    });
    // A new page starts with those settings, where this one would take them in at any moment.
    await window.page.reload();
    await window.attached();
    await eventually(async () => {
      await window.command('MCP: List Servers');
      await window.pickerRow('Tracepane').click({ timeout: 5000 });
    });
    await window.pick('Start Server');
    // The editor may open its output before the server has a channel there.
    await eventually(async () => {
      await window.command('MCP: List Servers');
      await window.pickerRow('Tracepane').click({ timeout: 5000 });
      await window.pickerRow('Show Output').click({ timeout: 5000 });
      await window.page
        .locator('.part.panel .view-line', { hasText: /Discovered\s11\stools/ })
        .waitFor({ timeout: 5000 });
    });
  });
});
