import { describe, expect, it } from 'vitest';
import { formatUsd } from '../../src/model/format';
import type { Findings } from '../../src/model/profile';
import type { Call } from '../../src/model/trace';
import { type App, DemoSuite, poll, textOf } from './panel-suite';

const demo = new DemoSuite();
const openMessy = (place = {}) => demo.openSession(demo.engine.messy.id, place);
const costOf = (calls: Call[]) => formatUsd(calls.reduce((sum, call) => sum + call.costUsd!, 0));
const ticks = (app: App) => app.tree.locator('.tick-label').allInnerTexts();
const brush = (app: App) => app.page.locator('tp-overview .brush');
const brushBox = async (app: App) => (await brush(app).boundingBox())!;

/** Drags across the minimap, between two shares of its width. */
async function dragMinimap({ page }: App, from: number, to: number): Promise<void> {
  const { x, y, width } = (await page.locator('tp-overview .plot').boundingBox())!;
  await page.mouse.move(x + width * from, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + 20, { steps: 3 });
  await page.mouse.up();
}

describe('the tree', () => {
  it('nests subagents, each with its own cost and that of its subtree', async () => {
    const { session, agents, calls } = await demo.detail(demo.idOf('Fix the flaky'));
    const reviewer = agents.find(({ name }) => name === 'general-purpose')!;
    const scout = agents.find(({ parentId }) => parentId === reviewer.id)!;
    const own = calls.filter(({ agentId }) => agentId === reviewer.id);
    const nested = calls.filter(({ agentId }) => agentId === scout.id);
    const app = await demo.openSession(session.id, { agentId: reviewer.id }, { width: 1800 });

    await textOf(app.selectedRow.locator('.own')).toBe(costOf(own));
    await textOf(app.selectedRow.locator('.cost')).toBe(costOf([...own, ...nested]));
    await textOf(app.details).toContain(`With subagents ${costOf([...own, ...nested])}`);
    const scoutRow = app.rows('agent').filter({ hasText: scout.description! });
    expect(await scoutRow.getAttribute('aria-level')).toBe('3');
  });

  it('draws only the rows in view, names their turn, and fits the waterfall to them', async () => {
    const app = await openMessy();
    await poll(() => ticks(app)).toContain('0s');
    expect(await app.rowCount()).toBeGreaterThan(600);

    await app.scroller.evaluate((scroller) => scroller.scrollTo(0, 4400));
    await app.tree.locator('[aria-rowindex="210"]').waitFor();
    expect(await app.tree.getByRole('row').count()).toBeLessThan(50);
    await textOf(app.tree.getByRole('columnheader').first()).toContain('Move billing');
    await poll(() => ticks(app)).not.toContain('0s');
    const widthOfBar = () => app.rows('call').nth(8).locator('.streaming').boundingBox();
    const fitted = (await widthOfBar())!.width;

    await app.press('Fit the waterfall');
    await poll(() => ticks(app)).toContain('0s');
    await poll(async () => (await widthOfBar())!.width).toBeLessThan(fitted);
    const folds = app.tree.locator('.tree-header .fold');
    expect(await folds.last().getAttribute('title')).toMatch(/^1h 1\dm without a call, folded/);
  });

  it('splits a bar into waiting and streaming, and says when tool time is inferred', async () => {
    const app = await demo.openSession(demo.idOf('The nightly job'));
    const titleOf = (kind: string) =>
      app.rows(kind).first().locator('.waterfall').getAttribute('title');
    expect(await titleOf('call')).toMatch(/^Waiting for the first token: .+\nStreaming: /);
    expect(await titleOf('tool')).toMatch(/^Tool time, including any wait for approval: /);

    await app.go({ view: 'session', sessionId: demo.idOf('Fix the flaky') });
    await poll(() => titleOf('tool')).toMatch(/^Tool time: /);
  });

  it('ranks the whole session by cost, and keeps the sort and the range on a reload', async () => {
    const app = await openMessy();
    await app.press('Cost eq.');
    await app.tree.locator('[aria-sort="descending"]').waitFor();
    const { calls } = await demo.detail(demo.engine.messy.id);
    const highest = calls
      .map(({ costUsd }) => costUsd ?? 0)
      .sort((first, second) => second - first);
    const firstCosts = async () =>
      (await app.tree.locator('.drawn .cost').allInnerTexts()).slice(0, 5);
    await poll(firstCosts).toEqual(highest.slice(0, 5).map((usd) => formatUsd(usd)));

    await dragMinimap(app, 0.2, 0.3);
    await textOf(app.totals).toContain('range');
    const [costs, totals] = [await firstCosts(), await app.totals.innerText()];
    await app.page.reload();
    await poll(firstCosts).toEqual(costs);
    await poll(() => app.totals.innerText()).toBe(totals);
  });
});

