import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Status } from '../../../src/model/api';
import { ANTHROPIC_LOGIN_TOKEN } from '../../support/agents';
import { startTestEngine, until } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { createGate } from '../../support/model-server';
import { RuleBench, type Asking } from '../../support/rules';

const bench = new RuleBench({ env: { OWN_KEY: 'sk-ant-made-up-configured-key' } });
const LOGIN = { headers: { authorization: `Bearer ${ANTHROPIC_LOGIN_TOKEN}` } };

/** Each call then costs $3 on Sonnet. */
async function setBudgets(budgets: object, others: object = {}): Promise<void> {
  const usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 200_000 };
  bench.model.play(() => ({ text: 'Done.', usage }));
  await bench.setRules({ budgets, ...others });
}

async function statuses(count: number, asking?: Asking): Promise<number[]> {
  const found = [];
  while (found.length < count) found.push(await bench.statusOf(asking));
  return found;
}

function anotherSession(): Asking {
  return { headers: { 'x-tracepane-session': randomUUID() } };
}

// First in the file, since the day is shared by all its tests.
test('a day stops every session, and counts what came before the rule', async () => {
  await setBudgets({});
  await bench.statusOf();
  await setBudgets({ dayUsd: 5 });
  expect([await bench.statusOf(anotherSession()), await bench.statusOf(anotherSession())]).toEqual([
    200, 402,
  ]);
  const refused = await bench.ask({ dialect: 'openai-chat' });
  expect((await refused.json()).error.message).toBe(
    "Tracepane: Today's calls have used $6.00 of the $5.00 daily budget. To go on, raise rules.budgets.dayUsd.",
  );
  const base = bench.engine.baseUrl('openai');
  expect(await bench.statusOf({ url: `${base}/v1/embeddings` })).toBe(402);
  expect(bench.model.exchanges).toHaveLength(1);
});

test('a session is warned, stopped with its subagents, and goes on once the limit is raised', async () => {
  await setBudgets({ sessionUsd: 5, warnAt: 0.5 });
  await bench.statusOf();
  const alerts = async () => (await bench.status())!.alerts;
  expect(await until('it warns', async () => (await alerts())[0])).toMatchObject({
    budget: 'sessionUsd',
    level: 'warning',
    limitUsd: 5,
  });

  expect(await statuses(2)).toEqual([200, 402]);
  expect((await alerts()).map(({ level }) => level)).toEqual(['stop']);
  const stopped = await bench.lastCall();
  expect(stopped.call).toMatchObject({
    status: 402,
    costUsd: null,
    ruleMarks: [{ rule: 'budgets' }],
  });
  const child = { 'x-tracepane-session': randomUUID(), 'x-parent-session-id': bench.session };
  expect(await bench.statusOf({ headers: child })).toBe(402);
  expect(bench.model.exchanges).toHaveLength(2);

  expect(
    await bench.statusOf({ url: `${bench.engine.baseUrl('anthropic')}/v1/messages/count_tokens` }),
  ).toBe(200);
  expect(await bench.statusOf(anotherSession())).toBe(200);
  await setBudgets({ sessionUsd: 100 });
  expect(await alerts()).toEqual([]);
  expect(await bench.statusOf()).toBe(200);
});

test('a session that no header names is stopped too', async () => {
  await setBudgets({ sessionUsd: 5 });
  expect(await statuses(3, { headers: { 'x-tracepane-session': '' } })).toEqual([200, 200, 402]);
});

test('subscription calls count only if the user says so, or a key pays for them', async () => {
  await setBudgets({ sessionUsd: 2 });
  expect(await statuses(2, LOGIN)).toEqual([200, 200]);
  await setBudgets({ sessionUsd: 2 }, { upstreams: { anthropic: { apiKeyFrom: 'env:OWN_KEY' } } });
  expect(await statuses(2, LOGIN)).toEqual([200, 402]);
  await setBudgets({ sessionUsd: 8, countSubscription: true });
  expect(await statuses(1, LOGIN)).toEqual([402]);
});

