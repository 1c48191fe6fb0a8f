import { afterAll, beforeAll, expect, it } from 'vitest';
import { demoWeek, type Exchange } from '../../src/demo';
import type { SessionDetail, SessionList, Status } from '../../src/model/api';
import type { Savings } from '../../src/model/savings';
import { DAY } from '../../src/model/units';
import { type DemoEngine, startDemoEngine } from '../support/demo';
import { startTestEngine, type TestEngine, until } from '../support/engine';

let real: TestEngine;
let demo: DemoEngine;
const detailOf = (id: string) => demo.api<SessionDetail>(`/api/sessions/${id}`);

beforeAll(async () => {
  real = await startTestEngine();
  demo = await startDemoEngine({ dataDir: real.dataDir });
});
afterAll(() => Promise.all([real.stop(), demo.stop()]));

it('is the same week every time', () => {
  const now = Date.now();
  const wire = (week: Exchange[]) =>
    week.map(({ requestBody, ...rest }, at) => JSON.stringify([rest, at % 40 || requestBody()]));
  expect(wire(demoWeek(now))).toEqual(wire(demoWeek(now)));
});

it('is labelled, forwards nothing, and stays out of the real history beside it', async () => {
  expect(await demo.api<Status>('/api/status')).toMatchObject({
    demo: true,
    dropped: 0,
    problems: [],
  });
  expect(demo.output()).toContain('generated demo sessions');
  const call = await fetch(`${demo.baseUrl('anthropic')}/v1/messages`, { method: 'POST' });
  expect(call.status).toBe(404);

  await real.stop();
  real = await startTestEngine({ dataDir: real.dataDir });
  await real.settled();
  expect(await real.api<Status>('/api/status')).toMatchObject({ demo: false });
  expect(await real.api<SessionList>('/api/sessions')).toMatchObject({ total: 0 });
});

it('holds a week of every client and dialect, with what goes wrong in real sessions', async () => {
  const details = await Promise.all(demo.sessions.map(({ id }) => detailOf(id)));
  const calls = details.flatMap((detail) => detail.calls);
  const distinct = (values: unknown[]) => [...new Set(values)].sort();

  expect(Date.now() - Date.parse(demo.sessions.at(-1)!.startedAt)).toBeGreaterThan(5 * DAY);
  expect(distinct(demo.sessions.map(({ title }) => title))).toHaveLength(demo.sessions.length);
  expect(distinct(demo.sessions.map(({ client }) => client))).toHaveLength(5);
  expect(distinct(calls.map(({ dialect }) => dialect))).toHaveLength(4);
  expect(calls.map(({ outcome }) => outcome)).toEqual(
    expect.arrayContaining(['error', 'aborted', 'reset']),
  );
  expect(calls.filter(({ incomplete }) => incomplete)).toEqual([]);

  const messy = await detailOf(demo.messy.id);
  const subagentIds = messy.agents.filter(({ parentId }) => parentId).map(({ id }) => id);
  expect(messy.agents.some(({ parentId }) => subagentIds.includes(parentId ?? ''))).toBe(true);
  expect(messy.calls.some(({ retryOf }) => retryOf)).toBe(true);
  expect(messy.calls.filter(({ kind }) => kind === 'compaction')).toHaveLength(1);
  expect(messy.calls.some((each) => each.previousCallId && each.usage?.cacheRead === 0)).toBe(true);
});

it('has savings to show, of several kinds', async () => {
  const { savings } = await demo.api<Savings>('/api/savings');
  expect(savings.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['mcp-server', 'lock-file', 'subagent-model']),
  );
});

it('keeps its last session arriving', async () => {
  const [{ id, callCount }] = demo.sessions;
  const grown = await until('the live session has grown', async () => {
    const { session } = await detailOf(id);
    return session.callCount > callCount && session;
  });
  expect(grown.status).toBe('running');
});