describe('the keyboard', () => {
  it('walks, folds and opens rows, and lists its keys', async () => {
    const { session, toolCalls, turns } = await demo.detail(demo.engine.messy.id);
    const app = await demo.openSession(session.id);
    const { keyboard } = app.page;
    const selects = async (key: string, kind: string) => {
      await keyboard.press(key);
      await poll(() => app.selectedRow.getAttribute('data-kind')).toBe(kind);
    };
    await app.tree.focus();

    await selects('ArrowDown', 'turn');
    await selects('ArrowRight', 'call');
    await selects('ArrowDown', 'tool');
    await keyboard.press('Enter');
    const [{ path, line }] = toolCalls[0].files;
    await poll(() => app.actions).toEqual([{ type: 'open-file', path, line }]);
    await selects('.', 'call');
    await textOf(app.details).toContain('Call 3');
    await selects(',', 'call');
    await textOf(app.details).toContain('Call 2');
    await selects('ArrowLeft', 'turn');
    await keyboard.press('ArrowLeft');
    await poll(() => app.selectedRow.getAttribute('aria-expanded')).toBe('false');

    await keyboard.press('[');
    await poll(() => app.rows('turn').count()).toBe(turns.length);
    expect(await app.rows('call').count()).toBe(0);
    await keyboard.press(']');
    await selects('End', 'call');
    const last = await app.tree.getAttribute('aria-rowcount');
    await poll(() => app.selectedRow.getAttribute('aria-rowindex')).toBe(last);
    await keyboard.press('PageUp');
    await poll(async () =>
      Number(await app.selectedRow.getAttribute('aria-rowindex')),
    ).toBeLessThan(Number(last) - 10);
    await selects('Home', 'turn');

    await keyboard.press('?');
    await textOf(app.page.getByRole('dialog')).toContain('Zoom in or out');
    await keyboard.press('Escape');
    await app.page.getByRole('dialog').waitFor({ state: 'hidden' });
    await keyboard.press('Escape');
    await app.details.waitFor({ state: 'detached' });
  });

  it('fits, zooms and pans', async () => {
    const { turns } = await demo.detail(demo.engine.messy.id);
    const app = await openMessy({ turnId: turns[1].id });
    const { keyboard } = app.page;
    await app.selectedRow.waitFor();
    await keyboard.press('f');
    const fitted = await brushBox(app);

    await keyboard.press('s');
    await poll(async () => (await brushBox(app)).width).toBeCloseTo(fitted.width * 1.5, 0);
    await keyboard.press('w');
    await poll(async () => (await brushBox(app)).width).toBeCloseTo(fitted.width, 0);
    await keyboard.press('d');
    await poll(async () => (await brushBox(app)).x).toBeGreaterThan(fitted.x + 1);
    await keyboard.press('a');
    await poll(async () => (await brushBox(app)).x).toBeCloseTo(fitted.x, 0);
    await keyboard.press('Escape');
    await keyboard.press('Escape');
    await brush(app).waitFor({ state: 'detached' });
  });
});

