import { describe, expect, it } from 'vitest';
import type { CallList } from '../../src/model/api';
import { formatUsd } from '../../src/model/format';
import { DemoSuite, isInView, poll, textOf } from './panel-suite';

const demo = new DemoSuite();

describe('the filter box', () => {
  it('completes keys and observed values, and filters the list', async () => {
    const { page, filter } = await demo.open();
    const sessions = page.getByRole('table', { name: 'Sessions' }).locator('.row-opener');
    await poll(() => sessions.count()).toBe(demo.engine.sessions.length);

    await filter.pressSequentially('cli');
    await page.getByRole('option', { name: 'client:' }).waitFor();
    await filter.press('ArrowDown');
    await filter.press('Tab');
    await page.getByRole('option', { name: 'Gemini CLI' }).click();
    await poll(() => filter.inputValue()).toBe('client:"Gemini CLI"');
    await poll(() => sessions.allInnerTexts()).toEqual([expect.stringContaining('--dry-run')]);

    await filter.fill('-client:claude -client:codex until:1h');
    await poll(() => sessions.count()).toBe(3);
  });

  it('says what is wrong with a term, and does not send it', async () => {
    const { page, filter, requested } = await demo.open();
    await filter.fill('cost:lots');
    await filter.press('Enter');
    await textOf(page.getByRole('alert')).toBe('cost: takes dollars, such as >0.10, not "lots".');
    await filter.fill('model:nothing-like-it');
    await page.getByText('No session matches the filter').waitFor();
    expect(requested.filter((request) => request.includes('lots'))).toEqual([]);
  });
});

it('pages through all calls, keeps its place on Back and a reload, and sorts them', async () => {
  const q = 'until:10m';
  const { calls, total } = await demo.engine.api<CallList>(`/api/calls?limit=101&q=${q}`);
  const app = await demo.open({ place: { view: 'calls', q } });
  const firstRow = app.page.locator('tbody tr').first();
  await textOf(firstRow).toContain(`${calls[0].question} ${calls[0].preview}`);

  await app.press('Next page');
  await app.page.getByText(`101–200 of ${total}`).waitFor();
  await textOf(firstRow).toContain(calls[100].preview);
  const row = app.page.locator('tbody tr').nth(70);
  await row.click();
  await app.selectedRow.waitFor();
  await app.press('Back');
  await poll(() => app.filter.inputValue()).toBe(q);
  await poll(() => isInView(row)).toBe(true);
  await row.locator(':focus').waitFor();
  await app.page.reload();
  await app.page.getByText(`101–200 of ${total}`).waitFor();
  await poll(() => isInView(row)).toBe(true);

  await app.press('Cost');
  const [highest] = (await demo.engine.api<CallList>(`/api/calls?sort=cost&q=${q}`)).calls;
  await textOf(firstRow).toContain(formatUsd(highest.costUsd!));
});

describe('search', () => {
  it('finds Chinese in any text of history, and opens a hit', async () => {
    const app = await demo.open({ place: { view: 'search' } });
    await app.filter.fill('运动鞋');
    await textOf(app.page.locator('.search-progress')).toBe('2 hits');
    await poll(() => app.page.locator('mark').allInnerTexts()).toEqual(['运动鞋', '运动鞋']);

    await app.press(/^reply/);
    await textOf(app.details).toContain('never matched a longer title');
  });

  it('shows hits as they come, newest first, and can be cancelled and resumed', async () => {
    const app = await demo.open({ place: { view: 'search' } });
    const slices = () => app.requested.filter((request) => request.includes('/api/search'));
    const release = app.hold(/\/api\/search.*cursor=/);
    await app.filter.fill('return');
    const hits = app.page.locator('.hit');
    await hits.first().waitFor();
    await textOf(app.page.locator('tp-hits h2').first()).toContain(demo.engine.sessions[0].title);
    await poll(slices).toHaveLength(2);

    await app.press('Cancel');
    const found = await hits.count();
    release();
    await app.button('Keep searching').waitFor();
    expect(slices()).toHaveLength(2);
    await app.press('Keep searching');
    await poll(() => hits.count()).toBeGreaterThan(found);
  });
});
