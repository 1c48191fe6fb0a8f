import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Digests } from '../../src/api/profile/digests';
import { MeasuredSessions } from '../../src/api/profile/measured-sessions';
import { compareSessions } from '../../src/history/compare/comparison';
import { requireSession } from '../../src/history/queries/history';
import { sectionsOf } from '../../src/model/sections';
import type { Change } from '../../src/model/subjects';
import { estimateText } from '../../src/model/text';
import { DAY } from '../../src/model/units';
import { costCausesOf } from '../../src/profile/cost-causes';
import { ALL_TIME } from '../../src/profile/digest/digest';
import { setupChangesOf } from '../../src/profile/setup-changes';
import { subjectsOf } from '../../src/profile/subjects';
import { whatIf } from '../../src/profile/what-if';
import { goldenDataDir, goldenNames } from '../golden/fixtures';
import { Runs, type Setup } from '../support/reruns';
import { openHistory } from '../support/store/history';

const [SONNET, HAIKU] = ['claude-sonnet-4-6', 'claude-haiku-4-5'];
const SHORT_FILE = { headings: { Style: 500 } };

/** Within this share of the bill. */
function expectNear(usd: number | null | undefined, billedUsd: number, share: number): void {
  expect(Math.abs(usd! - billedUsd)).toBeLessThanOrEqual(Math.abs(billedUsd) * share);
}

const runsBySetup = new Map<string, Runs>();

async function runOnce(setup: Partial<Setup>): Promise<Runs> {
  const key = JSON.stringify(setup);
  const runs = runsBySetup.get(key) ?? (await Runs.of([setup]));
  runsBySetup.set(key, runs);
  return runs;
}

describe('a what-if gives what the scripted server bills for a rerun', () => {
  const EXACT = 1e-9;
  /** The sizes of pieces are estimates. */
  const CLOSE = 0.01;
  test.each<[string, Partial<Setup>, Change, Partial<Setup>, number]>([
    ['on another model', {}, { model: SONNET }, { model: SONNET, exploreModel: SONNET }, EXACT],
    [
      'with a subagent on a model that caches only longer prompts',
      {},
      { agent: 'Explore', model: HAIKU },
      { exploreModel: HAIKU },
      EXACT,
    ],
    [
      'with that subagent back on the first model',
      { exploreModel: HAIKU },
      { model: 'claude-opus-4-8' },
      {},
      EXACT,
    ],
    ['with a cache of an hour', {}, { cacheTtl: '1h' }, { ttl: '1h' }, EXACT],
    ['with a cache of five minutes', { ttl: '1h' }, { cacheTtl: '5m' }, {}, EXACT],
    ['with a cache where there was none', { ttl: null }, { cacheTtl: '5m' }, {}, EXACT],
    ['without a heading', {}, { without: ['instructions:CLAUDE.md#Testing'] }, SHORT_FILE, CLOSE],
    ['without a file', {}, { without: ['file:package-lock.json'] }, { hasLockFile: false }, CLOSE],
    [
      'without an MCP server',
      {},
      { without: ['mcp-server:almanac'] },
      { serverFrom: Infinity },
      CLOSE,
    ],
    [
      'without a server that broke the cache',
      { serverFrom: 5 },
      { without: ['mcp-server:almanac'] },
      { serverFrom: Infinity },
      CLOSE,
    ],
    [
      'with shorter results',
      {},
      { cap: { tool: 'Bash', tokens: 1000 } },
      { logTokens: 1000 },
      CLOSE,
    ],
    ['with compaction', {}, { compactAt: 36_000 }, { compactAt: 36_000 }, CLOSE],
    [
      'with several changes at once',
      {},
      { model: SONNET, cacheTtl: '1h', without: ['instructions:CLAUDE.md#Testing'] },
      { model: SONNET, exploreModel: SONNET, ttl: '1h', ...SHORT_FILE },
      CLOSE,
    ],
  ])('%s', async (_, recorded, change, rerun, tolerance) => {
    const [before, after] = [await runOnce(recorded), await runOnce(rerun)];
    const { digests, pricer } = await before.open();
    const { costUsd, actualUsd } = whatIf(digests, [change], pricer);
    expect(actualUsd).toBeCloseTo(before.billedUsd, 9);
    expect(Math.abs(after.billedUsd / before.billedUsd - 1)).toBeGreaterThan(2 * CLOSE);
    expectNear(costUsd, after.billedUsd, tolerance);
  });

  test('over a period, in which one session warms the cache for the next', async () => {
    const before = await Runs.of([{ steps: 2 }, { steps: 2 }]);
    const after = await Runs.of([
      { steps: 2, ttl: '1h' },
      { steps: 2, ttl: '1h' },
    ]);
    const { digests, pricer } = await before.open();
    expect(after.bills[1]).toBeLessThan(0.9 * after.bills[0]);
    expectNear(whatIf(digests, [{ cacheTtl: '1h' }], pricer).costUsd, after.billedUsd, CLOSE);
  });
});

