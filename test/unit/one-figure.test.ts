import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import type { TemplateResult } from 'lit';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { createApi } from '../../src/api/app';
import { Api } from '../../src/api/client';
import { serveHistory } from '../../src/api/http';
import type { TransferParts } from '../../src/api/transfer-routes';
import { computeAnswer } from '../../src/assistant/answer';
import { readQuestion } from '../../src/assistant/question';
import { TOOLS } from '../../src/assistant/tools';
import { describeSessions } from '../../src/cli/commands/sessions';
import type { Selection } from '../../src/model/analytics';
import { costFigure } from '../../src/model/figures';
import { formatCount, plural } from '../../src/model/format';
import { shareOf, sumOf, sumText, tallyText, type Tally } from '../../src/model/shares';
import { DAY, HOUR, MINUTE } from '../../src/model/units';
import { workspaceNamer } from '../../src/model/workspace-names';
import { meteredFigure } from '../../webview/figures/figures';
import { selectionOf } from '../../webview/figures/period';
import { callTiles } from '../../webview/figures/tiles';
import { openHistory } from '../support/store/history';
import {
  PRICES,
  storeSessions,
  type StoredSession,
  type StoredStep,
} from '../support/store/sessions';

/** A Wednesday, in local time. */
const NOW = new Date(2026, 3, 1, 15).getTime();
const day = (month: number, date: number) => new Date(2026, month - 1, date).getTime();

/** Each as the menu, a filter and a question name it, with its bounds worked out by hand. */
const PERIODS = [
  ['today', 'today', 'today', 'today', day(4, 1), day(4, 2)],
  ['yesterday', 'yesterday', 'yesterday', 'yesterday', day(3, 31), day(4, 1)],
  ['this-week', 'this-week', 'this-week', 'this week', day(3, 30), day(4, 6)],
  ['last-week', 'last-week', 'last-week', 'last week', day(3, 23), day(3, 30)],
  ['last-month', 'last-month', 'last-month', 'last month', day(3, 1), day(4, 1)],
  ['7d', '2026-03-26', 'today', 'last 7 days', day(3, 26), day(4, 2)],
  [
    '2026-03-20..2026-03-27',
    '2026-03-20',
    '2026-03-27',
    '2026-03-20 to 2026-03-27',
    day(3, 20),
    day(3, 28),
  ],
] as const;

async function open(sessions: StoredSession[]) {
  const store = await openHistory(storeSessions(sessions), PRICES);
  const transfers = { dataDir: store.dataDir } as TransferParts;
  const app = await serveHistory(createApi(store, console, transfers));
  const api = new Api(async ({ path, method, body }) => {
    const answer = await app.request(path, { method, body });
    return { status: answer.status, body: await answer.text() };
  });
  async function csv(rows: string, query: object): Promise<Record<string, string>[]> {
    const given = Object.entries({ ...query, format: 'csv', rows }).filter(([, value]) => value);
    const answer = await app.request(`/api/export?${new URLSearchParams(given)}`);
    return answer.status === 404 ? [] : parse(await answer.text(), { bom: true, columns: true });
  }
  const mcp = (name: string, given: object) =>
    TOOLS.find((tool) => tool.name === name)!.run(api, given);
  async function assistant(typed: string) {
    const context = { recorded: await api.get('/api/filter-values'), now: new Date() };
    const setting = { api, open: {}, workspace: null };
    return (await computeAnswer(readQuestion(typed, context)!, setting)).sections[0]!.summary;
  }
  return { api, csv, mcp, assistant };
}

type Opened = Awaited<ReturnType<typeof open>>;

const isAnswered = ({ status = 200, isTokenCount }: StoredStep) => status === 200 && !isTokenCount;

