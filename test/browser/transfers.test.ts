import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { signInLink } from '../../src/attach';
import type { EmbeddedSession } from '../../src/model/embedded';
import { unpack } from '../../src/util/packed';
import { answer } from '../../webview/hosts/file/answers';
import { accessibilityFaults, launchBrowser, openPanel } from '../support/browser';
import { startOnDemoWeek, type DemoEngine } from '../support/demo';
import { startTestEngine, until, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { MARKUP, recordLeakySession } from '../support/leaky-session';
import { startModelServer, type ModelServer } from '../support/model-server';
import { exported, rowsOf, sessionsOf } from '../support/transfer';

const FIXTURES = path.join(import.meta.dirname, '../fixtures');

let browser: Browser;
let server: ModelServer;
let engine: TestEngine;
let page: Page;
let leakyId: string;
const problems: string[] = [];

beforeAll(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startModelServer()]);
  engine = await startTestEngine({ upstream: server.url });
  leakyId = (await recordLeakySession(engine, server, 'leaky')).id;
  page = await browser.newPage({ reducedMotion: 'reduce' });
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
});
afterEach(() => expect(problems.splice(0)).toEqual([]));
afterAll(async () => {
  await Promise.all([browser.close(), engine.stop()]);
  await server.close();
});

const press = (name: string, on = page) => on.getByRole('button', { name }).first().click();
const shows = (text: string | RegExp) => page.getByText(text).first().waitFor();
const openTab = (name: string) => page.getByRole('tab', { name }).first().click();

async function drop(on: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await on.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await on.dispatchEvent('main', 'drop', { dataTransfer });
}