test('estimated prices count, and unpriced calls cannot', async () => {
  await setBudgets({ sessionUsd: 0.5 });
  const url = `${bench.engine.baseUrl('anthropic')}/v1/messages`;
  expect(await statuses(2, { url, fields: { model: 'in-house' } })).toEqual([200, 200]);
  expect(await statuses(2, { fields: { model: 'claude-sonnet-9-9' } })).toEqual([200, 402]);
  expect((await bench.calls())[2]).toMatchObject({
    costUsd: null,
    estimatedUsd: expect.any(Number),
  });
});

test('spend counts while capture is paused, and after its session is deleted', async () => {
  const rules = { budgets: { sessionUsd: 8 } };
  await setBudgets(rules.budgets);
  await bench.statusOf();
  const [{ sessionId }] = await bench.calls();
  await bench.engine.api(`/api/sessions/${sessionId}`, { method: 'DELETE' });

  const window = JSON.stringify({ workspace: '/paused', paused: true, settings: { rules } });
  await bench.engine.api('/api/windows/paused', { method: 'PUT', body: window });
  const url = `${bench.engine.baseUrl('anthropic', 'paused')}/v1/messages`;
  expect(await statuses(3, { url })).toEqual([200, 200, 402]);
  expect(await bench.calls()).toEqual([]);
});

test('a reply that was under way when the budget was set counts for the very next call', async () => {
  await setBudgets({});
  const gate = createGate();
  bench.model.play(() => ({ text: 'Done.', usage: { output: 400_000 }, endGate: gate }));
  const response = await bench.ask({ fields: { stream: true } });
  await bench.setRules({ budgets: { sessionUsd: 5 } });
  gate.release();
  await response.text();
  expect(await statuses(1)).toEqual([402]);
});

test('a reply counts when its client leaves early', async () => {
  await setBudgets({ sessionUsd: 5 });
  const usage = { input: 1_000_000, cacheRead: 0, cacheWrite: 0, output: 0 };
  const gate = createGate();
  bench.model.play(() => ({ text: 'Never finished.', usage, endGate: gate }));
  const leaving = new AbortController();
  const response = await bench.ask({ fields: { stream: true }, signal: leaving.signal });
  await response.body!.getReader().read();
  leaving.abort();
  expect(await bench.calls()).toMatchObject([{ outcome: 'aborted' }]);
  gate.release();
  expect(await statuses(1)).toEqual([402]);
});

test('spend that could not be stored counts, also after a restart', async () => {
  const dataDir = temporaryDirectory();
  // No journal can be written where a file has the folder's name.
  writeFileSync(path.join(dataDir, 'journals'), '');
  const config = { rules: { budgets: { sessionUsd: 5, dayUsd: 8 } } };
  const start = () => startTestEngine({ upstream: bench.model.url, dataDir, config });
  let engine = await start();
  onTestFinished(async () => void (await engine.stop()));
  await setBudgets({});
  const url = `${engine.baseUrl('anthropic')}/v1/messages`;
  expect(await statuses(3, { url })).toEqual([200, 200, 402]);
  await engine.settled();
  expect((await engine.api<Status>('/api/status')).dropped).toBe(3);

  await engine.stop();
  engine = await start();
  expect(await statuses(1, { url })).toEqual([402]);
  expect(await bench.statusOf({ url, ...anotherSession() })).toBe(200);
  expect(await bench.statusOf({ url, ...anotherSession() })).toBe(402);
});

test('one session can be given a limit of its own, which no other gets', async () => {
  await setBudgets({ sessionUsd: 2 });
  const [raised, other] = [anotherSession(), anotherSession()];
  expect(await statuses(2, raised)).toEqual([200, 402]);
  const { id } = (await bench.status())!.alerts.at(-1)!;
  const raise = async (limitUsd: unknown) => {
    const request = { method: 'PUT', body: JSON.stringify({ limitUsd }) };
    return (await bench.engine.fetch(`/api/rules/alerts/${id}/limit`, request)).status;
  };

  expect([await raise('plenty'), await raise(7)]).toEqual([400, 204]);
  expect((await bench.status())!.alerts.map((alert) => alert.id)).not.toContain(id);
  expect(await raise(9)).toBe(404);
  expect(await statuses(3, raised)).toEqual([200, 200, 402]);
  expect(await statuses(2, other)).toEqual([200, 402]);
});