/** What steps must come to, from the rates in `PRICES` and none of the product's arithmetic. */
function expectedOf(
  sessions: StoredSession[],
  isChosen: (step: StoredStep, session: StoredSession) => boolean,
) {
  const figures = { sessions: 0, calls: 0, failed: 0, output: 0, metered: 0, subscription: 0 };
  for (const session of sessions) {
    const steps = session.steps.filter((step) => !step.isTokenCount && isChosen(step, session));
    figures.sessions += Math.min(steps.length, 1);
    figures.calls += steps.length;
    figures.failed += steps.filter((step) => !isAnswered(step)).length;
    for (const { usage, model } of steps.filter(isAnswered)) {
      const factor = model === 'small' ? 1 : model === 'small-plus' ? 2 : 0;
      const usd = usage ? (factor * (usage.input * 10 + usage.output * 100)) / 1e6 : 0;
      figures[session.subscription ? 'subscription' : 'metered'] += usd;
      figures.output += usage?.output ?? 0;
    }
  }
  return rounded(figures);
}

/** Sums of the same prices in another order differ in their last bits. */
function rounded<Value>(value: Value): Value {
  const round = (_: string, each: unknown) =>
    typeof each === 'number' ? Number(each.toFixed(6)) + 0 : each;
  return JSON.parse(JSON.stringify(value, round));
}

function figuresOf(tally: Tally, sessions: number) {
  const subscription = tally.subscriptionUsd ?? 0;
  const { callCount: calls, failedCallCount: failed, usage, costUsd } = tally;
  const metered = (costUsd ?? 0) - subscription;
  return rounded({ sessions, calls, failed, output: usage.output, metered, subscription });
}

function figuresOfRows(rows: Record<string, string>[], idColumn: string) {
  const sum = (column: string) => rows.reduce((total, row) => total + Number(row[column]), 0);
  const isOfCalls = idColumn === 'session_id';
  return rounded({
    sessions: new Set(rows.map((row) => row[idColumn])).size,
    calls: isOfCalls ? rows.length : sum('calls'),
    failed: isOfCalls ? rows.filter((row) => row.outcome === 'error').length : sum('failed_calls'),
    output: sum('output_tokens'),
    metered: sum('metered_usd'),
    subscription: sum('subscription_equivalent_usd'),
  });
}

/** Holds the list and the three CSV files of one request to the figures, and gives the list. */
async function checkListAndFiles(
  { api, csv }: Opened,
  query: Selection & { q?: string },
  expected: object,
) {
  const list = await api.get('/api/sessions', { ...query, sort: 'cost' });
  expect(figuresOf(list.sum, list.total)).toEqual(expected);
  expect(rounded(sumOf(list.sessions.map(shareOf)))).toEqual(rounded(list.sum));
  expect(rounded(sumOf(list.sessions))).toEqual(rounded(list.wholeSum));
  const costs = list.sessions.map((row) => shareOf(row).costUsd ?? -1);
  expect(costs).toEqual(costs.toSorted((first, second) => second - first));

  const calls = (await csv('calls', query)).filter(({ kind }) => kind !== 'other');
  expect(figuresOfRows(calls, 'session_id')).toEqual(expected);
  expect(figuresOfRows(await csv('sessions', query), 'id')).toEqual(expected);
  expect(figuresOfRows(await csv('models', query), 'id')).toEqual(expected);
  return list;
}

const generatedStep: fc.Arbitrary<StoredStep> = fc
  .tuple(
    fc.record({
      // Around the midnights of the last five weeks, and most often of the last one.
      at: fc
        .tuple(fc.oneof(fc.nat(9), fc.nat(35)), fc.constantFrom(-1, 0, 7 * MINUTE, 12 * HOUR))
        .map(([back, offset]) => day(4, 1 - back) + offset),
      model: fc.constantFrom('small', 'small-plus', 'nobodys-model'),
      // Whole cents, so that no sum lies where its last bit would decide how it is rounded.
      usage: fc.option(
        fc.record({
          input: fc.integer({ min: 1, max: 99 }).map((count) => count * 1000),
          output: fc.integer({ min: 1, max: 30 }).map((count) => count * 100),
        }),
      ),
      subagent: fc.constantFrom(undefined, undefined, 'Explore'),
      tools: fc.subarray(['Read a.ts', 'Read b.ts', 'Bash !make']),
    }),
    fc.constantFrom({}, {}, {}, { status: 529 }, { isCutShort: true }, { isTokenCount: true }),
  )
  .map(([step, ending]) => ({ ...step, ...ending }));

