import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Breakdown, CallFigures, Latency, ToolFigures } from '../../../src/model/analytics';
import type { SessionList } from '../../../src/model/api';
import type { Comparison } from '../../../src/model/comparison';
import { HOUR } from '../../../src/model/units';
import { startTestEngine, type TestEngine } from '../../support/engine';
import {
  PRICES,
  sessionIdOf,
  storeSessions,
  type StoredSession,
} from '../../support/store/sessions';

const JUNE = { since: '2025-06-01T00:00:00Z', until: '2025-07-01T00:00:00Z' };

const SESSIONS: StoredSession[] = [
  {
    title: 'Metered',
    workspace: '/repos/shop',
    steps: [
      { at: '2025-06-02T10:00:00Z', tools: ['Read a.ts', 'Bash !npm test'] },
      { usage: { input: 10_000, cacheRead: 90_000, output: 6000 }, ttftMs: 1500, durationMs: 6000 },
      { subagent: 'Explore', model: 'small-plus', tools: ['Read b.ts'] },
      { subagent: 'Explore', model: 'small-plus' },
      { status: 529 },
    ],
  },
  {
    title: 'On a plan',
    workspace: '/repos/shop-next',
    subscription: true,
    steps: [{ at: '2025-06-02T23:59:55Z', tools: ['ReadMany c.ts'] }, {}],
  },
  {
    title: 'Without figures',
    userAgent: 'nightly/1.0',
    steps: [{ at: '2025-06-20T12:00:00Z', model: "o'brien" }, { usage: null }],
  },
  {
    // New York's clocks go forward at 07:00 UTC on 9 March, and back at 06:00 UTC on 2 November.
    title: 'Around the clock changes',
    steps: [
      ...['03-09T04:59', '03-09T05:00', '03-10T03:59', '03-10T04:00'],
      ...['11-02T04:00', '11-02T05:30', '11-02T06:30', '11-03T04:59', '11-03T05:00'],
    ].map((time) => ({ at: `2025-${time}:00Z` })),
  },
  { title: 'Kathmandu', steps: [{ at: '2025-01-31T18:14:55Z' }, {}] },
  {
    title: 'First try',
    system: 'Be brief.\n1\n2\n3\n4\nUse tabs.',
    tools: { Read: 'Reads.', Bash: 'Runs.', Grep: 'Finds.' },
    steps: [
      { at: '2024-05-01T10:00:00Z', tools: ['Read a.ts', 'Grep token'] },
      { tools: ['Edit a.ts', 'Bash npm test'] },
      {},
    ],
  },
  {
    title: 'Second try',
    system: 'Be brief.\n1\n2\n3\n4\nUse spaces.',
    tools: { Read: 'Reads.', Bash: 'Runs, in a sandbox.', Write: 'Writes.' },
    steps: [
      { at: '2024-05-02T10:00:00Z', tools: ['Read a.ts', 'Edit b.ts'] },
      { tools: ['Bash npm test', 'Write notes.md'] },
      {},
    ],
  },
];

let engine: TestEngine;
const get = <T>(path: string, params: object) =>
  engine.api<T>(`/api/${path}?${new URLSearchParams({ ...params })}`);
const calls = (params: object) => get<Breakdown<CallFigures>>('analytics/calls', params);
const tools = (params: object) => get<Breakdown<ToolFigures>>('analytics/tools', params);
const titles = async (params: object) =>
  (await get<SessionList>('sessions', params)).sessions.map(({ title }) => title);
const usd = (amount: number) => expect.closeTo(amount, 9);

beforeAll(async () => {
  const dataDir = storeSessions(SESSIONS);
  const env = { TZ: 'Asia/Kathmandu' };
  engine = await startTestEngine({ dataDir, env, config: { pricing: PRICES } });
  await engine.settled();
});
afterAll(() => engine.stop());

