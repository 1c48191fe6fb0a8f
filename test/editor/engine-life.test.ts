import { once } from 'node:events';
import { readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { findEngine, stopEngine, type WindowList } from '../../src/attach';
import type { CallList } from '../../src/model/api';
import { byPrompt, writeFile } from '../support/agents';
import { claudeLine, describeInEditor, eventually, type Workbench } from '../support/editor';
import { createGate, startModelServer, type ModelServer } from '../support/model-server';

describeInEditor('the engine, as windows come and go', (editor) => {
  const workspace = editor.folder('first');
  let model: ModelServer;
  let window: Workbench;

  const newTerminalUrl = async () =>
    (await (await window.openTerminal()).environment()).ANTHROPIC_BASE_URL;
  const aliveWindows = async () =>
    (await editor.api<WindowList>('/api/windows')).windows.filter(({ alive }) => alive);

  beforeAll(async () => {
    model = await startModelServer();
    await editor.start({ upstream: model.url, capture: 'all' });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => model.close());

  it('carries a stream through a reload, and still captures that terminal', async () => {
    const gate = createGate();
    model.play(byPrompt({ Long: [{ text: 'One two three four.', gate }] }));
    const terminal = await window.openTerminal();
    const shell = (await terminal.run('echo $$')).output;
    const stream = await terminal.start('ask Long');
    await gate.reached;

    await window.reload();
    await window.attached();
    gate.release();
    expect(await stream.finished()).toEqual({
      exitCode: 0,
      output: expect.stringContaining('message_stop'),
    });

    await terminal.ready();
    expect((await terminal.run('ask After; echo $$')).output).toBe(shell);
    expect(await editor.titles()).toEqual(['After', 'Long']);
  });

  it("shares one engine and one history with a second window, each workspace's first", async () => {
    const { pid } = await editor.engineFile();
    const second = await editor.openWindow(editor.folder('second'));
    await second.attached();
    await (await second.openTerminal()).run('ask Elsewhere');
    await window.page.bringToFront();
    await window.terminal.run('ask Here');

    for (const [each, order] of [
      [second, ['Elsewhere', 'Here', 'After', 'Long']],
      [window, ['Here', 'After', 'Long', 'Elsewhere']],
    ] as const) {
      await each.page.bringToFront();
      await each.command('View: Show Tracepane');
      const labels = each.sessionRows.locator('.label-name');
      const titles = async () => (await labels.allInnerTexts()).map((it) => it.split(' · ').at(-1));
      await eventually(async () => expect(await titles()).toEqual(order));
    }
    expect(await aliveWindows()).toHaveLength(2);
    expect((await editor.engineFile()).pid).toBe(pid);
    await second.close();
  });

  it('brings a killed engine back on its port, with the call in flight interrupted', async () => {
    const gate = createGate();
    model.play(byPrompt({ Doomed: [{ text: 'One two three four.', gate }] }));
    const outcomes = async () => {
      const { calls } = await editor.api<CallList>('/api/calls');
      return calls.map(({ outcome }) => outcome);
    };
    const before = await editor.engineFile();
    const doomed = await window.terminal.start('ask Doomed');
    await editor.session('Doomed');

    process.kill(before.pid, 'SIGKILL');
    await doomed.finished();
    await eventually(async () => {
      expect(await outcomes()).toEqual(['interrupted', 'ok', 'ok', 'ok', 'ok']);
    });
    expect(await editor.engineFile()).toMatchObject({ port: before.port });
    expect((await window.terminal.run('ask Again')).exitCode).toBe(0);
    await window.sessionRows.filter({ hasText: 'Again' }).waitFor();
  });

  it('tells the user when a call is not recorded, and still forwards it', async () => {
    const journals = join(editor.dataDir, 'journals');
    renameSync(journals, `${journals}.aside`);
    writeFile(journals, 'Not a directory.');
    onTestFinished(() => {
      rmSync(journals);
      renameSync(`${journals}.aside`, journals);
    });

    expect((await window.terminal.run('ask Lost')).output).toContain('message_stop');
    await window
      .notification(/not recorded/)
      .first()
      .waitFor();
    await window.statusItem.locator('.codicon-warning').waitFor();
  });

  it('leaves a stopped engine stopped, and gives new terminals nothing', async () => {
    await stopEngine(editor.dataDir);

    await window.statusShows('Tracepane stopped');
    expect(await newTerminalUrl()).toBeUndefined();
    expect(await findEngine(editor.dataDir)).toBeNull();
  });

  it('says why an engine cannot start, and gives new terminals nothing', async () => {
    editor.configure({ maxBodyBytes: 'plenty' });
    // With a last good configuration, it would start on that.
    rmSync(join(editor.dataDir, 'last-good-config.json'));
    await window.command('Tracepane: Start Engine');

    await window.notification(/not capturing.*maxBodyBytes/).waitFor();
    await window.statusShows('Not capturing');
    expect(await newTerminalUrl()).toBeUndefined();
  });

  it('keeps trying, moves off a port that a stranger took meanwhile, and says so', async () => {
    const { port, apiToken } = await editor.engineFile();
    const heard: string[] = [];
    const stranger = createServer((request, response) => {
      heard.push(...request.rawHeaders);
      response.end('{"status":"ok"}');
    });
    onTestFinished(() => void stranger.close());
    await once(stranger.listen(port, '127.0.0.1'), 'listening');
    editor.configure({});

    await window.notification(String(port)).waitFor();
    const moved = await editor.engineFile();
    await window.terminalWhere((env) => !!env.ANTHROPIC_BASE_URL?.includes(`:${moved.port}/`));
    expect(moved.port).not.toBe(port);
    expect(heard).not.toContain(apiToken);
  });

  it('keeps recording an agent that outlives every window', async () => {
    const gate = createGate();
    const toolCalls = [{ name: 'Bash', input: { command: 'true' } }];
    model.play(byPrompt({ Outlive: [{ text: 'Working.', toolCalls, gate }, { text: 'Done.' }] }));
    await window.terminal.type(`${claudeLine(editor, 'Outlive', 'nohup claude')} >~/result &`);
    await gate.reached;

    await window.close();
    await eventually(async () => expect(await aliveWindows()).toEqual([]));
    gate.release();

    await eventually(() =>
      expect(readFileSync(join(editor.home, 'result'), 'utf8')).toContain('Done.'),
    );
    await eventually(async () => {
      expect(await editor.session('Outlive')).toMatchObject({
        workspace,
        status: 'ok',
        callCount: 2,
      });
    });
  });
});
