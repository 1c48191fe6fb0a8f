import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { findEngine } from '../../src/attach';
import { byPrompt, claudeCode, codex, PROGRAMS, writeFile } from '../support/agents';
import { claudeLine, describeInEditor, eventually, type Workbench } from '../support/editor';
import { packExtension } from '../support/editor/pack-extension';
import type { Variables } from '../support/editor/terminal';
import { cleanEnvironment } from '../support/environment';
import { createGate, startModelServer, type ModelServer } from '../support/model-server';

const WRAPPER_SETTING = 'claudeCode.claudeProcessWrapper';

/** Claude Code's extension cannot be installed offline, so this declares its name and setting. */
function packageClaudeCodeStandIn(cwd: string): Promise<string> {
  const properties = { [WRAPPER_SETTING]: { type: 'string', scope: 'machine' } };
  const contributes = { configuration: { properties } };
  return packExtension(cwd, { publisher: 'anthropic', name: 'claude-code', contributes });
}

describeInEditor('agents in terminals and panels', (editor) => {
  const workspace = editor.folder('monorepo');
  let model: ModelServer;
  let window: Workbench;
  let wrapper: string;

  /** As Claude Code's panel starts it: through the wrapper, with no terminal's variables. */
  async function runInClaudePanel(prompt: string): Promise<string> {
    const { args, env } = claudeCode({ prompt, baseUrl: model.url });
    const options = { cwd: workspace, env: cleanEnvironment(editor.home, env) };
    const run = promisify(execFile)(wrapper, [PROGRAMS.claude, ...args], options);
    run.child.stdin?.end();
    return (await run).stdout;
  }

  beforeAll(async () => {
    model = await startModelServer();
    const extensions = [await packageClaudeCodeStandIn(editor.folder('stand-in'))];
    await editor.start({ upstream: model.url, extensions });
    writeFile(join(workspace, '.vscode', 'settings.json'), { 'tracepane.capture': 'off' });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => model.close());

  it('offers to relaunch a terminal that is older than its variables', async () => {
    const terminal = await window.openTerminal();
    await terminal.run('true');
    await window.command('Tracepane: Turn Capture On');
    await window.notification('Tracepane records').waitFor();
    await terminal.run(claudeLine(editor, 'Missed', `ANTHROPIC_BASE_URL=${model.url} claude`));

    const notice = /Claude Code is not being captured.*opened before/;
    await window.notification(notice).waitFor();
    await editor.photograph('missed');
    await window.answer(notice, 'Relaunch Terminal');
    await terminal.cleared();
    await terminal.run(claudeLine(editor, 'Caught'));
    expect(await editor.titles()).toEqual(['Caught']);
  });

  it('gives the cause and the fix when a shim cannot capture, and the agent works', async () => {
    const unchecked = `NODE_TLS_REJECT_UNAUTHORIZED=0 ANTHROPIC_BASE_URL=${model.url} claude`;
    const { exitCode } = await window.terminal.run(claudeLine(editor, 'Unchecked', unchecked));

    const notice = window.notification('NODE_TLS_REJECT_UNAUTHORIZED');
    expect(await notice.innerText()).toMatch(/not being captured.*NODE_EXTRA_CA_CERTS/s);
    expect(exitCode).toBe(0);
    expect(await editor.titles()).toEqual(['Caught']);
    await window.command('Notifications: Clear All Notifications');
  });

  it('says that Claude Code is not captured past its shim, and shows it by its transcript', async () => {
    // Processes are looked at now and then, so one that ends within a moment can go unseen.
    model.play(() => ({ text: 'Done.', delayMs: 3000 }));
    onTestFinished(() => model.play(() => ({ text: 'Done.' })));
    const byPath = `ANTHROPIC_BASE_URL=${model.url} ${editor.bin}/claude`;
    await window.terminal.run(claudeLine(editor, 'Past', byPath));

    await window.notification(/Claude Code is not being captured.*without.*shim/).waitFor();
    await window.terminal.run(`alias cc='${byPath}'`);
    await window.terminal.run(claudeLine(editor, 'Aliased', 'cc'));

    expect(await editor.session('Aliased')).toMatchObject({ workspace, transcriptCalls: 1 });
    await editor.session('Past');
    expect(await editor.titles()).toEqual(['Aliased', 'Past', 'Caught']);
    await window.command('Notifications: Clear All Notifications');
  });

  it('captures plain codex, even behind an rc file that prepends to PATH', async () => {
    const { args, env } = codex(editor.home, { prompt: 'Shimmed' });
    writeFile(join(editor.home, 'codex-args'), args.join(' '));
    editor.setBashrc(`export PATH=${editor.bin}:$PATH CODEX_API_KEY=${env.CODEX_API_KEY}`);
    const terminal = await window.openTerminal();

    // Checked first, since Codex would call the real provider without its shim.
    expect((await terminal.run('which codex')).output).toContain(editor.dataDir);
    expect((await terminal.run('codex $(<~/codex-args)')).exitCode).toBe(0);
    expect(await editor.session('Shimmed')).toMatchObject({ client: 'Codex', workspace });
  });

  it('ties two agents at once to their own terminals', async () => {
    const gate = createGate();
    const work = (input: number) => [
      {
        toolCalls: [{ name: 'Bash', input: { command: 'true' } }],
        usage: { input, cacheRead: 0, cacheWrite: 0 },
      },
      { text: 'Done.', usage: { input, cacheRead: 0, cacheWrite: 0 }, gate },
    ];
    model.play(byPrompt({ Alpha: work(11_000), Beta: work(22_000) }));
    const alpha = await (await window.openTerminal()).start(claudeLine(editor, 'Alpha'));
    const beta = await (await window.openTerminal()).start(claudeLine(editor, 'Beta'));
    const screen = window.page.locator('.terminal-wrapper.active .xterm-rows');
    await window.statusShows(/22k \+1/);

    await window.command('View: Show Tracepane');
    const row = window.sessionRows.filter({ hasText: 'Alpha' });
    await row.hover();
    await row.getByRole('button', { name: 'Reveal Terminal' }).click();
    await screen.filter({ hasText: 'Alpha' }).waitFor();
    await window.statusShows(/11k \+1/);

    // Beta is the later one, and Alpha's terminal is the active one.
    await window.command('Tracepane: Open Trace Panel');
    await window.panel.locator('[data-kind="turn"]', { hasText: 'Alpha' }).waitFor();

    await window.sessionRows.filter({ hasText: 'Beta' }).click();
    await window.panel.getByRole('button', { name: 'Reveal terminal' }).click();
    await screen.filter({ hasText: 'Beta' }).waitFor();
    await window.statusShows(/22k \+1/);
    await window.statusItem.hover();
    await window.page.locator('.monaco-hover', { hasText: /1\sother\slive\ssession/ }).waitFor();
    await editor.photograph('two-agents');

    gate.release();
    await Promise.all([alpha.finished(), beta.finished()]);
    await window.statusShows(/22k\s*$/);
    await window.command('View: Close All Editors');
  });

  it('reports on each agent and panel, without calling a provider', async () => {
    model.play(() => ({ text: 'Hello.' }));
    await window.command('View: Toggle Panel Visibility');
    await window.command('Tracepane: Check Capture');

    await window.editorText.filter({ hasText: /Claude\sCode\spanel/ }).waitFor();
    const report = (await window.editorText.innerText()).replaceAll('\u00a0', ' ');
    expect(report).toContain(editor.dataDir);
    expect(report).toContain(String((await editor.engineFile()).port));
    expect(report).toMatch(/Codex\W+captured/i);
    expect(report).toMatch(/Claude Code panel\W+not captured/i);
    expect(model.exchanges).toEqual([]);
    await editor.photograph('check');
  });

  it("opts Claude Code's panel in and out through its own setting", async () => {
    const toggle = () => window.command('Tracepane: Toggle Claude Code Panel Capture');
    await toggle();
    await window.notification('panel are captured').waitFor();
    wrapper = editor.machineSettings()[WRAPPER_SETTING] as string;
    await runInClaudePanel('Panel');
    expect(await editor.session('Panel')).toMatchObject({ workspace });

    await toggle();
    await window.notification('no longer captured').waitFor();
    expect(editor.machineSettings()).toEqual({});
  });

  it('gives a clean terminal once Tracepane is disabled', async () => {
    // A terminal that the reload restores could take the focus from the new one.
    await window.command('Terminal: Kill All Terminals');
    await window.disableTracepane();

    // VS Code drops the variables once it has listed its extensions, a moment after it shows.
    const isClean = (env: Variables) => env.TRACEPANE_WINDOW === undefined;
    // Shortcuts are deaf for a while after a reload, and the palette waits for its command.
    const env = await window.terminalWhere(isClean, 'Terminal: Create New Terminal');
    expect(Object.keys(env).join()).not.toMatch(/BASE_URL|TRACEPANE_WINDOW/);
    expect(env.PATH).not.toContain(editor.dataDir);
  });

  it("keeps Claude Code's panel working then, and once Tracepane is removed", async () => {
    expect(await runInClaudePanel('Disabled')).toContain('Hello.');
    expect(await editor.titles()).not.toContain('Disabled');

    rmSync(editor.folder('extensions'), { recursive: true });
    await eventually(async () => expect(await findEngine(editor.dataDir)).toBeNull());
    expect(await runInClaudePanel('Removed')).toContain('Hello.');
  });
});
