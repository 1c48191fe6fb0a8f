import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NO_AMOUNT } from '../../src/model/amount';
import type { QuotaLimit } from '../../src/model/quota';
import { actualFigure, basisOf, daysCovered, perMonth, type Saving } from '../../src/model/savings';
import { sectionCosts } from '../../src/model/section-costs';
import { DAY, toTimestamp } from '../../src/model/units';
import type { Digest } from '../../src/profile/digest/digest';
import { savingsOf } from '../../src/profile/savings';
import { weeklyQuotaOf } from '../../src/profile/savings/quota';
import { subjectsOf } from '../../src/profile/subjects';
import { writeFile } from '../support/agents';
import { temporaryDirectory } from '../support/environment';
import { makeFixes } from '../support/fixes';
import { prose } from '../support/profile';
import { Runs, type Setup } from '../support/reruns';

const HEALTHY: Partial<Setup> = {
  exploreModel: 'claude-haiku-4-5',
  ttl: '1h',
  headings: { Style: 500 },
  serverFrom: Infinity,
  hasLockFile: false,
  logTokens: 3000,
};
const WASTEFUL = { logTokens: 3000 };

async function historyOf(...setups: Partial<Setup>[]) {
  const runs = await Runs.of(setups);
  const { digests: recorded, pricer } = await runs.open();
  const site = { workspace: temporaryDirectory(), env: { HOME: temporaryDirectory() } };
  const digests = recorded.map((digest) => ({ ...digest, workspace: site.workspace }));
  function find(client = 'Claude Code', usedElsewhere: string[] = []) {
    return savingsOf(
      digests.map((digest) => ({ ...digest, client })),
      {
        period: { from: 0, to: Date.now() },
        pricer,
        env: site.env,
        usedAnywhere: async () => new Set(usedElsewhere),
      },
    );
  }
  return { runs, digests, site, find };
}

const kindsOf = ({ savings }: { savings: Saving[] }) => savings.map(({ kind }) => kind).sort();

test('a healthy history gets no savings', async () => {
  const { find } = await historyOf(HEALTHY, HEALTHY);
  expect(await find()).toMatchObject({ savings: [], sessionCount: 2 });
});

test('savings are ranked, and add up to the fall in the bill when all are made', async () => {
  const { runs, find } = await historyOf(WASTEFUL);
  const found = await find();
  expect(kindsOf(found)).toEqual([
    'cache-lifetime',
    'instructions',
    'lock-file',
    'mcp-server',
    'subagent-model',
  ]);
  const amounts = found.savings.map(({ saved }) => saved.costUsd!);
  expect(amounts).toEqual(amounts.toSorted((a, b) => b - a));
  expect(found.monthly.costUsd).toBeCloseTo((found.saved.costUsd! * 30) / 7, 9);

  // The rerun's Explore is on a dearer Haiku than the one that is priced.
  const rerun = await Runs.of([HEALTHY]);
  const fall = runs.billedUsd - rerun.billedUsd;
  expect(amounts.reduce((sum, usd) => sum + usd) / fall).toBeCloseTo(1, 1);
});

test('a period of another length is scaled to a month', () => {
  const aMonthOverAChangeOfTheClocks = 30 + 1 / 24;
  expect([1, 12.5, aMonthOverAChangeOfTheClocks, 90].map(daysCovered)).toEqual([7, 13, 30, 90]);
  expect(perMonth({ ...NO_AMOUNT, costUsd: 6 }, 90).costUsd).toBe(2);
});

test('a fix that is in place is not offered again, and leaves the others as they were', async () => {
  const { site, find } = await historyOf(WASTEFUL);
  const { savings } = await find();
  const server = savings.find(({ kind }) => kind === 'mcp-server')!;
  makeFixes('Claude Code', site, [server.fix!]);
  expect((await find()).savings).toEqual(savings.filter((saving) => saving !== server));
});

