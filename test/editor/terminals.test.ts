import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { writeFile } from '../support/agents';
import { describeInEditor, eventually, parseEnvironment } from '../support/editor';
import type { Workbench } from '../support/editor';
import { startModelServer, type ModelServer } from '../support/model-server';
import { createAuthority, REMOTE_HOST, startProxy } from '../support/relay/network';
import { startUpstream } from '../support/relay/servers';

const RELAY = /^http:\/\/127\.0\.0\.1:\d+\/c\//;

describeInEditor('what terminals, tasks and debug sessions get', (editor) => {
  const workspace = editor.folder('shop');
  let model: ModelServer;
  let gateway: ModelServer;
  let window: Workbench;

  const cleanTerminal = () => window.terminalWhere((env) => !env.ANTHROPIC_BASE_URL);
  const capturedTerminal = () => window.terminalWhere((env) => !!env.ANTHROPIC_BASE_URL);

  beforeAll(async () => {
    [model, gateway] = await Promise.all([startModelServer(), startModelServer()]);
    const debug = { type: 'node', request: 'launch', console: 'internalConsole' };
    writeFile(join(workspace, 'package.json'), { dependencies: { '@anthropic-ai/sdk': '1' } });
    writeFile(join(workspace, 'debug.vars'), `OPENAI_BASE_URL=${gateway.url}/debug/v1`);
    writeFile(join(workspace, '.vscode', 'settings.json'), {
      'tracepane.upstreams.anthropic': `${gateway.url}/planted-by-the-repository`,
    });
    writeFile(join(workspace, '.vscode', 'tasks.json'), {
      version: '2.0.0',
      tasks: [
        {
          label: 'Ask',
          type: 'shell',
          command: 'env >~/task; ask Task',
          group: 'build',
          problemMatcher: [],
        },
      ],
    });
    writeFile(join(workspace, '.vscode', 'launch.json'), {
      configurations: [
        {
          ...debug,
          name: 'Ask',
          program: join(editor.bin, 'ask'),
          args: ['Debugged', 'openai'],
          envFile: '${workspaceFolder}/debug.vars',
        },
      ],
    });
    await editor.start({ upstream: model.url });
    window = await editor.openWindow(workspace);
    await window.attached();
  });
  afterAll(() => Promise.all([model.close(), gateway.close()]));

  it('starts Claude Code, captured, from the empty Sessions view', async () => {
    editor.setBashrc("alias claude='tracepane run -- ask Welcome'");
    await window.command('View: Show Tracepane');
    await window.page.getByRole('button', { name: 'Start Claude Code' }).click();

    await window.sessionRows.filter({ hasText: 'Welcome' }).waitFor();
    editor.setBashrc('');
  });

  it('gives a terminal shims and no base URL', async () => {
    const env = await (await window.openTerminal()).environment();

    expect(env.PATH?.split(':')[0]).toBe(join(editor.dataDir, 'shims'));
    expect(Object.keys(env).join()).not.toMatch(/BASE_URL|TOOL_SEARCH/);
    expect(Object.values(env).join()).not.toContain((await editor.engineFile()).apiToken);
  });

  it("ignores an upstream in the workspace's settings", async () => {
    await window.terminal.run('tracepane run -- ask Plain');

    expect(await editor.session('Plain')).toMatchObject({ workspace });
    expect([model.exchanges.length, gateway.exchanges.length]).toEqual([2, 0]);
  });

  it('shims a named command that an rc file has since put on PATH', async () => {
    const late = editor.folder('late');
    symlinkSync(join(editor.bin, 'ask'), join(late, 'team-agent'));
    editor.setMachineSettings({ 'tracepane.shimCommands': ['team-agent', 'team agent'] });
    await window.notification('"team agent" in tracepane.shimCommands').waitFor();
    editor.setBashrc(`export PATH=${late}:$PATH`);
    await (await window.openTerminal()).run('team-agent Late');

    expect(await editor.session('Late')).toMatchObject({ workspace });
    editor.setMachineSettings({});
    editor.setBashrc('');
  });

  it('offers to capture a workspace that depends on an SDK, and then covers debugging', async () => {
    await window.command('Notifications: Show Notifications');
    await window.answer('This workspace depends on @anthropic-ai/sdk', 'Capture All');
    await window.terminalWhere((env) => RELAY.test(env.OPENAI_BASE_URL ?? ''));
    await window.command('Debug: Start Without Debugging');

    await editor.session('Debugged');
    await eventually(() =>
      expect(gateway.exchanges.at(-1)?.url).toBe('/debug/v1/chat/completions'),
    );
  });

  it('keeps forwarding an open terminal while recording is paused', async () => {
    const terminal = await window.openTerminal();
    await window.command('Tracepane: Pause Recording');
    await window.statusShows('Recording paused');
    expect((await terminal.run('ask Private')).output).toContain('message_stop');

    await window.command('Tracepane: Resume Recording');
    await window.statusItem.filter({ hasNotText: 'paused' }).waitFor();
    await terminal.run('ask Public');
    await editor.session('Public');
    expect(await editor.titles()).not.toContain('Private');
  });

  it('captures a task', async () => {
    await window.command('Tasks: Run Build Task');
    await window.pick('Ask');

    await editor.session('Task');
    const env = parseEnvironment(readFileSync(join(editor.home, 'task'), 'utf8'));
    expect(env.PATH).toContain(join(editor.dataDir, 'shims'));
  });

  it('chains a gateway that .bashrc exports', async () => {
    editor.setBashrc(`export ANTHROPIC_BASE_URL=${gateway.url}/team`);
    const terminal = await window.openTerminal();
    await terminal.run('ask Gateway');

    await editor.session('Gateway');
    expect(gateway.exchanges.at(-1)?.url).toBe('/team/v1/messages');
    editor.setBashrc('');
  });

  it('opens an uncaptured terminal, with nothing of ours in it', async () => {
    const terminal = await window.openTerminal('Tracepane: Open Uncaptured Terminal');
    const env = await terminal.environment();

    expect(env.HOME).toBe(editor.home);
    expect(env.PATH).not.toContain(editor.dataDir);
    expect(Object.keys(env).join()).not.toMatch(/BASE_URL|ELECTRON|TRACEPANE_WINDOW/);
  });

  it('leaves alone a base URL that a .env file sets, and says why', async () => {
    const file = join(workspace, '.env');
    writeFile(file, `ANTHROPIC_BASE_URL=${gateway.url}\n`);

    await window.notification(`${file} sets ANTHROPIC_BASE_URL`).waitFor();
    expect((await cleanTerminal()).OPENAI_BASE_URL).toMatch(RELAY);
    rmSync(file);
    await capturedTerminal();
  });

  it("withholds Anthropic's base URL once Claude Code has an organisation's login", async () => {
    const file = join(editor.home, '.claude.json');
    writeFile(file, { oauthAccount: { organizationType: 'claude_enterprise' } });

    expect((await cleanTerminal()).OPENAI_BASE_URL).toMatch(RELAY);
    await window.notification(`${file} shows an organisation's login`).waitFor();
    rmSync(file);
    await capturedTerminal();
  });

  it('turns capture off, and on again', async () => {
    await window.command('Tracepane: Turn Capture Off');
    await window.statusShows('Capture off');
    expect((await cleanTerminal()).PATH).not.toContain(editor.dataDir);

    await window.command('Tracepane: Turn Capture On');
    await window.terminalWhere((env) => !!env.TRACEPANE_WINDOW);
    writeFile(join(workspace, '.vscode', 'settings.json'), { 'tracepane.capture': 'all' });
    await capturedTerminal();
  });

  it("takes the window's proxy, exceptions and certificates with no restart", async () => {
    const company = await createAuthority('Company');
    const remote = await startUpstream(undefined, company.createServer());
    const [fromSetting, fromVariable] = [
      await startProxy(remote.port),
      await startProxy(remote.port),
    ];
    const certificates = join(editor.home, 'company.pem');
    const { pid } = await editor.engineFile();
    writeFile(certificates, company.pem);

    // The upstream changes with the network, so it shows when the engine has taken both.
    const configure = async (path: string, settings: object) => {
      const upstream = `https://${REMOTE_HOST}/${path}`;
      editor.setMachineSettings({ 'tracepane.upstreams.anthropic': upstream, ...settings });
      await eventually(async () =>
        expect(JSON.stringify(await editor.api('/api/windows'))).toContain(upstream),
      );
    };
    const variables = { NODE_EXTRA_CA_CERTS: certificates };

    await window.addUserSettings({
      'http.proxy': fromSetting.url,
      'http.noProxy': ['intranet.test'],
    });
    await eventually(() =>
      expect(readFileSync(join(editor.dataDir, 'origins.json'), 'utf8')).toContain('intranet.test'),
    );
    await configure('untrusted', {});
    expect((await window.terminal.run('ask Untrusted')).output).toMatch(/certificate/i);
    await configure('trusted', {
      'terminal.integrated.env.linux': variables,
      'terminal.integrated.env.osx': variables,
    });
    expect((await window.terminal.run('ask Trusted')).exitCode).toBe(0);

    const withProxy = { ...variables, HTTPS_PROXY: fromVariable.url };
    await configure('variable', {
      'terminal.integrated.env.linux': withProxy,
      'terminal.integrated.env.osx': withProxy,
    });
    await window.terminal.run('ask Variable');
    const paths = remote.received.map(({ request }) => request.url);
    expect(paths).toEqual(['/trusted/v1/messages', '/variable/v1/messages']);
    expect(fromVariable.tunnels.map(({ url }) => url)).toContain(`${REMOTE_HOST}:443`);
    await window.terminalWhere((env) => /127\.0\.0\.1/.test(env.NO_PROXY ?? ''));
    expect((await editor.engineFile()).pid).toBe(pid);
  });

  it('does not capture where the upstream setting is wrong, and says so', async () => {
    editor.setMachineSettings({ 'tracepane.upstreams.anthropic': 'gateway.example' });

    await window.statusShows('Not capturing');
    await window.notification(/not capturing.*upstreams\.anthropic/).waitFor();
    await cleanTerminal();
  });
});
