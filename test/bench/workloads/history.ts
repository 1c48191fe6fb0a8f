import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { Breakdown, CallFigures } from '../../../src/model/analytics';
import type { FilterValues, SearchSlice, SessionList, Status } from '../../../src/model/api';
import { DAY, SECOND, toTimestamp } from '../../../src/model/units';
import { startTestEngine, type TestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { medianOfRounds } from '../harness/rounds';
import { keptYear } from '../harness/stored-year';

const CALLS = 100_000;
const TARGET_MS = 300;
const POLL_MS = 50;
const ABSENT_PHRASES = ['marmot', 'zq7x', 'ECONNRESET by peer', 'useLayoutEffect', 'the lost sock'];
const [MODEL, TOOL] = ['model=claude-opus-5-6', 'tool=Read'];
const WORKSPACE = 'workspace=/home/dev/api-server';

/** What each page first asks, over all of history, which is its costliest period. */
async function queriesByPage(engine: TestEngine): Promise<Record<string, string[]>> {
  const { sessions } = await engine.api<SessionList>('/api/sessions?sort=tools&limit=2');
  const since = (days: number) => `since=${toTimestamp(Date.now() - days * DAY)}`;
  const calls = (query: string) => `analytics/calls?timeZone=Europe/Berlin&limit=1000&${query}`;
  const tools = (query: string) => calls(query).replace('calls', 'tools');
  const uses = ['by=week', 'by=session', 'by=workspace'];
  return {
    Spend: [
      ...[calls(''), calls(WORKSPACE), calls(`by=hour&${since(7)}`)],
      ...['analytics/latency', `analytics/latency?${WORKSPACE}`],
      `sessions?${since(365)}&q=-status:running -status:waiting&sort=active&limit=8`,
    ],
    Sessions: ['sort=cost', 'q=status:error', 'q=webhook', `${TOOL}&failed=true`, MODEL].map(
      (query) => `sessions?scope=summary&${query}`,
    ),
    'Spend, by group': [
      ...['month', 'model', 'subagent', 'client', 'workspace'].map((by) => calls(`by=${by}`)),
      ...[calls(`by=day&${since(371)}`), calls(`by=day&${since(371)}&${WORKSPACE}`)],
      tools('by=tool'),
    ],
    Model: [...uses.map((by) => calls(`${MODEL}&${by}`)), `analytics/latency?${MODEL}`],
    Tool: [...uses.map((by) => tools(`${TOOL}&${by}`)), `analytics/latency?${TOOL}`],
    Compare: [`sessions/${sessions[0].id}/compare/${sessions[1].id}`],
    Data: ['storage'],
  };
}

async function timeOf(engine: TestEngine, query: string): Promise<number> {
  const { ms } = await medianOfRounds(async () => {
    const startedAt = performance.now();
    await engine.api(`/api/${query}`);
    return { ms: performance.now() - startedAt };
  });
  return ms;
}

/** Asks for slice after slice, as the Search page does, until all of history is searched. */
async function timeSearch(engine: TestEngine, phrase: string): Promise<number> {
  const startedAt = performance.now();
  const query = new URLSearchParams({ q: `"${phrase}"` });
  for (;;) {
    const { hits, next, ...counts } = await engine.api<SearchSlice>(`/api/search?${query}`);
    assert.deepEqual(hits, []);
    if (next === null) {
      assert.equal(counts.searchedSessions, counts.totalSessions);
      return (performance.now() - startedAt) / SECOND;
    }
    query.set('cursor', next);
  }
}

/** Each round asks for other words, so that no answer can be remembered. */
async function searchSeconds(engine: TestEngine): Promise<number> {
  const phrases = [...ABSENT_PHRASES];
  const round = async () => ({ seconds: await timeSearch(engine, phrases.pop()!) });
  return (await medianOfRounds(round)).seconds;
}

/** From saving a setting that changes the price of every call until all of history shows it. */
async function repriceSeconds(engine: TestEngine): Promise<number> {
  const cost = async () => {
    return (await engine.api<Breakdown<CallFigures>>('/api/analytics/calls')).total.costUsd ?? 0;
  };
  const status = () => engine.api<Status>('/api/status');
  const { upstream: hosts } = await engine.api<FilterValues>('/api/filter-values');
  const listUsd = await cost();
  let factor = 1;
  const { seconds } = await medianOfRounds(async () => {
    factor++;
    const multipliers = Object.fromEntries(hosts.map((host) => [host, factor]));
    const startedAt = performance.now();
    writeFileSync(engine.configFile, stringify({ pricing: { multipliers } }));
    while ((await status()).pending === 0) await sleep(POLL_MS);
    while ((await status()).pending > 0) await sleep(POLL_MS);
    const elapsedMs = performance.now() - startedAt;
    assert.ok(
      Math.abs((await cost()) / listUsd - factor) < 1e-9,
      'Some prices stayed as they were.',
    );
    return { seconds: elapsedMs / SECOND };
  });
  return seconds;
}

/** The slowest query of each page of history, a search of all of it, and a change of its prices. */
export async function history(): Promise<Figure[]> {
  const engine = await startTestEngine({ dataDir: keptYear(CALLS) });
  try {
    while ((await engine.api<Status>('/api/status')).pending > 0) await sleep(SECOND);
    const { total } = await engine.api<Breakdown<CallFigures>>('/api/analytics/calls');
    assert.equal(total.callCount, CALLS);

    const figures: Figure[] = [];
    for (const [page, queries] of Object.entries(await queriesByPage(engine))) {
      let value = 0;
      for (const query of queries) value = Math.max(value, await timeOf(engine, query));
      const measure = `${CALLS.toLocaleString('en')} calls: slowest query of ${page} (ms)`;
      figures.push({ measure, value, target: { atMost: TARGET_MS } });
    }
    const at = `${CALLS.toLocaleString('en')} calls`;
    return figures.concat(
      {
        measure: `${at}: a search that finds nothing (s)`,
        value: await searchSeconds(engine),
        target: { atMost: 2 },
      },
      {
        measure: `${at}: new prices for all (s)`,
        value: await repriceSeconds(engine),
        target: { atMost: 5 },
      },
    );
  } finally {
    await engine.stop();
  }
}