test("nor is one that another of the client's files already makes", async () => {
  const { find, site } = await historyOf(WASTEFUL);
  const { fix } = (await find()).savings.find(({ kind }) => kind === 'lock-file')!;
  const deny = [`Read(./${fix?.kind === 'lock-file' && fix.name})`];
  writeFile(join(site.env.HOME, '.claude/settings.json'), { permissions: { deny } });
  expect(kindsOf(await find())).not.toContain('lock-file');
});

test('sessions that name no folder are said to be left out, and a lower bound stays one', async () => {
  const { digests, find } = await historyOf(WASTEFUL, WASTEFUL);
  digests[0].calls[0].isPartial = true;
  Object.assign(digests[1], { workspace: null });
  const found = await find();
  expect(basisOf(found)[0]).toContain('1 session is left out');
  expect(actualFigure(found).text).toMatch(/^≥\$/);
});

test('what the latest session no longer has is not offered', async () => {
  const { find } = await historyOf(WASTEFUL, { ...HEALTHY, hasLockFile: true });
  expect(kindsOf(await find())).toEqual(['lock-file']);
});

test('a file that cannot be edited keeps its saving, and says what to put right', async () => {
  const { site, find } = await historyOf(WASTEFUL);
  writeFile(join(site.workspace, '.claude/settings.local.json'), '{ // Mine\n}');
  expect((await find()).savings.find(({ kind }) => kind === 'mcp-server')).toMatchObject({
    fix: null,
    advice: expect.stringContaining('settings.local.json is not valid JSON without comments'),
  });
});

test('a server is not turned off in all projects while another one uses it', async () => {
  const { site, find } = await historyOf(WASTEFUL);
  writeFile(join(site.env.HOME, '.codex/config.toml'), '[mcp_servers.almanac]\ncommand = "a"\n');
  expect(kindsOf(await find('Codex'))).toContain('mcp-server');
  expect(kindsOf(await find('Codex', ['mcp-server:almanac']))).not.toContain('mcp-server');
});

test("a saving frees the part of a weekly limit that it is of the week's calls", async () => {
  const { runs, digests } = await historyOf(WASTEFUL);
  const onPlan = digests.map((digest): Digest => {
    return { ...digest, tariffs: digest.tariffs.map((it) => ({ ...it, dollars: 'subscription' })) };
  });
  const usd = runs.billedUsd / 4;
  const saving = {
    client: 'Claude Code',
    saved: { ...NO_AMOUNT, costUsd: usd, subscriptionUsd: usd },
  };
  const quotaAfter = (share: number) => {
    const shares = [{ sessionId: digests[0]!.sessionId, title: '', share }];
    const limit = { name: 'weekly', resetsAt: toTimestamp(Date.now() + DAY), shares } as QuotaLimit;
    return weeklyQuotaOf(saving, 14, [limit], onPlan);
  };
  expect(quotaAfter(0.4)).toBeCloseTo(0.4 / 4 / 2, 9);
  expect(quotaAfter(0.02)).toBeNull();
});

test("a heading's figures follow its text as it is cut", async () => {
  const { digests } = await historyOf(WASTEFUL);
  const subjects = subjectsOf(digests).subjects.filter(({ kind }) => kind === 'instructions');
  const { costUsd } = subjects.find(({ heading }) => heading === 'Testing')!;
  const costsWith = (tokens: number) =>
    sectionCosts(
      `\uFEFF## Testing\r\n${prose('care', tokens)}\n## New\n${prose('a', 98)}`,
      subjects,
      15,
    );
  expect(costsWith(6000)).toEqual([
    { line: 0, text: expect.stringContaining(`tokens · $${(2 * costUsd!).toFixed(2)} a month`) },
    { line: 2, text: 'About 100 tokens · no cost recorded' },
  ]);
  expect(costsWith(3000)[0]!.text).toContain(`$${costUsd!.toFixed(2)} a month`);
});
