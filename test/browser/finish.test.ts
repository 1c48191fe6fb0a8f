import { expect, it, onTestFinished } from 'vitest';
import type { Place } from '../../src/model/panel-protocol';
import { accessibilityFaults, THEMES } from '../support/browser';
import { startTestEngine } from '../support/engine';
import { type App, DemoSuite, poll } from './panel-suite';

const demo = new DemoSuite();

interface View {
  place: Place;
  /** What is there once it has loaded. */
  shows: string;
}

async function views(): Promise<View[]> {
  const { session, calls, toolCalls } = await demo.detail(demo.idOf('Fix the flaky'));
  const within = { view: 'session', sessionId: session.id };
  const toolCallId = toolCalls.find(({ status }) => status === 'error')!.id;
  return [
    { place: { view: 'sessions' }, shows: 'tbody tr' },
    { place: { view: 'calls', q: 'is:error' }, shows: 'tbody .tag' },
    { place: { view: 'search', q: '运动鞋' }, shows: '.hit' },
    { place: { ...within, toolCallId }, shows: 'tp-details pre' },
    { place: { ...within, tab: 'conversation', callId: calls[2].id }, shows: '.step.selected' },
  ];
}

async function show({ go, page }: App, { place, shows }: View): Promise<void> {
  await go(place);
  await page.locator(shows).first().waitFor();
  await poll(() => page.getByRole('progressbar').count()).toBe(0);
}

it.each(THEMES)('has no serious accessibility fault in the %s theme', async (theme) => {
  const app = await demo.open({ theme, height: 600 });
  for (const view of await views()) {
    await show(app, view);
    if (await app.tree.isVisible()) await app.tree.focus();
    expect(await accessibilityFaults(app.page), JSON.stringify(view.place)).toEqual([]);
  }
  for (const [tab, shows] of [
    ['Request', '.json-string'],
    ['Headers', '.mono dd'],
  ]) {
    await app.showTab(tab);
    await app.details.locator(shows).first().waitFor();
    expect(await accessibilityFaults(app.page, 'tp-details'), tab).toEqual([]);
  }
});

it('labels the demo, legibly in every theme', async () => {
  const engine = await startTestEngine({ args: ['--demo'] });
  onTestFinished(async () => void (await engine.stop('SIGKILL')));
  const app = await demo.open({ place: { view: 'search' } }, engine);
  await app.page.getByText('Demo: these sessions are generated').waitFor();
  for (const theme of THEMES) {
    await app.setTheme(theme);
    expect(await accessibilityFaults(app.page), theme).toEqual([]);
  }
});

it('fits every view into 400 px, with the details below the list', async () => {
  const app = await demo.open({ width: 400 });
  for (const view of await views()) {
    await show(app, view);
    const cutOff = await app.page
      .locator('button, input, th, [role="columnheader"]')
      .evaluateAll((all) => {
        return all
          .filter((each) => each.getBoundingClientRect().right > 400)
          .map((each) => each.outerHTML);
      });
    expect(cutOff, JSON.stringify(view.place)).toEqual([]);
  }
  const [list, details] = [(await app.messages.boundingBox())!, (await app.details.boundingBox())!];
  expect(details.y).toBeGreaterThanOrEqual(list.y + list.height);
  expect(details.width).toBe(400);
});

it('takes the focus from the header to the tree to the details, and gives it back', async () => {
  const { session, calls } = await demo.detail(demo.idOf('Fix the flaky'));
  const { page } = await demo.openSession(session.id, { callId: calls[2].id });
  const focused = () =>
    page.evaluate(
      () => document.activeElement?.ariaLabel ?? document.activeElement?.textContent?.trim(),
    );
  await page.getByRole('table', { name: 'Cost arithmetic' }).waitFor();
  const stops = [];
  while (stops.at(-1) !== 'Summary' && stops.length < 40) {
    await page.keyboard.press('Tab');
    stops.push(await focused());
  }
  const landmarks = [
    'Filter this session',
    'Back',
    'Timeline',
    'Trace',
    'Resize details',
    'Summary',
  ];
  expect(stops.filter((stop) => landmarks.includes(stop ?? ''))).toEqual(landmarks);

  await page.keyboard.press('Escape');
  await poll(focused).toBe('Trace');
});
