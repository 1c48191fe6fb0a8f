import type { LitElement } from 'lit';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { signInLink } from '../../src/attach';
import type { ChatSettings } from '../../src/model/assistant';
import { type AskedHistory, LEAKED_TOKEN, startAskedHistory } from '../support/asked-history';
import {
  accessibilityFaults,
  launchBrowser,
  openPanel,
  type Panel,
  THEMES,
} from '../support/browser';
import { CHAT_KEY } from '../support/chat-provider';
import { until } from '../support/engine';
import { createGate } from '../support/model-server';

let recorded: AskedHistory;
let browser: Browser;
let page: Page;

beforeAll(async () => {
  [recorded, browser] = await Promise.all([startAskedHistory(), launchBrowser()]);
});
afterAll(() => Promise.all([browser.close(), recorded.stop()]));

const rail = () => page.getByRole('complementary', { name: 'Assistant' });
const press = (name: string | RegExp) =>
  rail().getByRole('button', { name, exact: true }).last().click();
const latest = () => rail().getByRole('article').last();
const inDear = () => ({ view: 'session', sessionId: recorded.dear.sessionId });

async function answered(): Promise<string> {
  await latest().and(page.locator('[aria-busy="false"]')).waitFor();
  return latest().innerText();
}

async function type(question: string): Promise<void> {
  await rail().getByLabel('Question').fill(question);
  await page.keyboard.press('Enter');
  await latest().getByText(question).first().waitFor();
}

async function ask(question: string): Promise<string> {
  await type(question);
  return answered();
}

describe('the rail with no model, as the editor hosts it', () => {
  let panel: Panel;
  beforeAll(async () => {
    panel = await openPanel(browser, recorded.engine, { place: inDear() });
    page = panel.page;
    await page.getByRole('button', { name: 'Assistant', exact: true }).click();
  });
  afterAll(() => panel.close());

  it('explains the open session, and links to the evidence', async () => {
    await press('Why did this cost so much?');
    expect(await answered()).toContain('$0.84 for 4 calls');
    await press(/^\S*build\.log$/);
    await page.getByRole('complementary', { name: 'Details' }).getByText('log line 0').waitFor();
  });

  it('answers over a period, follows up, and keeps a captured title as text', async () => {
    expect(await ask('dearest sessions in the past 2 days')).toContain('Tidy <img src=x> [up]');
    expect(await rail().locator('img, a').count()).toBe(0);
    expect(await ask('and last year?')).toContain('No calls were recorded');
  });

  it('offers questions as one is typed, and says how it read the one that is chosen', async () => {
    await rail().getByLabel('Question').fill('rate lim');
    await rail().getByRole('option', { name: 'Am I being rate limited?' }).waitFor();
    await page.keyboard.press('ArrowDown');
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.press('Enter');
    await latest().getByText('Read as: Am I being rate limited?').waitFor();
    expect(await answered()).toContain('1 call got status 429');
  });

  it('offers the nearest questions in place of one that it cannot compute', async () => {
    expect(await ask('why did Bash fail?')).toMatch(
      /the nearest[^]*failures were there for bash\?/,
    );
    expect(recorded.model.exchanges).toHaveLength(1);
  });

  it('is accessible in every theme, and fits 400 pixels', async () => {
    for (const theme of THEMES) {
      await panel.setTheme(theme);
      expect(await accessibilityFaults(page)).toEqual([]);
    }
    await page.setViewportSize({ width: 400, height: 800 });
    const log = rail().getByRole('log');
    expect(await log.evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0);
    expect(panel.problems).toEqual([]);
  });

  it('stays where the user scrolls to, also when it is drawn again at that moment', async () => {
    await page.setViewportSize({ width: 400, height: 400 });
    const scrollTop = await page.locator('tp-assistant').evaluate(async (element: LitElement) => {
      const log = element.querySelector('.log')!;
      log.scrollTo(0, log.scrollHeight);
      await new Promise(requestAnimationFrame);
      log.scrollTo(0, 30);
      element.requestUpdate();
      await element.updateComplete;
      return log.scrollTop;
    });
    expect(scrollTop).toBe(30);
  });

  it('closes on Escape, and keeps its conversation', async () => {
    await rail().getByLabel('Question').press('Escape');
    await rail().waitFor({ state: 'hidden' });
    await page.keyboard.press('Enter');
    await latest().getByText('why did Bash fail?').waitFor();
  });
});