describe('figures', () => {
  test('totals keep the equivalent apart, and count what they leave out', async () => {
    expect((await calls(JUNE)).total).toEqual({
      sessionCount: 3,
      callCount: 9,
      failedCallCount: 1,
      toolCallCount: 4,
      usage: { input: 610_000, cacheRead: 90_000, cacheWrite: 0, output: 18_000 },
      costUsd: usd(1.2 + 0.79 + 2 * 2.4 + 2 * 1.2),
      subscriptionUsd: usd(2.4),
      estimatedUsd: null,
      unpricedCalls: 1,
      unknownUsageCalls: 1,
      partialCalls: 0,
      meanTtftMs: 625,
      tokensPerSecond: 1000,
    });
  });

  test('a period with no calls has no cost or speed, rather than 0', async () => {
    const { total } = await calls({ until: '2020-01-01T00:00:00Z' });
    expect(total).toMatchObject({ callCount: 0, costUsd: null, meanTtftMs: null });
  });

  test.each([
    ['model', { small: 6, 'small-plus': 2, "o'brien": 1 }, ['small-plus', 'small', "o'brien"]],
    ['subagent', { '(none)': 7, Explore: 2 }, ['Explore', '(none)']],
    ['client', { 'Claude Code': 7, nightly: 2 }, ['Claude Code', 'nightly']],
    [
      'workspace',
      { '/repos/shop': 5, '/repos/shop-next': 2, '(none)': 2 },
      ['/repos/shop', '/repos/shop-next', '(none)'],
    ],
  ])(
    'a ranking by %s is dearest first, and leads to its own sessions',
    async (by, counts, order) => {
      const { groups } = await calls({ ...JUNE, by });
      expect(groups.map(({ key }) => key)).toEqual(order);
      expect(Object.fromEntries(groups.map((group) => [group.key, group.callCount]))).toEqual(
        counts,
      );
      for (const { key, ...figures } of groups) {
        expect(figures).toMatchObject((await calls({ ...JUNE, [by]: key })).total);
        expect(await titles({ ...JUNE, [by]: key })).toHaveLength(figures.sessionCount);
      }
    },
  );

  test('a limit cuts the groups and not the total', async () => {
    expect(await calls({ ...JUNE, by: 'session', limit: 1 })).toMatchObject({
      total: { callCount: 9 },
      groups: [{ key: sessionIdOf('Metered'), title: 'Metered' }],
      groupCount: 3,
    });
  });

  test('tools are ranked with their failures, time and tokens', async () => {
    const { groups } = await tools({ ...JUNE, by: 'tool' });
    const timing = { meanDurationMs: 8000, sessionCount: 1 };
    expect(groups).toMatchObject([
      { key: 'Read', toolCallCount: 2, failedToolCallCount: 0, resultTokens: 200, ...timing },
      { key: 'Bash', toolCallCount: 1, failedToolCallCount: 1, inferredDurationCount: 1 },
      { key: 'ReadMany', toolCallCount: 1 },
    ]);
    expect(await titles({ ...JUNE, tool: 'Read' })).toEqual(['Metered']);
    expect(await titles({ ...JUNE, tool: 'Read', failed: true })).toEqual([]);
    expect(await titles({ ...JUNE, failed: true })).toEqual(['Metered']);
  });

  test('latency is of the calls that succeeded', async () => {
    const latency = (params: object) => get<Latency>('analytics/latency', { ...JUNE, ...params });
    expect(await latency({ model: 'small' })).toEqual({
      ttftMs: { median: 500, p95: 1500 },
      durationMs: { median: 2000, p95: 6000 },
    });
    expect((await latency({ tool: 'Bash' })).durationMs).toEqual({ median: 8000, p95: 8000 });
    expect(await latency({ workspace: '/repos' })).toEqual({ ttftMs: null, durationMs: null });
  });

  test.each([
    ['calls?timeZone=Mars/Olympus', 'timeZone: must be a name such as'],
    ['calls?since=yesterday', 'since: must be a time such as'],
    ['calls?by=tool', 'by: '],
    ['calls?tool=Read', 'tool: does not apply'],
    ['latency?tool=Read&model=small', 'tool: goes with neither'],
    ['calls?by=hour&since=1970-01-01T00:00:00Z', 'more than 1,000 hours'],
  ])('%s is refused', async (route, cause) => {
    const response = await engine.fetch(`/api/analytics/${route}`);
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
  });
});

