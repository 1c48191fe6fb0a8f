import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { LitElement } from 'lit';
import { describe, expect, it } from 'vitest';
import { MIB } from '../../src/model/units';
import { startTestEngine } from '../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../support/environment';
import { createGate } from '../support/model-server';
import { poll, ScriptedSuite, textOf } from './panel-suite';

const suite = new ScriptedSuite();
const MODEL = 'claude-sonnet-4-5';

const reads = (count: number, prefix: string) =>
  Array.from({ length: count }, (_, index) => {
    return { name: 'Read', input: { file_path: `/repos/${prefix}-${index}.ts` } };
  });

it('welcomes a new user, and shows the first session as it arrives', async () => {
  const app = await suite.open();
  await app.press('Show Demo');
  await poll(() => app.actions).toEqual([{ type: 'show-demo' }]);

  await suite.chat('first').say('The first question');
  await app.button('The first question').waitFor();
});

describe('a live session', () => {
  it('streams text into the tree, the details and the conversation', async () => {
    const chat = suite.chat('streaming');
    await chat.say('Begin');
    const app = await suite.openSession(chat.sessionId);
    const [gate, endGate] = [createGate(), createGate()];
    suite.model.play(() => ({
      text: 'Words arrive one after another, until the very end.',
      gate,
      endGate,
    }));
    const messages = [...chat.messages, { role: 'user', content: 'Go on' }];
    const body = { model: MODEL, max_tokens: 100, stream: true, messages };
    const replied = suite.send(body, { 'x-tracepane-session': 'streaming' });

    const running = app.tree.locator('[data-status="running"]');
    await textOf(running).toContain('Words');
    await running.click();
    await textOf(app.details).toContain('Words');
    expect(await app.details.innerText()).not.toContain('very end');
    await app.showTab('Conversation');
    gate.release();
    await textOf(app.details).toContain('until the very end.');
    await textOf(app.messages).toContain('until the very end.');
    endGate.release();
    await replied;
  });

  it('is followed until the user scrolls, and never moves their selection', async () => {
    const chat = suite.chat('following');
    const turn = (name: string) => chat.say(name, { text: name, toolCalls: reads(30, name) });
    await turn('one');
    const app = await suite.openSession(chat.sessionId, {}, { height: 600 });
    const scrollTop = () => app.scroller.evaluate((scroller) => scroller.scrollTop);
    const follows = () => app.button('Follow new calls').getAttribute('aria-pressed');
    await turn('two');
    await app.tree.getByText('two-29.ts').waitFor();

    // The update stands for a call that arrives between the scroll and its event.
    await app.scroller.evaluate((scroller: LitElement) => {
      scroller.scrollTo(0, 110);
      scroller.requestUpdate();
    });
    await poll(follows).toBe('false');
    await app.tree.getByText('one-8.ts').click();
    await turn('three');
    await poll(app.rowCount).toBe(96);
    expect(await scrollTop()).toBe(110);
    await textOf(app.selectedRow).toContain('one-8.ts');

    await app.scroller.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
    await poll(follows).toBe('true');
    await turn('four');
    await app.tree.getByText('four-29.ts').waitFor();
    await textOf(app.details).toContain('one-8.ts');
    const loads = app.requested.filter((request) => /\/api\/sessions\/\w+$/.test(request));
    expect(loads).toHaveLength(1);
  });

  it('holds still when a subagent adds rows above, and tells of one that no tool call claims', async () => {
    const parent = suite.chat('', { headers: { 'x-tracepane-session': 'parent' } });
    const child = suite.chat('child', { headers: { 'x-parent-session-id': 'parent' } });
    const { sessionId } = suite.chat('parent');
    await parent.say('Lead');
    await child.say('Help', { text: 'The helper speaks.' });
    await parent.say('Read on', { toolCalls: reads(60, 'late') });
    const app = await suite.openSession(sessionId, {}, { height: 600 });
    await app.tree.getByText('late-59.ts').waitFor();
    await app.scroller.evaluate((scroller) => scroller.scrollTo(0, 440));
    const row = app.tree.getByText('late-20.ts');
    const [before, count] = [await row.boundingBox(), await app.rowCount()];

    await child.answerTool('none', 'More', { toolCalls: reads(5, 'early') });
    await poll(app.rowCount).toBeGreaterThan(count);
    expect(await row.boundingBox()).toEqual(before);

    await app.showTab('Conversation');
    await app.messages.locator('.fold-summary:has(.codicon-hubot)').click();
    await textOf(app.messages.locator('.subagent')).toContain('The helper speaks.');
  });
});