describe('the rail with a model, in the dashboard', () => {
  const choose = async (list: string, option: string) => {
    await rail().getByRole('combobox', { name: list }).click();
    await rail().getByRole('option', { name: option, exact: true }).click();
  };
  const saved = () => recorded.engine.api<ChatSettings>('/api/assistant');

  beforeAll(async () => {
    page = await browser.newPage();
    await page.goto(signInLink(recorded.engine, inDear()));
    await page.getByRole('button', { name: 'Assistant', exact: true }).click();
  });

  it('connects a provider whose models it has loaded', async () => {
    await press('connect a model');
    await rail().getByRole('textbox', { name: 'API key' }).fill('meant-for-anthropic');
    await choose('Provider', 'Groq');
    await expect.poll(() => rail().getByRole('textbox', { name: 'API key' }).inputValue()).toBe('');
    await rail().getByRole('textbox', { name: 'Base URL' }).fill(recorded.model.url);
    await rail().getByRole('textbox', { name: 'API key' }).fill(CHAT_KEY);
    await press('Load models');
    await choose('Models', 'scripted-large');
    expect(await accessibilityFaults(page)).toEqual([]);
    await press('Connect');
    await rail().locator('.composer', { hasText: 'scripted-large' }).waitFor();
  });

  it('shows what it would send, then sends that and each look-up, and streams the answer', async () => {
    const gate = createGate();
    const evidence = `#/session/${recorded.dear.sessionId}?toolCallId=toolu_test`;
    const text = `Because the token had expired: see [the test run](${evidence}). ![x](http://127.0.0.1:9/x)`;
    const lookup = { name: 'get_tool_call', input: { session: 'last', toolCall: 'toolu_test' } };
    const replies = [{ toolCalls: [lookup] }, { text, gate }];
    recorded.model.play(() => replies.shift()!);
    await rail().getByLabel('Question').fill('is the fix any good?');
    await press('Show what would be sent');
    const shown = await latest().locator('.sent').innerText();
    expect(await answered()).toMatch(/Not sent yet · ~\S+ tokens/);
    expect(recorded.model.exchanges).toEqual([]);

    await press(/^Send to scripted-large/);
    await latest().locator('.markdown', { hasText: 'Bec' }).waitFor();
    const [system] = recorded.model.generations[0]!.request.body.messages as { content: string }[];
    expect(shown).toContain(system!.content);
    gate.release();
    expect(await answered()).toMatch(/Sent to scripted-large at 127.0.0.1.* 1 look-up/);
    const [result] = recorded.model.generations[1]!.request.messages.at(-1)!.toolResults;
    expect(result!.text).not.toContain(LEAKED_TOKEN);
    if (!(await latest().locator('.sent').isVisible()))
      await latest()
        .getByText(/^Sent to/)
        .click();
    expect(await latest().locator('.sent').innerText()).toContain(result!.text);
    expect(await rail().locator('img').count()).toBe(0);
    await press('the test run');
    await page.getByRole('complementary', { name: 'Details' }).getByText('E401').waitFor();
  });

  it('still computes what it can, and sends nothing for it', async () => {
    recorded.model.play(() => ({ text: 'Unwanted.' }));
    expect(await ask('error rate')).toContain('1 of 4 calls failed');
    expect(recorded.model.exchanges).toEqual([]);
  });

  it('stops an answer, and shows a refusal', async () => {
    const gate = createGate();
    recorded.model.play(() => ({ text: 'Let me think about that.', gate }));
    await type('should I rewrite the build?');
    await gate.reached;
    await press('Stop');
    expect(await answered()).toContain('Stopped.');
    await until('the call is cut', () => recorded.model.exchanges[0]?.cutShort);
    gate.release();

    recorded.model.play(() => ({ error: { status: 402, message: 'Out of credit' } }));
    await press('Try again');
    await latest().getByRole('alert').getByText('402: Out of credit').waitFor();
  });

  it('asks before it disconnects', async () => {
    await press('Model');
    await press('Disconnect');
    await rail()
      .getByRole('alertdialog', { name: /Disconnect Groq\?/ })
      .waitFor();
    await press('Cancel');
    expect((await saved()).active).toBe('groq');
    await press('Disconnect');
    await rail().getByRole('alertdialog').getByRole('button', { name: 'Disconnect' }).click();
    await rail().locator('.composer', { hasText: 'No model' }).waitFor();
    expect((await saved()).providers.filter(({ hasKey }) => hasKey)).toEqual([]);
  });
});