describe('time zones', () => {
  /** Each step as its length in hours, and its calls. */
  async function steps(by: string, timeZone: string, since: string, until: string) {
    const { groups } = await calls({ by, timeZone, since, until });
    return groups.map(({ key, until = '', callCount }) => {
      return [(Date.parse(until) - Date.parse(key)) / HOUR, callCount];
    });
  }
  const newYork = (by: string, since: string, until: string) =>
    steps(by, 'America/New_York', `2025-${since}`, `2025-${until}`);

  test('the day on which clocks go forward has 23 hours', async () => {
    expect(await newYork('day', '03-08T00:00:00-05:00', '03-11T00:00:00-04:00')).toEqual([
      [24, 1],
      [23, 2],
      [24, 1],
    ]);
  });

  test('the day on which they go back has 25, and its repeated hour is two', async () => {
    expect(await newYork('day', '11-02T00:00:00-04:00', '11-04T00:00:00-05:00')).toEqual([
      [25, 4],
      [24, 1],
    ]);
    const hours = await newYork('hour', '11-02T00:00:00-04:00', '11-03T00:00:00-05:00');
    expect(hours.map(([, count]) => count).join('')).toBe(`111${'0'.repeat(21)}1`);
  });

  test('a week begins on Monday, and the first step where the period does', async () => {
    expect(await newYork('week', '03-08T00:00:00-05:00', '03-17T00:00:00-04:00')).toEqual([
      [47, 3],
      [168, 1],
    ]);
  });

  test.each([
    ['day', 'America/Santiago', '2025-09-06T04:00:00Z', '2025-09-09T03:00:00Z', [24, 23, 24]],
    ['day', 'America/Havana', '2025-11-01T04:00:00Z', '2025-11-04T05:00:00Z', [24, 25, 24]],
    ['hour', 'Australia/Lord_Howe', '2025-04-05T13:00:00Z', '2025-04-05T16:30:00Z', [1, 1.5, 1]],
  ])('%s steps in %s follow its odd change', async (by, zone, since, until, lengths) => {
    expect((await steps(by, zone, since, until)).map(([hours]) => hours)).toEqual(lengths);
  });

  test("the engine's own zone is the default, even at an offset of 5:45", async () => {
    const period = { since: '2025-01-01T00:00:00+05:45', until: '2025-03-01T00:00:00+05:45' };
    const counts = async (params: object) =>
      (await calls({ ...period, by: 'month', ...params })).groups.map((each) => each.callCount);
    expect(await counts({})).toEqual([1, 1]);
    expect(await counts({ timeZone: 'UTC' })).toEqual([0, 2, 0]);
  });

  test('a session that crosses midnight is behind both days', async () => {
    const day = (date: number) => ({
      since: `2025-06-0${date}T00:00:00Z`,
      until: `2025-06-0${date + 1}T00:00:00Z`,
    });
    expect(await titles(day(2))).toEqual(['On a plan', 'Metered']);
    expect(await titles(day(3))).toEqual(['On a plan']);
    expect((await calls(day(3))).total.subscriptionUsd).toEqual(usd(1.2));
  });
});

test('two sessions are aligned by tool and target, with what differs in their set-up', async () => {
  const path = `sessions/${sessionIdOf('First try')}/compare/${sessionIdOf('Second try')}`;
  const { steps, setup } = await get<Comparison>(path, {});
  const rows = steps.map(({ change, first, second }) => [change, first?.target, second?.target]);
  expect(rows).toEqual([
    ['changed', 'First try', 'Second try'],
    ['same', 'a.ts', 'a.ts'],
    ['removed', 'token', undefined],
    ['changed', 'a.ts', 'b.ts'],
    ['same', 'npm test', 'npm test'],
    ['added', undefined, 'notes.md'],
  ]);
  expect(setup?.system).toEqual([
    [
      { change: 'same', text: '3' },
      { change: 'same', text: '4' },
      { change: 'removed', text: 'Use tabs.' },
      { change: 'added', text: 'Use spaces.' },
    ],
  ]);
  expect(setup?.tools.map(({ name, change }) => `${name} ${change}`)).toEqual([
    'Bash changed',
    'Grep removed',
    'Write added',
  ]);
  expect(setup?.sameToolCount).toBe(1);
});

test('the subjects of sessions with no workspace are found under that name', async () => {
  const query = new URLSearchParams({ ...JUNE, workspace: '(none)' });
  expect(await engine.api(`/api/subjects?${query}`)).toMatchObject({ callCount: 1 });
});