const generatedHistory: fc.Arbitrary<StoredSession[]> = fc
  .array(
    fc.record({
      workspace: fc.constantFrom('/work/shop/api', '/work/bank/api', undefined),
      subscription: fc.boolean(),
      steps: fc.array(generatedStep, { minLength: 1, maxLength: 8 }),
    }),
    { minLength: 1, maxLength: 5 },
  )
  .map((sessions) =>
    sessions.map(({ steps, ...session }, index) => {
      const [first, ...rest] = steps.toSorted((a, b) => Number(a.at) - Number(b.at));
      // A session opens with a model call of its main agent.
      const opening = { ...first, subagent: undefined, isTokenCount: false };
      return { ...session, title: `Task ${index}`, steps: [opening, ...rest] };
    }),
  );

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: NOW }));
afterEach(() => void vi.useRealTimers());

async function checkPeriod(
  opened: Opened,
  sessions: StoredSession[],
  period: (typeof PERIODS)[number],
) {
  const [name, first, last, phrase, start, end] = period;
  const expected = expectedOf(sessions, ({ at }) => Number(at) >= start && Number(at) < end);
  const selection = selectionOf({ view: 'overview', period: name });
  const { total } = await opened.api.get('/api/analytics/calls', selection);
  expect(figuresOf(total, total.sessionCount)).toEqual(expected);

  // A tile leads to a selection, which is summed from the rollups. A filter is summed from the calls.
  const behindTile = await checkListAndFiles(opened, selection, expected);
  const q = `since:${first} until:${last}`;
  const list = await checkListAndFiles(opened, { q }, expected);
  expect(rounded(total)).toMatchObject(rounded(behindTile.sum));
  expect(rounded(total)).toMatchObject(rounded(list.sum));
  if (expected.calls === 0) return;

  const [count, spend] = callTiles(total, { ttftMs: null, durationMs: null });
  expect(count).toMatchObject({
    value: formatCount(list.total),
    detail: plural(expected.calls, 'call'),
  });
  const shown = (spend!.value as TemplateResult).values?.at(-1) ?? '';
  expect(shown).toBe(meteredFigure(list.sum).text);

  const cli = describeSessions(list);
  expect(cli.notes[0]).toContain(`${plural(expected.sessions, 'session')}: ${tallyText(total)}`);
  const costs = list.sessions.map((row) => expect.stringContaining(costFigure(shareOf(row)).text));
  expect(cli.table.split('\n').slice(1)).toEqual(costs);

  const cost = costFigure(total).text || 'no usage';
  const sentence = `${cost} for ${plural(expected.calls, 'call')} in ${plural(expected.sessions, 'session')}`;
  expect(await opened.mcp('list_sessions', { filter: q })).toContain(sumText(list));
  expect(await opened.mcp('get_spend', { period: phrase })).toContain(sentence);
  expect(await opened.assistant(`What did I spend ${phrase}?`)).toContain(sentence);
}

async function checkGroups(opened: Opened, sessions: StoredSession[]) {
  const keyOf = {
    model: (step: StoredStep) => step.model,
    workspace: (_: StoredStep, session: StoredSession) => session.workspace ?? '(none)',
    subagent: (step: StoredStep) => step.subagent ?? '(none)',
  };
  for (const by of ['model', 'workspace', 'subagent'] as const) {
    for (const group of (await opened.api.get('/api/analytics/calls', { by })).groups) {
      const expected = expectedOf(sessions, (...made) => keyOf[by](...made) === group.key);
      expect(figuresOf(group, group.sessionCount)).toEqual(expected);
      const { sum } = await checkListAndFiles(opened, { [by]: group.key }, expected);
      expect(rounded(group)).toMatchObject(rounded(sum));
    }
  }
  for (const { key, ...tool } of (await opened.api.get('/api/analytics/tools', { by: 'tool' }))
    .groups) {
    const { sum, total } = await opened.api.get('/api/sessions', { tool: key });
    expect([sum.toolCallCount, total]).toEqual([tool.toolCallCount, tool.sessionCount]);
  }
}