describe('the dashboard', () => {
  it('exports a page that opens from disk, loads nothing, and runs no captured markup', async () => {
    await page.goto(signInLink(engine, { view: 'session', sessionId: leakyId }));
    await press('Export this session');
    await page.getByRole('radio', { name: 'Web page' }).check();
    expect(await accessibilityFaults(page)).toEqual([]);
    const downloading = page.waitForEvent('download');
    await page.getByRole('dialog').getByRole('button', { name: 'Export' }).click();
    await shows('Masked 3 credential-shaped strings.');
    const file = path.join(temporaryDirectory(), (await downloading).suggestedFilename());
    await (await downloading).saveAs(file);

    await page.goto('about:blank');
    const requested: string[] = [];
    page.on('request', (request) => requested.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    await shows('3 secrets masked');
    await openTab('Conversation');
    await shows(`It said ${MARKUP}`);
    expect(await page.getByRole('button', { name: /Export|assistant/i }).count()).toBe(0);
    expect(requested).toEqual([pathToFileURL(file).href]);
  });

  it('imports a picked file and a dropped one, and names a bad one', async () => {
    await page.goto(signInLink(engine, { view: 'sessions' }));
    const choosing = page.waitForEvent('filechooser');
    await press('Import');
    await (await choosing).setFiles(path.join(FIXTURES, 'format-1.tracepane'));
    await shows('Imported 2 calls in 1 session from format-1.tracepane.');
    await page.keyboard.press('Escape');
    await page.getByRole('heading', { name: 'Read the notes' }).waitFor();

    await drop(page, 'app.har', readFileSync(path.join(FIXTURES, 'har/safari.har'), 'utf8'));
    await shows('Imported 1 call in 1 session from app.har. Left out 1 request');
    await page.keyboard.press('Escape');
    await drop(page, '<b>notes.txt', 'Hello');
    await shows('Cannot import <b>notes.txt: it is neither');
    await page.keyboard.press('Escape');
    expect(problems.splice(0)).toEqual([expect.stringContaining('400')]);
    expect(await sessionsOf(engine)).toHaveLength(3);
  });

  it('cancels a request that is under way', async () => {
    await page.route('**/api/import?*', () => undefined);
    await drop(page, 'slow.har', '{}');
    const cancelled = page.waitForEvent('requestfailed');
    await press('Cancel');
    expect((await cancelled).url()).toContain('name=slow.har');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    // The engine never heard of it, so it may have said so when asked for its progress.
    expect(problems.splice(0).filter((problem) => !problem.includes('404'))).toEqual([]);
  });
});

it("the editor's panel hands exports and dropped files to its host", async () => {
  const panel = await openPanel(browser, engine, {
    place: { view: 'sessions', q: 'model:sonnet' },
  });
  await press('Export these sessions', panel.page);
  await drop(panel.page, 'a.har', '{}');
  await until('both have come', () => panel.actions.length === 2);
  expect(panel.actions).toMatchObject([
    { type: 'export', selection: { q: 'model:sonnet' } },
    { type: 'import', file: { name: 'a.har' } },
  ]);
  await panel.close();
});

describe('a page of long sessions', () => {
  let demo: DemoEngine;
  let html: string;
  beforeAll(async () => {
    demo = await startOnDemoWeek();
    html = (
      await exported(demo, `format=html&mask=false&session=${demo.messy.id}`)
    ).bytes.toString();
  });
  afterAll(() => demo.stop());

  it('answers as the engine does', async () => {
    const nodes = [...html.matchAll(/>(H4sI[^<]+)</g)].flatMap(([, batch]) => {
      return JSON.parse(gunzipSync(Buffer.from(batch, 'base64')).toString());
    });
    const session = unpack(nodes) as EmbeddedSession;
    const { agents, calls, toolCalls } = await rowsOf(demo, demo.messy.id);
    const steps = calls.filter(({ kind, agentId }) => kind === 'step' && agentId === agents[0].id);
    const filters = ['is:error', 'tool:Bash -is:error', 'model:haiku', 'cost:>0.05', 'status:4xx'];
    filters.push(
      '-status:200',
      'test -tool:read',
      'header:retry-after',
      '{"command": "npm test"',
      'billing:metered since:30d',
    );
    const ofSession = [
      ...['', '/profile', '/findings', '/context', `/context?call=${calls[0].id}`],
      `/conversation?full=true&cursor=${steps[5].id}&limit=20`,
      `/conversation?full=true&agent=${agents[1].id}`,
      `/tool-calls/${toolCalls[9].id}?full=true`,
      ...filters.map((q) => `/matches?q=${encodeURIComponent(q)}`),
    ];
    const ofCall = [
      '?full=true',
      '/request',
      '/response',
      '/normalised',
      '/events?limit=5&cursor=2',
    ];
    const routes = [
      ...ofSession.map((rest) => `/api/sessions/${demo.messy.id}${rest}`),
      ...[...ofCall, '/messages?full=true'].map((rest) => `/api/calls/${steps[40].id}${rest}`),
    ];
    const sorted = (value: object) => Object.values(value).map((ids) => ids.toSorted());
    for (const route of routes) {
      const [ours, text] = [answer(session, route), await (await demo.fetch(route)).text()];
      if (route.includes('/matches'))
        expect(sorted(ours!), route).toEqual(sorted(JSON.parse(text)));
      else expect(ours, route).toEqual(typeof ours === 'string' ? text : JSON.parse(text));
    }
  });

  it('shows every tab and a call, with nothing missing', async () => {
    const file = path.join(temporaryDirectory(), 'long.html');
    writeFileSync(file, html);
    await page.goto(pathToFileURL(file).href);
    await page.locator('[data-kind="call"]').first().click();
    await page.getByRole('complementary', { name: 'Details' }).getByRole('tab').first().waitFor();
    for (const tab of await page.getByRole('tablist', { name: 'Session' }).getByRole('tab').all()) {
      await tab.click();
      await page.getByRole('tabpanel').first().getByText(/\d/).first().waitFor();
      expect(await page.getByText('This page does not hold').count()).toBe(0);
    }
    await press('Back');
    await page.getByRole('table', { name: 'Sessions' }).getByText(demo.messy.title).waitFor();
  });
});
