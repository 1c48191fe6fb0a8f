import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { dashboardLink, signInLink } from '../../src/attach';
import type { SessionDetail } from '../../src/model/api';
import type { Place } from '../../src/model/panel-protocol';
import { call } from '../integration/engine/support';
import { accessibilityFaults, launchBrowser } from '../support/browser';
import { type DemoEngine, startOnDemoWeek } from '../support/demo';
import { DIST, startTestEngine, until } from '../support/engine';
import { startModelServer } from '../support/model-server';
import { poll } from './panel-suite';

const ACCESS_TOKEN = 'a-made-up-access-token';

let browser: Browser;
let context: BrowserContext;
let page: Page;
let demo: DemoEngine;
let messy: SessionDetail;
const problems: string[] = [];

beforeAll(async () => {
  const env = { TRACEPANE_ACCESS_TOKEN: ACCESS_TOKEN };
  [browser, demo] = await Promise.all([launchBrowser(), startOnDemoWeek({ env })]);
  messy = await demo.api(`/api/sessions/${demo.messy.id}`);
  context = await browser.newContext({
    colorScheme: 'dark',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page = await context.newPage();
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(signInLink(demo));
});

afterEach(() => expect(problems.splice(0)).toEqual([]));

afterAll(async () => {
  await browser.close();
  await demo.stop();
});

const button = (name: string | RegExp, on = page) => on.getByRole('button', { name, exact: true });
const hashIs = (pattern: RegExp) => page.waitForURL(({ hash }) => pattern.test(hash));
const title = (name: string, on = page) => on.getByRole('heading', { name, level: 1 }).waitFor();
const sessionList = (on = page) => on.getByRole('table', { name: 'Sessions' }).waitFor();
const inMessy = (place: Partial<Place>) => ({
  view: 'session',
  sessionId: demo.messy.id,
  ...place,
});

async function loadAt(place: Place): Promise<void> {
  await page.goto('about:blank');
  await page.goto(dashboardLink(demo, place));
}

it('signs in one browser with the link that start prints, and others with the access token', async () => {
  const [link] = /http:\S+ticket=\S+/.exec(demo.output())!;
  const own = await browser.newPage();
  await own.goto(`${link}#/sessions`);
  await sessionList(own);
  expect(own.url()).toBe(`${demo.url}/#/sessions`);
  await button('Sign out', own).click();
  const field = own.getByLabel('Access token');
  await field.waitFor();

  await own.goto(`${link}#/session/${demo.messy.id}`);
  await field.fill('a guess');
  await field.press('Enter');
  await own.getByText('That is not the access token.').waitFor();
  expect(await accessibilityFaults(own)).toEqual([]);
  await field.fill(ACCESS_TOKEN);
  await button('Sign in', own).click();
  await title(demo.messy.title, own);

  const cookies = await own.context().cookies();
  await own.context().clearCookies();
  // The page's next request is refused, be it one of its own or this tab's.
  await own.evaluate("location.hash += '?tab=conversation'").catch(() => null);
  await own.getByText('You are signed out').waitFor();
  await own.context().addCookies(cookies);
  await title(demo.messy.title, own);
  await own.close();
});

it('has every page and tab of the panel, under its own policy', async () => {
  const lists: [Place, string][] = [
    [{ view: 'sessions' }, 'Pages'],
    [{ view: 'data' }, 'Set-up'],
    [inMessy({}), 'Session'],
  ];
  for (const [place, name] of lists) {
    await loadAt(place);
    const tabs = page.getByRole('tablist', { name }).getByRole('tab');
    await tabs.nth(1).waitFor();
    for (const tab of await tabs.all()) {
      await tab.click();
      await page.locator('.progress').first().waitFor({ state: 'detached' });
      expect(await page.getByRole('alert').allInnerTexts()).toEqual([]);
    }
  }
});

it('keeps the place in the URL, through Back, Forward and a reload', async () => {
  await loadAt({ view: 'sessions', q: 'client:claude' });
  await page.getByText(demo.messy.title).click();
  await page.getByRole('tab', { name: 'Conversation' }).click();
  await hashIs(new RegExp(`^#/session/${demo.messy.id}\\?.*tab=conversation`));

  await page.goBack();
  await sessionList();
  await poll(() => page.locator('tp-filter-box input').inputValue()).toBe('client:claude');
  await page.goForward();
  await page.reload();
  await page.getByRole('tab', { name: 'Conversation', selected: true }).waitFor();

  await button('Back').click();
  await hashIs(/^#\/sessions\?q=client%3Aclaude$/);
});

it('leads from a deep link into the app, and not back out of it', async () => {
  await loadAt(inMessy({}));
  await button('Back').click();
  await sessionList();
});

it("follows the system's theme until the user picks one, and remembers that", async () => {
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  await loadAt({ view: 'sessions' });
  await sessionList();
  expect(await background()).toBe('rgb(31, 31, 31)');
  await button('Theme: system').click();
  await page.reload();
  await sessionList();
  expect(await background()).toBe('rgb(255, 255, 255)');
  expect(await accessibilityFaults(page)).toEqual([]);
});

it("defines every one of the editor's variables that the app needs", () => {
  const css = ['webview.css', 'dashboard.css']
    .map((name) => readFileSync(path.join(DIST, name), 'utf8'))
    .join('');
  const needed = [...css.matchAll(/var\((--vscode-[\w-]+)\)/g)].map(([, name]) => name);
  expect(needed.length).toBeGreaterThan(40);
  // The editor, too, sets the contrast borders only in its high-contrast themes.
  const missing = needed.filter((name) => !css.includes(`${name}:`) && !name.includes('contrast'));
  expect(missing).toEqual([]);
});

it('shows an edit as a diff, and says where its file is', async () => {
  const edit = messy.toolCalls.find(({ name }) => name === 'Edit')!;
  const file = edit.files[0].path;
  await loadAt(inMessy({ toolCallId: edit.id }));
  await button(/diff/i).first().click();
  const dialog = page.getByRole('dialog', { name: 'Edit' });
  await dialog.getByRole('heading', { name: file }).waitFor();
  await dialog.locator('.added').first().waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press('Escape');

  await page
    .locator('.link', { hasText: path.basename(file) })
    .first()
    .click();
  const href = await page.getByRole('link', { name: 'Open in VS Code' }).getAttribute('href');
  expect(href).toContain(`vscode://file${file}`);
});

it('shows what changed between two requests, and a body as a document to copy', async () => {
  const { id } = messy.calls.find((each) => each.previousCallId && each.outcome === 'ok')!;
  await loadAt(inMessy({ callId: id }));
  await button(/diff/i).first().click();
  const dialog = page.getByRole('dialog');
  await dialog.locator('.added').first().waitFor();
  const shown = await dialog.locator('.same').count();
  await button(/unchanged lines/)
    .first()
    .click();
  await until('the fold opens', async () => (await dialog.locator('.same').count()) > shown);
  await dialog.getByRole('button', { name: 'Close' }).click();

  await page.getByRole('tab', { name: 'Request' }).click();
  await button('Open').click();
  await dialog.getByText('"max_tokens"').waitFor();
  await dialog.getByRole('button', { name: 'Copy' }).click();
  const clipboard = () => page.evaluate<string>('navigator.clipboard.readText()');
  const copied = await until('it is copied', clipboard);
  expect(JSON.parse(copied)).toEqual(await demo.api(`/api/calls/${id}/request`));
});

it('on a shared host shows calls as they come, and outlasts a restart', async () => {
  const model = await startModelServer(() => ({ text: 'Hello.' }));
  const config = { allowedHosts: ['traces.example.test'], accessToken: ACCESS_TOKEN };
  const options = { upstream: model.url, config };
  let engine = await startTestEngine(options);
  const live = await context.newPage();
  try {
    await live.goto(signInLink(engine, { view: 'sessions' }));
    await button('Start Claude Code', live).click();
    await live
      .getByRole('dialog')
      .getByText(`tracepane run --data-dir '${engine.dataDir}' -- claude`)
      .waitFor();
    await live.keyboard.press('Escape');

    await engine.stop();
    await live.getByText('The engine is not running').waitFor();
    engine = await startTestEngine({ ...options, dataDir: engine.dataDir });
    await live.getByText('The engine is not running').waitFor({ state: 'detached' });
    await call(engine.baseUrl('anthropic'), '<img src=x onerror=alert(1)>');
    await live.getByText('<img src=x onerror=alert(1)>').waitFor();
    await live.getByRole('button', { name: 'Connect and Data' }).click();
    await live.getByText(`${engine.url}/c/CAPTURE_KEY/anthropic`, { exact: true }).waitFor();
  } finally {
    await Promise.all([live.close(), engine.stop(), model.close()]);
  }

  // The two engines' cookies share a host, and neither has replaced the other.
  await loadAt({ view: 'sessions' });
  await sessionList();
});

it('leaves out every control that writes, once the engine is read-only', async () => {
  const WRITES = /^(Rename|Pin|Delete|Dismiss|Import)/;

  async function writingControls(): Promise<string[]> {
    const stops: [Place, string][] = [
      [{ view: 'sessions' }, 'tbody tr'],
      [{ view: 'data' }, 'tbody tr'],
      [inMessy({ tab: 'findings' }), '.headline'],
    ];
    const labels: string[] = [];
    for (const [place, content] of stops) {
      await loadAt(place);
      await page.locator(content).first().waitFor();
      const found = await page.locator('button, vscode-button').evaluateAll((all) => {
        return all.map((each) => each.ariaLabel ?? each.textContent ?? '');
      });
      labels.push(...found.flatMap((label) => WRITES.exec(label.trim())?.[0] ?? []));
    }
    return labels;
  }

  const expected = expect.arrayContaining(['Rename', 'Pin', 'Delete', 'Dismiss']);
  expect(await writingControls()).toEqual(expected);
  await page.goto('about:blank');
  await demo.stop();
  demo = await startOnDemoWeek({ args: ['--read-only'] });
  await page.goto(signInLink(demo));
  expect(await writingControls()).toEqual([]);
  await page.getByText('Read-only').waitFor();
});
