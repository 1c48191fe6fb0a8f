import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { dashboardLink, signInLink } from '../../src/attach';
import type { Status } from '../../src/model/api';
import { addDays, localCalendar } from '../../src/model/calendar';
import type { Place } from '../../src/model/panel-protocol';
import type { Storage } from '../../src/model/storage';
import { DAY } from '../../src/model/units';
import { accessibilityFaults, launchBrowser } from '../support/browser';
import { startTestEngine, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import { PATIENT } from '../support/store/recorder';
import { PRICES, sessionIdOf, storeSessions, type StoredSession } from '../support/store/sessions';

const ACCESS_TOKEN = 'a-made-up-access-token';
const ago = (days: number) => Date.now() - days * DAY;

const SESSIONS: StoredSession[] = [
  {
    title: 'Resumed',
    workspace: '/work/shop/api',
    steps: [
      { at: ago(21), usage: { input: 250_000, output: 5000 } },
      { at: ago(2), usage: { input: 25_000, output: 2000 } },
    ],
  },
  { title: 'Cut short', workspace: '/work/bank/api', steps: [{ at: ago(22), isCutShort: true }] },
  { title: 'House', workspace: '/work/web', steps: [{ at: ago(40), model: 'house-model' }] },
  { title: 'Old chore', workspace: '/work/web', steps: [{ at: ago(100) }] },
  { title: 'Pinned chore', workspace: '/work/web', steps: [{ at: ago(101) }] },
];

let browser: Browser;
let engine: TestEngine;
let page: Page;

const tidy = (texts: string[]) => texts.map((text) => text.replace(/\s+/g, ' ').trim());
const textsOf = (selector: string, on = page) =>
  expect.poll(async () => tidy(await on.locator(selector).allInnerTexts()), PATIENT);
const button = (name: string | RegExp) => page.getByRole('button', { name }).first();
const answer = (name: string) => page.getByRole('dialog').getByRole('button', { name }).click();
const go = (place: Place, on = page) => on.goto(dashboardLink(engine, place));
const configText = () => readFileSync(engine.configFile, 'utf8');

async function choose(label: string, option: string): Promise<void> {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

beforeAll(async () => {
  engine = await startTestEngine({
    dataDir: storeSessions(SESSIONS, join(temporaryDirectory(), "Pat's $history")),
    config: `# Agreed with finance\n${stringify({ pricing: PRICES })}`,
    env: { TRACEPANE_ACCESS_TOKEN: ACCESS_TOKEN, TRACEPANE_MAX_STORAGE_MB: '900' },
  });
  [browser] = await Promise.all([launchBrowser(), engine.settled()]);
  page = await browser.newPage({ reducedMotion: 'reduce' });
  await page.goto(signInLink(engine));
});
afterAll(async () => {
  await browser.close();
  await engine.stop();
});

test("the list behind a tile has the tile's figure, and the whole beside it", async () => {
  await go({ view: 'overview' });
  await textsOf('.tile').toContain('Spend $0.45 metered');
  await button(/^Spend/).click();
  await textsOf('[aria-label="Total cost"]').toEqual(['$0.45 of $3.45 for whole sessions']);
  await textsOf('tp-sessions tbody tr').toEqual([
    expect.stringMatching(/^Resumed shop\/api .* \$0\.45 \$3\.45$/),
  ]);
});

test('a range of dates is chosen, and until then the menu shows the period in force', async () => {
  await go({ view: 'spend', tab: 'workspace' });
  await choose('Period', 'Date range…');
  await answer('Cancel');
  await textsOf('[aria-label="Period"] .selected-value').toEqual(['Last 7 days']);

  await choose('Period', 'Date range…');
  const { today } = localCalendar();
  await page.getByLabel('From').fill(addDays(today, -10));
  await page.getByLabel('To', { exact: true }).fill(addDays(today, -25));
  await answer('Show');
  await page.getByText('The first day is after the last.').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('From').fill(addDays(today, -25));
  await page.getByLabel('To', { exact: true }).fill(addDays(today, -10));
  await answer('Show');
  await textsOf('[aria-label="Workspaces"] tbody tr').toEqual([
    expect.stringMatching(/^shop\/api \$3\.00/),
    expect.stringMatching(/^bank\/api ≥\$1\.20/),
  ]);
});

test('a comparison takes no change from a lower bound', async () => {
  const [sessionId, otherId] = ['Resumed', 'Cut short'].map(sessionIdOf);
  await go({ view: 'compare', sessionId, otherId });
  await textsOf('[aria-label="Totals"] tbody tr:nth-child(-n+2)').toEqual([
    'Cost $3.45 ≥$1.20 unknown',
    'Tokens 282k ≥102k unknown',
  ]);
});

test('the bin is off for a bad filter, names a good one, and takes pinned sessions only if asked', async () => {
  const pin = { method: 'PATCH', body: '{"pinned":true}' };
  await engine.api(`/api/sessions/${sessionIdOf('Pinned chore')}`, pin);
  await go({ view: 'sessions' });
  const [box, bin] = [page.getByLabel('Filter sessions'), button('Delete these sessions')];
  await box.fill('until:9d');
  await textsOf('tp-sessions [role="status"]').toEqual(['5 sessions']);
  await bin.waitFor();
  await box.fill('until:9days');
  await expect.poll(() => bin.isDisabled(), PATIENT).toBe(true);

  await box.fill('until:90d');
  await bin.click();
  await textsOf('dialog .code').toEqual(['until:90d']);
  await page.getByText('This keeps 1 pinned session').waitFor();
  await answer('Delete 1 session');
  await textsOf('tp-sessions .row-opener').toEqual(['Pinned chore']);
  const byProgram = await engine.api('/api/sessions?q=chore', { method: 'DELETE' });
  expect(byProgram).toEqual({ deleted: 0, kept: 1 });

  await box.fill('until:90d is:pinned');
  await bin.click();
  await answer('Delete 1 session');
  await page.getByText('No session matches the filter').waitFor();
});

test("the owner's dashboard saves prices, and refuses a model that has none", async () => {
  await go({ view: 'model', model: 'house-model', period: 'all' });
  await button('Price as').click();
  const before = configText();
  await page.getByLabel('Price it as this model').fill('claude-sonet-4-5');
  await answer('Save');
  await page.getByText('There is no price for "claude-sonet-4-5"').waitFor();
  expect(configText()).toBe(before);

  await page.getByLabel('Price it as this model').fill('');
  await page.getByLabel('Input').fill('$2');
  await page.getByLabel('Output').fill('50');
  await answer('Save');
  await textsOf('tp-model .tile').toContain('Spend $0.30 metered');

  await button('Price as').click();
  await answer('Save');
  await page.getByText('This model has no price').waitFor();

  const body = JSON.stringify({ key: 'price', model: 'house-model', price: ' Small ' });
  await engine.api('/api/settings', { method: 'PATCH', body });
  await textsOf('tp-model .tile').toContain('Spend $1.20 metered');
});

test('it saves retention and figures-only, and offers no field that would have no effect', async () => {
  await go({ view: 'data' });
  await page.getByText("900 MB, set by the engine's variable TRACEPANE_MAX_STORAGE_MB").waitFor();
  const cap = { method: 'PATCH', body: JSON.stringify({ key: 'maxStorageMb', value: 1 }) };
  expect((await engine.fetch('/api/settings', cap)).status).toBe(409);

  await choose('Keep', '30 days');
  await page.getByText('1 session past these limits').waitFor();
  await textsOf('[aria-label="Keep"] .selected-value').toEqual(['30 days']);
  await page.getByRole('row', { name: 'bank/api' }).getByText('Keep figures only').click();
  await button('Keep text again').waitFor();
  const { retentionDays, figuresOnly } = await engine.api<Storage>('/api/storage');
  expect([retentionDays, figuresOnly]).toEqual([30, ['/work/bank/api']]);
  expect(configText()).toMatch(/^# Agreed with finance\n.*retentionDays: 30\n/s);
});

test('a mistyped target in config.yaml is named as a problem', async () => {
  const before = configText();
  const problems = async () => (await engine.api<Status>('/api/status')).problems;
  writeFileSync(engine.configFile, before.replace('house-model: small', 'house-model: smal'));
  await expect.poll(problems, PATIENT).toEqual([expect.stringContaining('priced as "smal"')]);
  writeFileSync(engine.configFile, before);
  await expect.poll(problems, PATIENT).toEqual([]);
});

test('a preview shows a file, and leaves nothing of it in the data directory', async () => {
  const file = readFileSync(new URL('../fixtures/format-1.tracepane', import.meta.url));
  const preview = (body: Buffer) => engine.fetch('/api/preview', { method: 'POST', body });
  const stored = () => readdirSync(join(engine.dataDir, 'journals'));
  const before = stored();
  expect(await (await preview(file)).text()).toContain('<title>Read the notes · Tracepane');
  expect((await preview(file.subarray(0, 200))).status).toBe(400);
  expect(stored()).toEqual(before);
  expect(readdirSync(join(engine.dataDir, 'imports'))).toEqual([]);
});

test('a guest is shown the settings, and cannot change them', async () => {
  const guest = await browser.newPage();
  await guest.request.post(`${engine.url}/api/sign-in`, { data: { token: ACCESS_TOKEN } });
  await go({ view: 'data' }, guest);
  await guest.getByText('History keeps 30 days.').waitFor();
  const data = { key: 'retentionDays', value: 1 };
  expect((await guest.request.patch(`${engine.url}/api/settings`, { data })).status()).toBe(403);
  // The owner's cookie opens the settings, and none of the owner's other routes.
  expect((await page.request.get(`${engine.url}/api/windows`)).status()).toBe(403);
});

test("Connect's commands name this engine's data directory", async () => {
  await go({ view: 'connect' });
  const command = await page.getByText(/^tracepane run .* claude$/).innerText();
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' });
  expect(words).toBe(`tracepane\nrun\n--data-dir\n${engine.dataDir}\n--\nclaude\n`);
  await page.getByText(/^eval "\$\(tracepane env --data-dir /).waitFor();
});
