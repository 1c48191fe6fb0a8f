import { writeFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { DAY } from '../../src/model/units';
import { accessibilityFaults, launchBrowser, openPanel, type Panel } from '../support/browser';
import { startTestEngine, type TestEngine } from '../support/engine';
import { startModelServer, type ModelServer } from '../support/model-server';
import { PATIENT } from '../support/store/recorder';
import { PRICES, sessionIdOf, storeSessions, type StoredSession } from '../support/store/sessions';
import { poll } from './panel-suite';

const MARKUP = '<img src=x onerror=alert(1)>';
const ago = (days: number) => Date.now() - days * DAY;
const SHOP = '/repos/shop';

const SESSIONS: StoredSession[] = [
  {
    title: 'Fix the cart',
    workspace: SHOP,
    system: 'Use tabs.',
    tools: { Read: 'Reads.' },
    steps: [{ at: ago(2), tools: ['Read cart.ts', 'Bash !npm test'] }, {}, { status: 529 }],
  },
  {
    title: 'Fix the cart again',
    workspace: SHOP,
    system: `Use spaces. ${MARKUP}`,
    tools: { Read: 'Reads.', [MARKUP]: 'New.' },
    steps: [{ at: ago(3), model: 'small-plus', tools: ['Read cart.ts'] }, { model: 'small-plus' }],
  },
  { title: MARKUP, workspace: '/repos/shop-next', subscription: true, steps: [{ at: ago(4) }] },
  ...Array.from({ length: 101 }, (_, index) => ({
    title: `Chore ${String(index).padStart(3, '0')}`,
    workspace: '/repos/chores',
    steps: [{ at: ago(400 + index) }],
  })),
];

let browser: Browser;
let model: ModelServer;
let engine: TestEngine;
let panel: Panel;
let page: Page;

const tidy = (texts: string[]) => texts.map((text) => text.replace(/\s+/g, ' ').trim());
const textsOf = (selector: string) =>
  expect.poll(async () => tidy(await page.locator(selector).allInnerTexts()), PATIENT);
const titles = () => textsOf('tp-sessions .row-opener');
const rowsOf = (table: string) => textsOf(`table[aria-label="${table}"] tbody tr`);
const press = (name: string | RegExp) => page.getByRole('button', { name }).first().click();
const showTab = (name: string) => page.getByRole('tab', { name }).first().click();
const answer = (name: string) =>
  page.getByRole('dialog').getByRole('button', { name, exact: true }).click();

async function choose(label: string, option: string): Promise<void> {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

async function actOn(title: string, action: string): Promise<void> {
  const row = page.getByRole('row').filter({ has: page.getByTitle(title, { exact: true }) });
  await row.hover();
  await row.getByRole('button', { name: action }).click();
}

beforeAll(async () => {
  model = await startModelServer();
  const options = { dataDir: storeSessions(SESSIONS), upstream: model.url };
  engine = await startTestEngine({ ...options, config: { pricing: PRICES } });
  [browser] = await Promise.all([launchBrowser(), engine.settled()]);
  panel = await openPanel(browser, engine, { place: { view: 'overview' } });
  ({ page } = panel);
});
afterAll(async () => {
  await browser.close();
  await engine.stop();
  await model.close();
});

test('the overview keeps metered and equivalent apart, and each figure opens its sessions', async () => {
  await textsOf('.tile').toEqual([
    'Sessions 3 6 calls',
    'Spend $7.20 metered',
    'On subscription $1.20 eq. at API prices',
    'Tokens 510k 0% cached',
    'Tool calls 3',
    'Error rate 17% 1 failed call',
    'First token 500ms median · p95 500ms',
    'Call time 2s median · p95 2s',
  ]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(/^Error rate/);
  await titles().toEqual(['Fix the cart']);
  await press('Remove with failures');
  await titles().toEqual(['Fix the cart', 'Fix the cart again', MARKUP]);
});

test('the period holds across pages, and goes on with the workspace to a model and a tool', async () => {
  await panel.go({ view: 'overview' });
  await choose('Period', 'All time');
  await textsOf('.chart-key .legend').toContain('small');
  await textsOf('.chart-key .legend').not.toContain('Other models');
  await choose('Period', 'Last 90 days');
  await showTab('Search');
  await showTab('Sessions');
  await page.getByRole('button', { name: 'Remove Last 90 days' }).waitFor();
  await titles().toHaveLength(3);
  await showTab('Spend');
  await textsOf('[aria-label="Period"] .selected-value').toEqual(['Last 90 days']);
  await choose('Workspace', 'shop');
  await textsOf('.chart-key .legend').toEqual(['small-plus', 'small']);
  await rowsOf('Models').toEqual([
    'small-plus $4.80 2 204k 0% 500ms 1,000',
    'small $2.40 3 204k 0% 500ms 1,000',
  ]);
  await page.getByRole('table', { name: 'Models' }).getByRole('button', { name: 'Calls' }).click();
  await textsOf('[aria-label="Models"] .row-opener').toEqual(['small', 'small-plus']);

  await page.getByRole('button', { name: 'small', exact: true }).click();
  await textsOf('tp-model .tile').toContain('Spend $2.40 metered');
  await rowsOf('Sessions').toEqual([expect.stringMatching(/^Fix the cart \$2.40/)]);
  await press('Back');
  await showTab('Workspaces');
  await rowsOf('Workspaces').toHaveLength(1);
  await showTab('Tools');
  await rowsOf('Tools').toEqual(['Read 2 0 ≤8s ~200', 'Bash 1 1 (100%) ≤8s ~100']);
  await press('Bash');
  await textsOf('tp-tool .tile').toContain('Failure rate 100% 1 failure');
  await press(/1 call, 1 failed/);
  await titles().toEqual(['Fix the cart']);
});

test('the period holds on Search and Savings too', async () => {
  await panel.go({ view: 'search', q: 'Chore 007', period: '90d' });
  await page.getByText('Nothing in this period matches').waitFor();
  await showTab('Calls');
  await page.getByText('No call matches the filter').waitFor();
  await press('Remove Last 90 days');
  await rowsOf('Calls').toEqual([expect.stringContaining('Chore 007')]);
  await showTab('Savings');
  await textsOf('[aria-label="Period"] .selected-value').toEqual(['Last 30 days']);
  await page.getByText('calls in 3 sessions').waitFor();
  await choose('Period', 'All time');
  await page.getByText('calls in 104 sessions').waitFor();
});

test('an open dropdown stays open and focused when more choices arrive', async () => {
  await panel.go({ view: 'connect' });
  await page.getByRole('combobox', { name: 'Shell' }).waitFor();
  const release = panel.hold(/by=workspace/);
  await panel.go({ view: 'overview' });
  await page.getByRole('combobox', { name: 'Workspace' }).click();
  await page.getByRole('option', { name: 'All workspaces' }).waitFor();

  release();

  await page.getByRole('option', { name: 'chores' }).waitFor();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByText('No calls in this period').waitFor();
});

test("the calendar has the user's own days, also when the clocks go back", async () => {
  const times = ['02T04:00', '03T04:59', '03T05:00'];
  const night = times.map((time) => ({ title: time, steps: [{ at: `2025-11-${time}:00Z` }] }));
  const options = { dataDir: storeSessions(night), config: { pricing: PRICES } };
  const other = await startTestEngine({ ...options, env: { TZ: 'Asia/Tokyo' } });
  const newYork = await openPanel(browser, other, { place: { view: 'connect' } });
  try {
    const devTools = await newYork.page.context().newCDPSession(newYork.page);
    await devTools.send('Emulation.setTimezoneOverride', { timezoneId: 'America/New_York' });
    await newYork.page.clock.setFixedTime('2025-11-05T12:00:00Z');
    await Promise.all([newYork.page.reload(), other.settled()]);
    await newYork.page.getByRole('tab', { name: 'Spend' }).click();

    const calendar = newYork.page.getByRole('region', { name: 'Calendar' });
    await calendar.getByRole('button', { name: 'Nov 3, 2025: $1.20, 1 call' }).focus();
    // The focus stays with its day when fewer weeks fit.
    await newYork.page.setViewportSize({ width: 400, height: 800 });
    await calendar.getByRole('button', { name: 'Mar 3, 2025' }).waitFor({ state: 'detached' });
    await newYork.page.keyboard.press('ArrowUp');
    const focused = await newYork.page.locator(':focus').getAttribute('aria-label');
    expect(focused).toBe('Nov 2, 2025: $2.40, 2 calls in 2 sessions');
    await newYork.page.keyboard.press('Enter');
    const listed = () => newYork.page.locator('tp-sessions .row-opener').allInnerTexts();
    await expect.poll(listed, PATIENT).toEqual(['03T04:59', '02T04:00']);
  } finally {
    await newYork.close();
    await other.stop();
  }
});

test('the list sorts, pages, searches and filters by status', async () => {
  await panel.go({ view: 'sessions' });
  await titles().toHaveLength(100);
  await press('Next page');
  await titles().toEqual(['Chore 097', 'Chore 098', 'Chore 099', 'Chore 100']);
  await press('Cost');
  await textsOf('tp-sessions tr:nth-child(-n+2) .row-opener').toEqual([
    'Fix the cart again',
    'Fix the cart',
  ]);
  await page.getByLabel('Filter sessions').fill('cart');
  await titles().toEqual(['Fix the cart again', 'Fix the cart']);
  await press('Cost');
  await titles().toEqual(['Fix the cart', 'Fix the cart again']);
  await choose('Status', 'Finished');
  await titles().toEqual(['Fix the cart again']);
  await choose('Status', 'Failed');
  await titles().toEqual(['Fix the cart']);
  await poll(() => page.getByLabel('Filter sessions').inputValue()).toBe('status:error cart');
  // These words are only in a system prompt.
  await page.getByLabel('Filter sessions').fill('"Use tabs"');
  await titles().toEqual(['Fix the cart']);
});

test('two sessions are compared from the list', async () => {
  await actOn('Fix the cart', 'Compare with');
  await press('Fix the cart again');
  await textsOf('[aria-label="Totals"] .delta.more').toEqual(['+$2.40 (+100%)']);
  await textsOf('[aria-label="Totals"] .delta.less').toEqual([
    '−1 (−33%)',
    '−1 (−50%)',
    '−10s (−45%)',
  ]);
  await textsOf('.steps .removed').toEqual(['Bash !npm test failed 8s −', 'Go on. −']);
  await textsOf('[aria-label="System prompt"] .added').toEqual([`+ Use spaces. ${MARKUP}`]);
  await textsOf('.tool-difference summary').toEqual([`${MARKUP} only in B`]);
  await press('Swap A and B');
  await textsOf('.steps .added').toHaveLength(2);
});

test('a base URL copied from Connect is captured, and its cost ticks up on the overview', async () => {
  await panel.go({ view: 'connect' });
  await choose('Shell', 'PowerShell');
  await press('Copy for Anthropic SDK');
  await press('Copy for Anthropic');
  await expect
    .poll(() => panel.actions, PATIENT)
    .toEqual([
      { type: 'copy', text: `$env:ANTHROPIC_BASE_URL = '${engine.url}'` },
      { type: 'copy', text: engine.url },
    ]);
  expect(await page.content()).not.toContain(engine.captureKey);

  await panel.go({ view: 'overview' });
  model.play(() => ({ text: 'Hello.', usage: { input: 100_000, output: 2000 } }));
  for (const figures of ['1 0 102k $1.20', '2 0 204k $2.40']) {
    const messages = [{ role: 'user', content: 'Live' }];
    const body = JSON.stringify({ model: 'small', max_tokens: 9, messages });
    const headers = { 'X-Tracepane-Session': 'run-1', 'content-type': 'application/json' };
    await (await fetch(`${engine.url}/v1/messages`, { method: 'POST', headers, body })).text();
    await rowsOf('Running sessions').toEqual([expect.stringContaining(figures)]);
  }
});

test('every page fits 400 pixels, with no serious accessibility fault', async () => {
  await page.setViewportSize({ width: 400, height: 800 });
  await panel.setTheme('light');
  const [sessionId, otherId] = ['Fix the cart', 'Fix the cart again'].map(sessionIdOf);
  const views = ['spend', 'compare', 'connect', 'data'];
  for (const view of views) {
    await panel.go({ view, sessionId, otherId });
    const scroller = page.locator(`tp-${view} .scroll`).first();
    const overflow = await scroller.evaluate((box) => box.scrollWidth - box.clientWidth);
    expect([view, overflow, await accessibilityFaults(page)]).toEqual([view, 0, []]);
  }
  await page.setViewportSize({ width: 1280, height: 800 });
});

test('a session is renamed, pinned and deleted, each deletion only once confirmed', async () => {
  await panel.go({ view: 'sessions', workspace: SHOP });
  await actOn('Fix the cart', 'Rename');
  await page.keyboard.type('Checkout');
  await page.keyboard.press('Enter');
  await titles().toEqual(['Checkout', 'Fix the cart again']);
  await actOn('Checkout', 'Pin');
  await page.getByRole('img', { name: 'Pinned' }).waitFor();

  await actOn('Checkout', 'Delete');
  await answer('Cancel');
  await actOn('Fix the cart again', 'Delete');
  await answer('Delete');
  await titles().toEqual(['Checkout']);

  await panel.go({ view: 'sessions', q: '"chore 00"' });
  await titles().toHaveLength(10);
  await press('Delete these sessions');
  await answer('Delete 10 sessions');
  await page.getByText('No session matches the filter').waitFor();
});

test('the Data page sets limits, says what they will take, and deletes everything', async () => {
  panel.actions.length = 0;
  await panel.go({ view: 'data' });
  await textsOf('.tile').toContain('Sessions 94 1 pinned');
  await choose('Keep', '30 days');
  await page.getByRole('textbox', { name: 'Size cap in MB' }).pressSequentially('500');
  await press('Keep figures only');
  await expect
    .poll(() => panel.actions, PATIENT)
    .toEqual([
      { type: 'set-limit', key: 'retentionDays', value: 30 },
      { type: 'set-limit', key: 'maxStorageMb', value: 500 },
      { type: 'keep-figures-only', folder: '/repos/chores', on: true },
    ]);

  writeFileSync(engine.configFile, stringify({ pricing: PRICES, retentionDays: 30 }));
  await press('Delete now');
  await answer('Delete 91 sessions');
  await textsOf('.tile').toContain('Sessions 3 1 pinned');
  await press('Delete all');
  await answer('Delete 3 sessions');
  await textsOf('.tile').toContain('Sessions 0 0 pinned');
  await panel.go({ view: 'analytics', period: 'all' });
  await page.getByText('No calls yet').waitFor();
  expect(panel.problems).toEqual([]);
});