describe('the charts', () => {
  it('share one range with the tree and its totals', async () => {
    const app = await openMessy();
    const everything = await app.rowCount();
    await dragMinimap(app, 0.2, 0.3);

    await textOf(app.totals).toMatch(/range · .+ · \d+ of \d+ calls/);
    const inRange = Number(/(\d+) of/.exec(await app.totals.innerText())![1]);
    await poll(app.rowCount).toBeLessThan(everything / 4);
    await app.page.setViewportSize({ width: 1280, height: 3000 });
    await poll(() => app.tree.locator('[data-kind="call"], [data-with-call]').count()).toBe(
      inRange,
    );

    const before = await brushBox(app);
    await app.page.keyboard.down('Shift');
    await dragMinimap(app, 0.25, 0.45);
    await app.page.keyboard.up('Shift');
    await poll(async () => (await brushBox(app)).x).toBeGreaterThan(before.x + before.width);
    await app.page.keyboard.down('Control');
    await app.page.mouse.wheel(0, -200);
    await poll(async () => (await brushBox(app)).width).toBeLessThan(before.width * 0.7);
    await app.page.keyboard.up('Control');

    await app.press('Show all');
    await poll(app.rowCount).toBe(everything);
  });

  it('share one selection with the tree, the details and the conversation', async () => {
    const app = await openMessy();
    await app.page.locator('tp-overview .plot').click({ position: { x: 400, y: 30 } });

    const reply = await app.selectedRow.locator('.row-text').innerText();
    const words = reply.replaceAll('`', '');
    await textOf(app.details).toContain(words);
    await app.page.locator('tp-context-chart .marker.selected').waitFor();
    await app.showTab('Conversation');
    await textOf(app.messages.locator('.step.selected')).toContain(words);
  });

  it('mark each cache miss, as its row does', async () => {
    const { id } = demo.engine.messy;
    const { findings } = await demo.engine.api<Findings>(`/api/sessions/${id}/findings`);
    const misses = findings.filter(({ kind }) => kind === 'cache-miss');
    const app = await openMessy({ callId: misses[0].callIds[0] });
    await app.selectedRow.getByRole('img', { name: 'Cache miss' }).waitFor();
    const marks = await app.page.locator('tp-overview .cache-miss').getAttribute('d');
    expect(marks!.match(/M/g)).toHaveLength(misses.length);
  });

  it('show each agent’s context against the window that it came nearest to', async () => {
    const app = await openMessy();
    const chart = app.page.locator('tp-context-chart');
    await textOf(chart.locator('.scale')).toBe('200k window');
    const kinds = await chart
      .locator('.stack')
      .evaluateAll((all) => all.map((path) => path.classList[1]));
    expect(kinds.sort()).toEqual(['cacheRead', 'cacheWrite', 'input']);

    await chart.getByLabel('Agent').click();
    await chart.getByRole('option', { name: 'List raw queries' }).click();
    await chart.getByRole('img', { name: /^Context of Explore, .+ of 200k/ }).waitFor();
    await textOf(app.selectedRow).toContain('List raw queries');
  });
});

it('filters a session to its matches under their turns, and steps through them', async () => {
  const { toolCalls } = await demo.detail(demo.engine.messy.id);
  const failed = toolCalls.filter(({ name, status }) => name === 'Bash' && status === 'error');
  const app = await openMessy();
  await app.page.keyboard.press('Control+f');
  await app.page.keyboard.type('tool:bash is:error');

  await app.page.getByText(`${failed.length} matches`).waitFor();
  expect(await app.rows('call').count()).toBe(0);
  await app.page.keyboard.press('Enter');
  await textOf(app.selectedRow).toContain(failed[0].target);
  await app.page.keyboard.press('Shift+Enter');
  await poll(() => app.selectedRow.getAttribute('aria-rowindex')).toBe(
    String((await app.rowCount()) + 1),
  );
});
