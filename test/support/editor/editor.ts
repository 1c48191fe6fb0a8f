import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Browser } from 'playwright-core';
import { findEngine, readEngineFile, stopEngine } from '../../../src/attach';
import { demoDirectory } from '../../../src/config/paths';
import { UPSTREAM_NAMES } from '../../../src/config/variables';
import type { SessionList, Status } from '../../../src/model/api';
import type { Session } from '../../../src/model/trace';
import { CLAUDE_CODE_ENV } from '../agents/claude-code';
import { installPrograms } from '../agents/programs';
import { OFFLINE, writeFile } from '../agents/sandbox';
import { launchBrowser } from '../browser';
import { cleanEnvironment, temporaryDirectory } from '../environment';
import { madeOnce } from '../once';
import { packedVsix } from '../vsce';
import { installExtension, startCodeServer, type CodeServer } from './code-server';
import { eventually, PATIENCE_MS } from './wait';
import { Workbench } from './workbench';

const SCREENSHOTS = resolve(import.meta.dirname, '../../output');

/** A quiet workbench, whose terminal is text in the page. */
const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.cursorBlinking': 'solid',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'typescript.tsserver.useSyntaxServer': 'always',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'workbench.enableExperiments': false,
  'window.confirmBeforeClose': 'never',
  'workbench.colorTheme': 'Default Dark Modern',
  // A webview takes the focus back late after the palette, which would close a command's picker.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.initialHint': false,
  'terminal.integrated.localEchoEnabled': 'off',
  'terminal.integrated.stickyScroll.enabled': false,
  'terminal.integrated.suggest.enabled': false,
};

export interface EditorOptions {
  /** Every provider's upstream. */
  upstream?: string;
  /** The proxy and authority of the user's own network. By default nothing leaves the machine. */
  network?: Record<string, string>;
  /** Other extensions to install, as VSIX files. */
  extensions?: string[];
  /** Folders open in Restricted Mode until they are trusted. */
  asksForTrust?: boolean;
  /** The user's `tracepane.capture`. `ask` needs `all`, or a shim. */
  capture?: 'all';
}

async function installTracepane(extensionsDir: string): Promise<void> {
  const home = temporaryDirectory();
  const env = cleanEnvironment(home, { EXTENSIONS_GALLERY: '{}' });
  const installation = { extensionsDir, userDataDir: home, env };
  await installExtension(installation, (await packedVsix()).file);
}

/** Real VS Code with `tracepane.vsix` installed, a throwaway home and the real agents on PATH. */
export class Editor {
  readonly root = temporaryDirectory();
  readonly home = this.folder('home');
  readonly dataDir = join(this.root, 'data');
  private readonly configFile = join(this.root, 'config.yaml');
  readonly bin = installPrograms(join(this.root, 'bin'));
  readonly userDataDir = this.folder('editor');
  private upstreams = {};
  private network = {};
  private server?: CodeServer;
  private browser?: Browser;

  async start(options: EditorOptions): Promise<void> {
    const { upstream, network, extensions = [], asksForTrust, capture } = options;
    if (upstream)
      this.upstreams = Object.fromEntries(UPSTREAM_NAMES.map((name) => [name, upstream]));
    this.network = { ...OFFLINE, ...network };
    this.configure({});
    symlinkSync(join(import.meta.dirname, 'ask.mjs'), join(this.bin, 'ask'));
    const environment = cleanEnvironment(this.home, {
      ...CLAUDE_CODE_ENV,
      SHELL: '/bin/bash',
      TMPDIR: this.folder('tmp'),
      EXTENSIONS_GALLERY: '{}',
      TRACEPANE_CONFIG: this.configFile,
      TRACEPANE_DATA_DIR: this.dataDir,
    });
    // VS Code takes PATH from a login shell, in which the system's profile may set it anew.
    const path = [this.bin, environment.PATH].join(delimiter);
    writeFile(join(this.home, '.profile'), `export PATH='${path}'\n`);
    const { userDataDir } = this;
    const installation = {
      userDataDir,
      extensionsDir: this.folder('extensions'),
      env: environment,
    };

    writeFile(join(userDataDir, 'User', 'settings.json'), {
      ...QUIET_SETTINGS,
      'tracepane.capture': capture,
    });
    this.setMachineSettings({});
    this.setBashrc('');
    const installed = await madeOnce('extensions', installTracepane);
    cpSync(installed, installation.extensionsDir, { recursive: true });
    for (const vsix of extensions) await installExtension(installation, vsix);
    this.server = await startCodeServer(installation, asksForTrust);
    this.browser = await launchBrowser();
  }

  folder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Writes `config.yaml`, which always keeps the upstreams on loopback. */
  configure(config: object): void {
    writeFile(this.configFile, { ...config, upstreams: this.upstreams });
  }

  /** Lines for the rc file of the terminals opened from now on. */
  setBashrc(lines: string): void {
    const exports = Object.entries(this.network).map(([name, value]) => `export ${name}=${value}`);
    writeFile(join(this.home, '.bashrc'), `PS1='ready$ '\n${exports.join('\n')}\n${lines}\n`);
  }

  setMachineSettings(settings: object): void {
    writeFile(this.machineSettingsFile, settings);
  }

  machineSettings(): Record<string, unknown> {
    return JSON.parse(readFileSync(this.machineSettingsFile, 'utf8'));
  }

  async openWindow(folder: string): Promise<Workbench> {
    const browser = this.browser!;
    const viewport = { width: 1440, height: 900 };
    const context = browser.contexts()[0] ?? (await browser.newContext({ viewport }));
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    await page.goto(`${this.server!.url}?folder=${encodeURIComponent(folder)}`);
    const workbench = new Workbench(page, this.home);
    await workbench.loaded();
    return workbench;
  }

  async engineFile() {
    return (await readEngineFile(this.dataDir))!;
  }

  async api<T>(path: string): Promise<T> {
    const engine = await findEngine(this.dataDir);
    if (!engine) throw new Error('No engine is running.');
    return engine.json<T>(path).finally(() => engine.close());
  }

  async sessions(): Promise<Session[]> {
    return (await this.api<SessionList>('/api/sessions')).sessions;
  }

  /** Waits for the session with this title. */
  session(title: string): Promise<Session> {
    return eventually(async () => {
      const found = (await this.sessions()).find((session) => session.title === title);
      if (!found) throw new Error(`No session is titled "${title}".`);
      return found;
    });
  }

  /** Waits until every call so far has been indexed. */
  async settled(): Promise<void> {
    await eventually(async () => assert.equal((await this.api<Status>('/api/status')).pending, 0));
  }

  async titles(): Promise<string[]> {
    await this.settled();
    return (await this.sessions()).map(({ title }) => title);
  }

  /** Saves a picture of every window. */
  async photograph(name: string): Promise<void> {
    const pages = this.browser?.contexts().flatMap((context) => context.pages()) ?? [];
    for (const [index, page] of pages.entries()) {
      await page.screenshot({
        path: join(SCREENSHOTS, `${name.replace(/\W+/g, '-')}-${index}.png`),
      });
    }
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.server?.stop();
    await stopEngine(this.dataDir);
    await stopEngine(demoDirectory(this.dataDir));
  }

  private get machineSettingsFile(): string {
    return join(this.userDataDir, 'Machine', 'settings.json');
  }
}
