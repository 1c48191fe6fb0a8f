import { afterAll, beforeAll, expect, test } from 'vitest';
import { accessibilityFaults, launchBrowser, openPanel } from '../support/browser';
import { startOnDemoWeek, type DemoEngine } from '../support/demo';

let engine: DemoEngine;
let browser: Awaited<ReturnType<typeof launchBrowser>>;
let panel: Awaited<ReturnType<typeof openPanel>>;

beforeAll(async () => {
  [engine, browser] = await Promise.all([startOnDemoWeek(), launchBrowser()]);
  panel = await openPanel(browser, engine, { place: { view: 'quota' }, width: 1200 });
});
afterAll(async () => {
  await browser.close();
  await engine.stop();
});

const openTab = (tab: string) => panel.go({ view: 'session', sessionId: engine.messy.id, tab });
const details = () => panel.page.getByRole('complementary', { name: 'Details' });

async function expectSound(): Promise<void> {
  expect(await accessibilityFaults(panel.page)).toEqual([]);
  expect(panel.problems).toEqual([]);
}

test('the quota page charts each window', async () => {
  await panel.page.getByRole('img', { name: 'Use of Claude weekly over time' }).waitFor();
  await expectSound();
});

test('a frame of the flame graph leads to the tool call that brought it in', async () => {
  await openTab('cost');
  const graph = panel.page.getByRole('group', { name: 'Flame graph of cost' });
  await graph
    .getByRole('button', { name: /^Tool results/ })
    .first()
    .click();
  await graph.getByRole('button', { name: /^Read package-lock\.json at step 12 cost \$/ }).click();
  await details().getByText('package-lock.json').first().waitFor();
  await expectSound();
});

test('subjects unfold and open, and a what-if prices the session without one', async () => {
  const { page } = panel;
  await openTab('cost');
  const table = page.getByRole('table', { name: 'Cost by subject' });
  await table.getByRole('button', { name: /smaller subjects/ }).click();
  await table.getByRole('button', { name: 'CLAUDE.md', exact: true }).click();
  await expect
    .poll(() => panel.actions)
    .toMatchObject([{ type: 'open-subject', kind: 'instructions' }]);
  panel.actions.length = 0;

  await page.getByRole('combobox', { name: 'Without' }).click();
  await page.getByRole('option', { name: 'package-lock.json' }).click();
  await page.getByText(/instead of .+, \d% less/).waitFor();
  await page.getByRole('combobox', { name: 'Model' }).fill('no-such-model');
  await page.keyboard.press('Tab');
  await page.getByText('No price is listed for the model "no-such-model".').waitFor();
  await expectSound();
});

test('a change of set-up leads to its diff, and to why the cost differs', async () => {
  const { page } = panel;
  await panel.go({ view: 'spend', period: '30d' });
  const change = page.getByRole('listitem').filter({ hasText: 'MCP server designs was removed' });
  await change.getByRole('button', { name: 'Show diff' }).click();
  await page.getByText('mcp__designs__get_frame').first().waitFor();
  await page
    .getByRole('region', { name: 'Set-up, from A to B' })
    .getByText('designs was removed')
    .waitFor();
  await page.getByRole('row', { name: /^Set-up −\$/ }).waitFor();
  await expectSound();
});

test("the context tab shows any step's make-up, and what a compaction dropped", async () => {
  const { page } = panel;
  await openTab('context');
  await page.getByRole('slider').press('Home');
  await page.getByRole('heading', { name: /^Step 1 / }).waitFor();
  const table = page.getByRole('table', { name: 'Make-up of the context' });
  await table.getByRole('button', { name: 'Tool definitions' }).click();
  await table.getByRole('button', { name: 'designs' }).waitFor();
  expect(await page.locator('.compaction-view').innerText()).toContain('Read src/auth/session.ts');
  await expectSound();
});

test('a miss is one click from its diff, is noted on its call, and can be dismissed', async () => {
  const { page } = panel;
  await openTab('findings');
  const miss = page.getByRole('listitem').filter({ hasText: 'the tool list changed' });
  await miss.getByRole('button', { name: 'Show diff' }).click();
  await expect.poll(() => panel.actions).toMatchObject([{ type: 'diff-requests' }]);
  await miss.getByRole('button', { name: /^Call at/ }).click();
  await details()
    .getByText(/Cache missed: \$0\.\d\d/)
    .waitFor();
  await expectSound();

  await miss.getByRole('button', { name: 'Dismiss all: Cache misses' }).click();
  await miss.waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'Restore' }).click();
  await miss.waitFor();
});

test("the overview's top causes of waste lead to findings", async () => {
  await panel.go({ view: 'overview' });
  const causes = panel.page.getByRole('table', { name: 'Top causes of waste' });
  await causes.getByRole('button', { name: 'Large tool results' }).click();
  await panel.page.getByRole('heading', { name: /tokens: package-lock\.json/ }).waitFor();
});
