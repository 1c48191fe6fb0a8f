import { type Browser, chromium, type Page } from 'playwright-core';
import which from 'which';
import type { EngineFile } from '../../src/attach';
import type { FromPanel, HostAction, HostFacts, Place } from '../../src/model/panel-protocol';
import { ExtensionSide } from './browser-host/extension';
import {
  editorApiScript,
  ORIGIN,
  servePanel,
  type Theme,
  themeScript,
} from './browser-host/webview';

export { accessibilityFaults } from './browser-host/accessibility';
export { type Theme, THEMES } from './browser-host/webview';

// The shell has no window around a page, and takes little more than half the processor time.
const BROWSERS = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'chrome',
];

/** A test's page is gone before optimised code pays off. Benchmarks get the browser as it is. */
const FLAGS = process.env.VITEST
  ? [
      '--disable-gpu',
      '--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=32',
    ]
  : [];

export function launchBrowser(): Promise<Browser> {
  const onPath = BROWSERS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  return chromium.launch({
    args: FLAGS,
    ...(onPath ? { executablePath: onPath } : { channel: 'chrome' }),
  });
}

export interface PanelOptions {
  place?: Place;
  theme?: Theme;
  width?: number;
  height?: number;
  facts?: Partial<HostFacts>;
}

export interface Panel {
  page: Page;
  /** What the app has asked the editor to do. */
  actions: HostAction[];
  /** Each API request so far, such as `GET /api/sessions?limit=50`. */
  requested: string[];
  /** Uncaught errors, console errors (CSP violations too) and attempts to load anything remote. */
  problems: string[];
  go(place: Place): Promise<void>;
  setTheme(theme: Theme): Promise<void>;
  /** Keeps API requests whose path matches unanswered, until its result is called. */
  hold(pattern: RegExp): () => void;
  /** Attaches again, after the engine was restarted. */
  reattach(): Promise<void>;
  close(): Promise<void>;
}

/** Opens the built app on an engine as the editor hosts it: the same page, CSP and messages. */
export async function openPanel(
  browser: Browser,
  engine: EngineFile,
  options: PanelOptions = {},
): Promise<Panel> {
  const { place = { view: 'sessions' }, theme = 'dark', width = 1280, height = 800 } = options;
  const page = await browser.newPage({ viewport: { width, height }, reducedMotion: 'reduce' });
  const facts = { workspace: null, terminalOriginIds: [], ...options.facts };
  const extension = new ExtensionSide(page, engine, facts);
  const problems: string[] = [];

  page.on('pageerror', (error) => problems.push(error.stack ?? error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('close', () => extension.close());
  await servePanel(page, (url) => problems.push(`Tried to load ${url}`));
  await page.exposeFunction('toExtension', (message: FromPanel) => extension.receive(message));
  await page.addInitScript(editorApiScript({ place }) + themeScript(theme));
  await extension.attach();
  await page.goto(ORIGIN);

  return {
    page,
    actions: extension.actions,
    requested: extension.requested,
    problems,
    go: (next) => extension.post({ type: 'go', place: next }),
    async setTheme(next) {
      await page.evaluate(themeScript(next));
      // The toolkit follows a theme in the next frame.
      await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
    },
    hold: (pattern) => extension.hold(pattern),
    reattach: () => extension.attach(),
    close: () => page.close(),
  };
}
