import assert from 'node:assert/strict';
import type { Browser, Page } from 'playwright-core';
import { signInLink } from '../../../src/attach';
import { type Exchange, longSession } from '../../../src/demo';
import type { SessionList } from '../../../src/model/api';
import { formatCount } from '../../../src/model/format';
import { DAY } from '../../../src/model/units';
import { launchBrowser } from '../../support/browser';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { startModelServer } from '../../support/model-server';
import { longestTask, painted } from '../harness/browser-tasks';
import type { Figure } from '../harness/report';
import { medianOfRounds, percentile } from '../harness/rounds';
import { storedSessions } from '../harness/stored-year';

const CALLS = 5000;
const NEW_CALLS_A_ROUND = 5;
/** The stored calls, and enough after them for every round. */
const GENERATED_CALLS = CALLS + 10 * NEW_CALLS_A_ROUND;
const WHEEL_TURNS = 60;
const JUMPS = 20;
const PAUSE_BETWEEN_CALLS_MS = 500;

async function timed(act: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await act();
  return performance.now() - startedAt;
}

/** Turns the wheel, and then drags the scroll bar to the end, so that every row is a new one. */
async function scroll(page: Page): Promise<void> {
  const tree = page.locator('tp-trace-tree');
  await tree.hover();
  for (let turn = 0; turn < WHEEL_TURNS; turn++) await page.mouse.wheel(0, 120);
  await tree.evaluate(async (scroller, jumps) => {
    for (let jump = 1; jump <= jumps; jump++) {
      scroller.scrollTop = (scroller.scrollHeight * jump) / jumps;
      await new Promise(requestAnimationFrame);
    }
  }, JUMPS);
}

/** From sending a call to the frame that counts it. */
async function timeNewCall(engine: TestEngine, page: Page, exchange: Exchange, count: number) {
  const request = {
    method: 'POST',
    headers: Object.fromEntries(exchange.request.headers),
    body: exchange.requestBody(),
  };
  const shown = painted(page, '[aria-label="Totals"]', `${formatCount(count)} calls`);
  const answered = fetch(`${engine.baseUrl('anthropic')}/v1/messages`, request);
  const elapsed = await timed(() => shown);
  await (await answered).text();
  await page.waitForTimeout(PAUSE_BETWEEN_CALLS_MS);
  return elapsed;
}

async function round(browser: Browser, engine: TestEngine, exchanges: Exchange[]) {
  const [{ id, callCount }] = (await engine.api<SessionList>('/api/sessions')).sessions;
  assert.ok(callCount >= CALLS);
  const answerMs = await timed(async () => (await engine.fetch(`/api/sessions/${id}`)).text());

  // The dashboard fetches for itself, so no stand-in for the editor is among what is timed.
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const problems: Error[] = [];
  page.on('pageerror', (error) => problems.push(error));
  await page.goto(`${signInLink(engine)}#/sessions`);
  await page.getByRole('table').first().waitFor();
  const firstRows = painted(page, '[data-kind="call"]', '$');
  const open = () => page.evaluate((hash) => (location.hash = hash), `#/session/${id}`);
  const paintMs = await timed(() => Promise.all([open(), firstRows]));

  await page.waitForTimeout(PAUSE_BETWEEN_CALLS_MS);
  await page.locator('tp-trace-tree').evaluate((scroller) => scroller.scrollTo(0, 0));
  const taskMs = await longestTask(browser, page, () => scroll(page));

  const delays = [];
  for (let count = callCount; delays.length < NEW_CALLS_A_ROUND; count++) {
    delays.push(await timeNewCall(engine, page, exchanges[count], count + 1));
  }
  await page.close();
  assert.deepEqual(problems, []);
  return { answerMs, paintMs, taskMs, newCallMs: percentile(delays, 50) };
}

/** The built app in Chromium, on one very long session with subagents and compactions. */
export async function panel(): Promise<Figure[]> {
  const exchanges = longSession(GENERATED_CALLS, Date.now() - 2 * DAY);
  const dataDir = storedSessions('long-session', () => [exchanges.slice(0, CALLS)]);
  const model = await startModelServer();
  const engine = await startTestEngine({ dataDir, upstream: model.url });
  const browser = await launchBrowser();
  try {
    await engine.settled();
    const { answerMs, paintMs, taskMs, newCallMs } = await medianOfRounds(() =>
      round(browser, engine, exchanges),
    );
    return [
      {
        measure: `Opening a ${formatCount(CALLS)}-call session, to its first paint (ms)`,
        value: paintMs,
        target: { atMost: 1000 },
      },
      { measure: "The API's answer alone (ms)", value: answerMs },
      { measure: 'Longest task while scrolling it (ms)', value: taskMs, target: { atMost: 50 } },
      {
        measure: 'From sending a new call to its paint (ms)',
        value: newCallMs,
        target: { atMost: 100 },
      },
    ];
  } finally {
    await browser.close();
    await engine.stop();
    await model.close();
  }
}