test('tile, list, CSV, CLI, MCP and assistant give one value for any history', async () => {
  const property = fc.asyncProperty(
    generatedHistory,
    fc.subarray([...PERIODS], { minLength: 3, maxLength: 3 }),
    async (sessions, periods) => {
      const opened = await open(sessions);
      const { total } = await opened.api.get('/api/analytics/calls');
      const all = await checkListAndFiles(
        opened,
        {},
        expectedOf(sessions, () => true),
      );
      expect(rounded(total)).toMatchObject(rounded(all.wholeSum));
      for (const period of periods) await checkPeriod(opened, sessions, period);
      await checkGroups(opened, sessions);
    },
  );
  await fc.assert(property, { numRuns: 12, endOnFailure: true });
}, 120_000);

describe('a session that spent $3.00 three weeks ago and $0.45 this week', () => {
  const steps = [
    { at: NOW - 21 * DAY, model: 'small-plus', usage: { input: 100_000, output: 5000 } },
    { at: NOW - HOUR, usage: { input: 25_000, output: 2000 } },
    { at: NOW - MINUTE, isTokenCount: true },
  ];
  const resumed = { title: 'Resumed', workspace: '/work/shop/api', steps };
  const namesake = { title: 'Other', workspace: '/work/bank/api', steps: [{ at: NOW - 9 * DAY }] };

  test('counts $0.45 for the week, with the whole beside it', async () => {
    const { api, csv } = await open([resumed, namesake]);
    const q = 'since:this-week';
    const list = await api.get('/api/sessions', { q });
    expect(list.sessions).toMatchObject([{ workspaceName: 'shop/api', callCount: 2 }]);
    const { table, notes } = describeSessions(list);
    expect(table).toMatch(/COST +WHOLE +TITLE\n.* \$0\.45 +\$3\.45 +Resumed$/);
    expect(notes).toEqual([
      'Total of 1 session: $0.45 for 1 call (whole sessions: $3.45 for 2 calls).',
    ]);
    expect(await csv('sessions', { q })).toMatchObject([
      { model: 'small', metered_usd: '0.45', whole_metered_usd: '3.45' },
    ]);
    expect(await csv('calls', { q })).toMatchObject([
      { metered_usd: '0.45', client: 'Claude Code', workspace: '/work/shop/api' },
      { kind: 'other', metered_usd: '' },
    ]);
  });

  test('is booked to each of its models', async () => {
    const { api, csv } = await open([resumed]);
    expect(await csv('sessions', {})).toMatchObject([{ model: 'small-plus + small' }]);
    expect(await csv('models', {})).toMatchObject([
      { model: 'small-plus', metered_usd: '3' },
      { model: 'small', metered_usd: '0.45' },
    ]);
    expect((await api.get('/api/sessions', { q: 'model:plus' })).sum.costUsd).toBeCloseTo(3);
    expect((await api.get('/api/sessions', { q: 'model:plus since:today' })).total).toBe(0);
  });
});

test("a filter's days are the viewer's, and so the same as the figures'", async () => {
  vi.setSystemTime('2026-04-01T16:00:00Z');
  const steps = ['03:59', '04:00', '14:59', '15:00'].map((time) => ({ at: `2026-04-01T${time}Z` }));
  const { api } = await open([{ title: 'Across midnight', steps }]);
  for (const [timeZone, callCount] of [
    ['Asia/Tokyo', 1],
    ['America/New_York', 3],
    ['UTC', 4],
  ] as const) {
    const { sum } = await api.get('/api/sessions', { q: 'since:today', timeZone });
    const { groups } = await api.get('/api/analytics/calls', { by: 'day', timeZone });
    expect([sum.callCount, groups.at(-1)!.callCount]).toEqual([callCount, callCount]);
  }
});

test('workspaces get as many parent folders as tell them apart', () => {
  const paths = [
    '/a/x/api',
    '/b/x/api',
    '/c/api',
    '/api',
    '/c/web',
    'C:\\shop\\ui',
    'D:\\shop\\ui',
  ];
  const names = ['a/x/api', 'b/x/api', 'c/api', '/api', 'web', 'C:\\shop\\ui', 'D:\\shop\\ui'];
  expect(paths.map(workspaceNamer(paths))).toEqual(names);
});
