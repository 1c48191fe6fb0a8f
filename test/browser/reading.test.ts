import { describe, expect, it } from 'vitest';
import type { CallDetail } from '../../src/model/api';
import { formatCount } from '../../src/model/format';
import { DemoSuite, isInView, poll, textOf } from './panel-suite';

const demo = new DemoSuite();
const read = (title: string) => demo.openSession(demo.idOf(title), { tab: 'conversation' });

describe('the conversation', () => {
  it('shows prompts, images and Markdown, and folds reasoning and reminders away', async () => {
    const { messages, press } = await read('Fix the checkout button');
    await textOf(messages.locator('.prompt').last()).toContain('Leave the grid alone');
    const picture = messages.getByRole('img', { name: 'Image in the conversation' });
    await poll(() =>
      picture.evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBeGreaterThan(0);
    await textOf(messages.locator('.markdown .heading')).toBe('Fix the checkout button overflow');
    expect(await messages.locator('.markdown th').allInnerTexts()).toEqual([
      'File',
      'Added',
      'Removed',
    ]);
    expect(await messages.locator('.fold-content:not(:has(tp-diff))').count()).toBe(0);

    await press(/Added by the client/);
    await textOf(messages.locator('.fold-content').first()).toContain('<system-reminder>');
    await press(/Reasoning/);
    await messages.locator('.reasoning .markdown').waitFor();
  });

  it('unfolds a tool call to its arguments and result, and subagents in place', async () => {
    const { messages, press, details } = await read('Fix the flaky');
    await press(/Bash npm test failed/);
    await textOf(messages.locator('.command-use')).toMatch(/npm test.*AssertionError/);
    await textOf(messages.locator('tp-diff .added').first()).toMatch(/^\+ \S/);

    await press(/general-purpose Review the changes/);
    await press(/Explore Find tests that cover/);
    const nested = messages.locator('.subagent .subagent');
    await textOf(nested).toContain('These are the places that matter');
    await nested.locator('.step-note').first().click();
    await textOf(details).toContain('Agent Explore: Find tests that cover the change');
  });

  it('loads a long session a passage at a time', async () => {
    const { messages, press, requested } = await read('Move billing');
    await poll(() => messages.locator('.step').count()).toBe(25);
    expect(requested.filter((request) => request.includes('/conversation'))).toHaveLength(1);

    await messages.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
    await poll(() => messages.locator('.step').count()).toBe(50);
    await press('Go to the end');
    await textOf(messages).toContain('Make webhooks idempotent');
    await poll(() => isInView(messages.locator('.step-note').last())).toBe(true);
    await press('Go to the start');
    await textOf(messages.locator('.prompt').first()).toContain('Move billing');
  });

  it('keeps its place on a reload, also far from the start', async () => {
    const { messages, press, page } = await read('Move billing');
    const place = async () => [
      await messages.locator('.more').first().innerText(),
      await messages.evaluate((scroller) => scroller.scrollTop),
    ];
    await press('Go to the end');
    await press('Show earlier');
    await poll(() => messages.locator('.step').count()).toBeGreaterThan(25);
    await messages.evaluate((scroller) => scroller.scrollTo(0, 700));
    await messages.dispatchEvent('pointerdown');
    const before = await place();
    expect(before).toEqual([expect.stringContaining('earlier steps'), 700]);

    await poll(() => page.evaluate('JSON.stringify(sessionStorage)')).toContain('700');
    await page.reload();
    await poll(place).toEqual(before);
  });
});

describe('the details of a call', () => {
  /** The first call after an MCP server was connected. */
  async function openCall() {
    const { session, turns, calls } = await demo.detail(demo.engine.messy.id);
    const turn = turns.find(({ prompt }) => prompt.includes('GitHub server'))!;
    const call = calls.find(({ turnId }) => turnId === turn.id)!;
    const app = await demo.openSession(session.id, { callId: call.id });
    return { ...app, call, detail: await demo.engine.api<CallDetail>(`/api/calls/${call.id}`) };
  }

  it('give the arithmetic, the timings and what is new, with no body loaded', async () => {
    const { details, call, showTab, requested } = await openCall();
    await textOf(details).toContain('Changed: the tools.');
    const amounts = await details.locator('.arithmetic td:last-child').allInnerTexts();
    const dollars = amounts.map((amount) => Number(amount.slice(1)));
    const total = dollars.pop()!;
    expect(total).toBeCloseTo(call.costUsd!, 7);
    expect(dollars.reduce((sum, usd) => sum + usd)).toBeCloseTo(total, 7);
    await textOf(details).toContain(`Output ${formatCount(call.usage!.output)} × $25.00/M`);
    await textOf(details).toMatch(/Waiting for the first token \S+ Streaming \S+/);

    await showTab('Messages');
    await textOf(details).toMatch(/new in this request.*I connected the GitHub server/i);
    expect(requested.filter((request) => /\/(request|response)$/.test(request))).toEqual([]);
  });

  it('give the history, the system prompt, the tools by server and the headers', async () => {
    const { details, detail, showTab, press } = await openCall();
    await showTab('Messages');
    await press(/Whole history/);
    await poll(() => details.locator('tp-history .message').count()).toBe(detail.messageCount);
    await showTab('System');
    await textOf(details).toContain('You are the main agent');

    await showTab('Tools');
    await press(/^\W*github \d+ tools/);
    await press(/mcp__github__/);
    await textOf(details.locator('.json')).toContain('properties:');
    await showTab('Headers');
    await textOf(details).toContain('POST https://api.anthropic.com/v1/messages');
    await textOf(details).toMatch(/authorization (Bearer )?\*+ /);
  });

  it('give the bodies as a tree, raw and as events', async () => {
    const { details, call, showTab, press, actions } = await openCall();
    const body = await (await demo.engine.fetch(`/api/calls/${call.id}/request`)).text();
    await showTab('Request');
    await press(/messages:/);
    await textOf(details).toContain('0: {role: "user"');
    await showTab('Raw');
    expect(await details.locator('pre').textContent()).toBe(body.slice(0, 6000));
    await press(/^Copy$/);
    await press('Open in editor');
    await poll(() => actions).toEqual([
      { type: 'copy', text: body },
      { type: 'open-body', callId: call.id, side: 'request' },
    ]);

    await showTab('Response');
    await showTab('Events');
    await press(/ms message_start/);
    await textOf(details.locator('.json')).toContain('model: "claude-opus-4-5');
  });

  it('diff a request with the previous one, or with any other', async () => {
    const { call, press, go, actions, details } = await openCall();
    await press('Diff with previous request');
    await press('Select for compare');
    const { session, calls } = await demo.detail(demo.idOf('Fix the flaky'));
    await go({ view: 'session', sessionId: session.id, callId: calls[1].id });
    await textOf(details).toContain('Call 2');
    await press('Compare with selected');

    await poll(() => actions).toEqual([
      { type: 'diff-requests', beforeCallId: call.previousCallId, afterCallId: call.id },
      { type: 'diff-requests', beforeCallId: call.id, afterCallId: calls[1].id },
    ]);
  });
});

it('opens an edit’s diff and file, and keeps its place on a reload', async () => {
  const { session, toolCalls } = await demo.detail(demo.idOf('Fix the flaky'));
  const edit = toolCalls.find(({ name }) => name === 'Edit')!;
  const app = await demo.openSession(session.id, { toolCallId: edit.id });
  await app.details.locator('.added').first().waitFor();
  expect(await app.details.locator('.added, .removed').count()).toBe(1);
  await textOf(app.selectedRow).toContain('.ts +1 ');
  await app.selectedRow.getByTitle('Open diff').click();
  await app.details.getByRole('button', { name: /\.ts$/ }).click();
  await poll(() => app.actions).toEqual([
    { type: 'open-edit', sessionId: session.id, toolCallId: edit.id },
    { type: 'open-file', path: edit.files[0].path, line: null },
  ]);

  await app.press(/^Call \d+$/);
  const title = await app.details.getByRole('heading', { name: /^Call \d/ }).innerText();
  await app.page.reload();
  await textOf(app.details).toContain(title);
});
