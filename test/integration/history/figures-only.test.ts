import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { demoWeek, play } from '../../../src/demo';
import { API_SERVER, PIPELINE, STOREFRONT } from '../../../src/demo/content/projects';
import type { SessionDetail, SessionList } from '../../../src/model/api';
import { DAY, HOUR } from '../../../src/model/units';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { journalText } from '../../support/store/journals';
import { testRecorder, type Exchange } from '../../support/store/recorder';
import { PRICES } from '../../support/store/sessions';

const SECRET = 'the-merger-with-acme';

async function start(dataDir: string): Promise<TestEngine> {
  const engine = await startTestEngine({ dataDir, config: { pricing: PRICES } });
  onTestFinished(async () => void (await engine.stop()));
  await engine.settled();
  return engine;
}

async function detailsOf(engine: TestEngine): Promise<SessionDetail[]> {
  const { sessions } = await engine.api<SessionList>('/api/sessions');
  return Promise.all(sessions.map(({ id }) => engine.api<SessionDetail>(`/api/sessions/${id}`)));
}

const TEXT_FIELDS = 'title prompt description preview target files lines error'.split(' ');

/** All but the text, with the ids that each recorder makes up numbered in order. */
function figuresOf(detail: SessionDetail): unknown {
  const dropped = [...TEXT_FIELDS, 'gaps', 'revision'];
  const json = JSON.stringify(detail, (key, value) => (dropped.includes(key) ? undefined : value));
  const ids: string[] = [];
  const numbered = json.replace(/"[\da-f]{24}(?=["-])/g, (id) => {
    return `"${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`;
  });
  return JSON.parse(numbered);
}

test('sessions of every dialect have the same figures and tree without their text', async () => {
  const now = Date.now() - DAY;
  // The long afternoon and the live session would add only time.
  const isLong = ({ startedAt }: { startedAt: number }) =>
    new Date(startedAt).getDate() === new Date(now - DAY).getDate() && startedAt < now - 4 * HOUR;
  const week = demoWeek(now).filter((call) => !isLong(call) && call.startedAt < now);
  const [whole, outlined] = [testRecorder(), testRecorder({ figuresOnly: ['/home/dev'] })];
  for (const { recorder } of [whole, outlined])
    await play(recorder, week).then(() => recorder.close());

  const texts = [API_SERVER, STOREFRONT, PIPELINE].flatMap(({ tasks, files, testCommand }) => {
    const said = tasks.flatMap(({ prompt, title }) => [prompt.slice(0, 20), title]);
    return [...said, ...files, testCommand, 'working directory', 'hand this off'];
  });
  const [wholeText, outlinedText] = [journalText(whole.dataDir), journalText(outlined.dataDir)];
  expect(texts.filter((text) => wholeText.includes(text)).length).toBeGreaterThan(50);
  expect(texts.filter((text) => outlinedText.includes(text))).toEqual([]);

  // Neither has an index yet, so both are built from the journals alone.
  const [full, engine] = await Promise.all([start(whole.dataDir), start(outlined.dataDir)]);
  const [expected, details] = [await detailsOf(full), await detailsOf(engine)];
  expect(expected.filter(({ agents }) => agents.length > 1).length).toBeGreaterThan(2);
  expect(details.map(figuresOf)).toEqual(expected.map(figuresOf));
  expect(JSON.stringify(details)).not.toContain('\\u001f');

  const { session, calls, toolCalls } = details.find(({ agents }) => agents.length > 2)!;
  expect(session).toMatchObject({
    title: 'Claude Code session',
    gaps: [expect.stringContaining('only figures were kept')],
  });
  const ofSession = ['conversation', 'profile', `tool-calls/${toolCalls[0].id}`];
  const routes = [
    ...[...ofSession, `compare/${session.id}`].map((part) => `sessions/${session.id}/${part}`),
    ...['', '/request', '/response', '/messages', '/events'].map(
      (part) => `calls/${calls[2].id}${part}`,
    ),
    'search?q=auth',
  ];
  for (const route of routes) {
    expect([route, (await engine.fetch(`/api/${route}`)).status]).toEqual([route, 200]);
  }
});

function step(workspace: string, messages: string[], more: Exchange = {}): Exchange {
  const turns = messages.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }));
  const content = [{ type: 'text', text: `About ${SECRET}.` }];
  const usage = { input_tokens: 100_000, output_tokens: 2000 };
  return {
    origin: { id: 'w', kind: 'window', workspace },
    body: { model: 'small', messages: turns },
    response: JSON.stringify({
      id: 'msg',
      type: 'message',
      content,
      stop_reason: 'end_turn',
      usage,
    }),
    ...more,
  };
}

test('no text gets through in an error, a query, another route or a call cut short', async () => {
  const { recorder, dataDir, send, open, calls } = testRecorder({ figuresOnly: ['/repos/deal'] });
  await recorder.drained();
  const asked = (more: Exchange) => step('/repos/deal/api', [SECRET], more);
  const error = { type: 'invalid_request_error', message: `Bad text: ${SECRET}` };
  const result = { type: 'tool_result', tool_use_id: 't', content: `agentId: ${SECRET.slice(-4)}` };
  send(asked({ status: 400, response: JSON.stringify({ type: 'error', error }) }));
  send(asked({ status: 502, response: `<html>${SECRET}</html>` }));
  send(asked({ url: `https://api.openai.com/v1/embeddings?about=${SECRET}` }));
  send(asked({ url: 'https://api.anthropic.com/v1/messages/count_tokens' }));
  send(asked({ body: `not JSON: ${SECRET}` }));
  send(
    asked({
      headers: [['user-agent', 'claude-cli/2']],
      body: { model: 'small', messages: [{ role: 'user', content: [result] }] },
    }),
  );
  const tap = open(asked({}));
  tap.responseStart(200, []);
  tap.responseData(
    Buffer.from(`data: {"type":"content_block_delta","delta":{"text":"${SECRET}"}}\n\n`),
  );
  await recorder.close();

  expect(calls()).toHaveLength(7);
  expect(journalText(dataDir)).not.toContain('acme');
  expect(calls()[0].responseBody().toString()).toContain('invalid_request_error');
});

test('a folder covers those below it and its links, but not its namesakes', async () => {
  const root = temporaryDirectory();
  const [deal, link] = [path.join(root, 'deal'), path.join(root, 'link')];
  mkdirSync(deal);
  symlinkSync(deal, link, 'junction');
  const { record } = testRecorder({ figuresOnly: [deal + path.sep] });
  const isOutlined = async (workspace: string) =>
    (await record(step(workspace, [SECRET]))).request.figuresOnly ?? false;
  expect(await isOutlined(link)).toBe(true);
  expect(await isOutlined(path.join(deal, 'api'))).toBe(true);
  expect(await isOutlined(`${deal}-site`)).toBe(false);
  expect(await isOutlined(root)).toBe(false);
});

test('a thread with no id goes on across a restart, and is priced after the fact', async () => {
  const options = { dataDir: temporaryDirectory(), figuresOnly: ['/repos/deal'] };
  const history = [SECRET, `About ${SECRET}.`, 'And then?'];
  for (const messages of [history.slice(0, 1), history]) {
    const { recorder, record } = testRecorder(options);
    await record(step('/repos/deal', messages));
    await recorder.close();
  }
  const [{ session, agents, turns }, ...others] = await detailsOf(await start(options.dataDir));
  expect([others.length, agents.length, turns.length]).toEqual([0, 1, 2]);
  expect(session.costUsd).toBeCloseTo(2.4, 9);
});