test.each(goldenNames())(
  '%s costs what it did with no change, and its subjects sum to that',
  async (name) => {
    const store = await openHistory(goldenDataDir(name));
    const { history } = store;
    const digests = await new Digests(store, new MeasuredSessions(history)).within({
      ...ALL_TIME,
      workspace: null,
    });
    const { costUsd } = requireSession(history, digests[0].sessionId);
    const result = whatIf(digests, [{}], history.context().pricer);
    expect(result).toMatchObject({ changedCalls: 0, costUsd: result.actualUsd });
    expect(result.actualUsd).toBeCloseTo(costUsd!, 9);
    expect(subjectsOf(digests).costUsd).toBeCloseTo(costUsd!, 9);
  },
);

describe('subjects', () => {
  test('join repeats, charge a file for being written, and split a period by call', async () => {
    const runs = await Runs.of([{}, {}]);
    const { digests } = await runs.open();
    const { subjects, costUsd } = subjectsOf(digests);
    const named = (name: string) => subjects.find((subject) => subject.name === name)!;
    expect(costUsd).toBeCloseTo(runs.billedUsd, 9);
    expect(named('package-lock.json')).toMatchObject({
      kind: 'file',
      path: '/garden/package-lock.json',
      useCount: 4,
      sessionCount: 2,
    });
    expect(named('npm test')).toMatchObject({ kind: 'command', useCount: 16 });
    expect(named('almanac')).toMatchObject({ kind: 'mcp-server', useCount: 0 });
    expectNear(named('CLAUDE.md › Testing').standingTokens, 6000, 0.02);
    // Twice 5,000 tokens, each written at $25 a million, cached at $6.25 and read once at $0.50.
    expectNear(named('plan.md').costUsd, 2 * 5000 * 31.75e-6, 0.02);

    const middle = digests[0].calls[8].at;
    const halves = [
      { ...ALL_TIME, to: middle },
      { ...ALL_TIME, from: middle },
    ].map((period) => subjectsOf(digests, period));
    expect(halves.map(({ callCount }) => callCount)).toEqual([8, 26]);
    expect(halves[0].costUsd! + halves[1].costUsd!).toBeCloseTo(runs.billedUsd, 9);
  });

  test('split Markdown at its headings, however it was saved', () => {
    const text = '\uFEFF# One #\r\n```sh\r\n# a comment\r\n```\r\n#hashtag\r\n\r\n### C#\r\nlast';
    expect(sectionsOf(text).map(({ heading, line }) => [heading, line])).toEqual([
      ['One', 0],
      ['C#', 6],
    ]);
  });

  test('size Japanese at about a token a character', () => {
    expect(estimateText('abcd'.repeat(100))).toBe(100);
    expect(estimateText('庭の道具を片付ける。'.repeat(10))).toBeGreaterThan(80);
  });

  test('come from a stored digest, which is made again if damaged', async () => {
    const runs = await Runs.of([{ steps: 2 }]);
    const { store, digests } = await runs.open();
    const sessions = new MeasuredSessions(store.history);
    const measure = vi.spyOn(sessions, 'measure');
    const load = () => new Digests(store, sessions).of(digests[0].sessionId);
    expect(subjectsOf([await load()])).toEqual(subjectsOf(digests));
    expect(measure).not.toHaveBeenCalled();

    const folder = path.join(runs.dataDir, 'digests');
    writeFileSync(path.join(folder, readdirSync(folder)[0]), 'torn');
    expect(subjectsOf([await load()])).toEqual(subjectsOf(digests));
    await store.edits.deleteChosen(() => [digests[0].sessionId]);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('did it help', () => {
  test('each change of set-up is found once, and its prediction is what a call then costs', async () => {
    const cut = { ...SHORT_FILE, serverFrom: Infinity, exploreModel: HAIKU };
    const runs = await Runs.of([{}, {}, cut, { ...cut, systemTokens: 5000, steps: 2 }]);
    const { digests, pricer } = await runs.open();
    const [grown, first, ...others] = setupChangesOf(digests, pricer);
    expect(others).toEqual([]);
    expect(first.edits.map(({ text }) => text.replace(/,\d{3}/, 'k'))).toEqual([
      'CLAUDE.md shrank by 6k tokens',
      expect.stringMatching(/^MCP server almanac was removed \(2k tokens\)$/),
      'The model of Explore went from claude-opus-4-8 to claude-haiku-4-5',
    ]);
    expect(first).toMatchObject({
      isTooEarly: false,
      before: { callCount: 34 },
      after: { callCount: 17 },
    });
    expect(first.after.usdPerCall).toBeCloseTo(runs.bills[2] / 17, 9);
    expectNear(first.predictedUsdPerCall, runs.bills[2] / 17, 0.01);

    expect(grown).toMatchObject({ isTooEarly: true, edits: [{ what: 'system' }] });
    expectNear(grown.edits[0].tokens, 2000, 0.02);
    expect(grown.predictedUsdPerCall).toBeGreaterThan(grown.before.usdPerCall!);
  });

  test.each<[string, Partial<Setup>]>([
    ['setup', SHORT_FILE],
    ['model', { model: SONNET }],
    ['steps', { logTokens: 6000 }],
  ])('Compare puts a difference down to %s', async (cause, change) => {
    const runs = await Runs.of([{ steps: 3 }, { steps: 3, ...change }], DAY / 2);
    const { digests, pricer } = await runs.open();
    const causes: Record<string, number> = costCausesOf(digests[0], digests[1], pricer)!;
    const difference = runs.bills[1] - runs.bills[0];
    expect(Object.values(causes).reduce((sum, usd) => sum + usd)).toBeCloseTo(difference, 9);
    expectNear(causes[cause], difference, 0.02);
  });

  test('Compare tells a shorter file from a warm cache and longer replies, and diffs the file', async () => {
    const second = { steps: 2, ...SHORT_FILE, replyTokens: 300 };
    const [warm, cold] = [await Runs.of([{ steps: 2 }, second], 0), await Runs.of([second])];
    const { store, digests, pricer } = await warm.open();
    const { cache, setup, output } = costCausesOf(digests[0], digests[1], pricer)!;
    expectNear(cache, warm.bills[1] - cold.billedUsd, 0.01);
    expectNear(setup, -6000 * 6.75e-6, 0.02);
    expectNear(output, 2 * 200 * 25e-6, 0.02);

    const comparison = await compareSessions(
      store.history,
      digests[0].sessionId,
      digests[1].sessionId,
    );
    const [file] = comparison.setup!.instructions;
    expect(file).toMatchObject({ name: 'CLAUDE.md', change: 'changed' });
    expect(file.hunks[0][0]).toEqual({ change: 'removed', text: '## Testing' });
  });
});