it('gives a turn and a subagent the same time in their row and in their details', async () => {
  const headers = { 'x-tracepane-session': 'timed', 'x-claude-code-session-id': 'timed' };
  const main = suite.chat('timed', { headers });
  const helper = suite.chat('timed', { headers: { ...headers, 'x-claude-code-agent-id': 'a1' } });
  const input = { subagent_type: 'Explore', description: 'Count', prompt: 'Count the pots' };
  await main.say('Sweep', { toolCalls: [{ id: 'spawn', name: 'Agent', input }] });
  // The subagent's time starts with the tool call that spawned it, well before its first call.
  await sleep(300);
  await helper.say(input.prompt);
  await main.answerTool('spawn', 'Done.');
  // A late call beside the work is no part of the turn's time.
  await sleep(300);
  await suite.send({ model: MODEL, messages: main.messages }, headers, '/v1/messages/count_tokens');
  await suite.engine.settled();

  const app = await suite.openSession(main.sessionId, {}, { width: 1800 });
  for (const kind of ['turn', 'agent']) {
    const time = app.rows(kind).locator('.time');
    await time.click();
    await textOf(app.details).toContain(`Time ${await time.innerText()} Own`);
  }
});

it('opens huge values on demand', async () => {
  const chat = suite.chat('huge');
  await chat.say(`${'many words '.repeat((3 * MIB) / 11)}the end`);
  const { calls } = await chat.detail();
  const app = await suite.openSession(chat.sessionId, { callId: calls[0].id });
  await app.showTab('Messages');
  await app.press('Load in full');
  await app.press(/Show more \(3,1\d\d,\d{3} characters left/);
  await poll(async () => (await app.details.locator('pre').textContent())?.length).toBe(48_000);

  await app.showTab('Request');
  await app.button('Load 3.0 MB').waitFor();
  expect(app.requested.filter((request) => request.endsWith('/request'))).toEqual([]);
  await app.press('Load 3.0 MB');
  await textOf(app.details).toContain(`model: "${MODEL}"`);
});

it.runIf(process.platform !== 'win32')(
  'copies a cURL command that repeats the request',
  async () => {
    const key = 'sk-made-up-0123456789abcdef';
    const chat = suite.chat('curl', { headers: { 'x-api-key': key, 'x-note': "it's $HOME" } });
    await chat.say("Don't run $(this), `that` or 100% of \\n");
    const { calls } = await chat.detail();
    const app = await suite.openSession(chat.sessionId, { callId: calls[0].id });
    await app.showTab('Request');
    await app.press('Copy as cURL');
    await poll(() => app.actions).toHaveLength(1);
    const [{ text }] = app.actions as { text: string }[];
    expect(text).not.toContain(key);
    expect(text).toContain(suite.model.url);

    const env = cleanEnvironment(temporaryDirectory(), { API_KEY: 'from-the-shell' });
    await promisify(execFile)('sh', ['-c', text], { env });
    const [sent, repeated] = suite.model.exchanges;
    expect(repeated.body).toEqual(sent.body);
    expect(repeated.headers).toMatchObject({
      'x-api-key': 'from-the-shell',
      'x-note': "it's $HOME",
    });
  },
);

it('says when it is loading, when a session is gone, and when the engine is down', async () => {
  const chat = suite.chat('doomed');
  await chat.say('Soon gone');
  const app = await suite.open({ place: { view: 'search' } });
  const release = app.hold(/\/api\/sessions\//);
  await app.go({ view: 'session', sessionId: chat.sessionId });
  await app.page.getByRole('progressbar').waitFor();
  release();
  await app.rows('call').waitFor();
  await suite.engine.fetch(`/api/sessions/${chat.sessionId}`, { method: 'DELETE' });
  await app.page.getByText('This session is not in the history').waitFor();

  await suite.engine.stop();
  await app.page.getByText('The engine is not running, so nothing is being recorded').waitFor();
  await app.go({ view: 'calls' });
  await app.page.getByText('Waiting for the engine').waitFor();
  await app.page.reload();
  await app.page.getByRole('heading', { name: 'The engine is not running' }).waitFor();
  await app.press('Start engine');
  await poll(() => app.actions).toEqual([{ type: 'start-engine' }]);

  suite.engine = await startTestEngine({ dataDir: suite.engine.dataDir });
  await app.reattach();
  await app.page.getByRole('table', { name: 'Calls' }).waitFor();
});
