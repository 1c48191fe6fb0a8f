import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { linesOf } from '../../../src/demo/content/code';
import { API_SERVER } from '../../../src/demo/content/projects';
import type { SessionList, Status } from '../../../src/model/api';
import type { Blame, RangeCost } from '../../../src/model/code';
import { DAY, SECOND } from '../../../src/model/units';
import { Coder, CODERS } from '../../support/code/coder';
import { Repository } from '../../support/code/repository';
import { startTestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { medianOfRounds } from '../harness/rounds';
import { copyOfKeptYear } from '../harness/stored-year';

const CALLS = 100_000;
const [SESSIONS, TURNS] = [50, 4];
const LARGE_FILE = 'src/index.ts';
const LINES_A_FUNCTION = 6;

/** Functions that differ in little but their names, which is the hard case for matching. */
function functions(name: string, count: number): string {
  const lines = Array.from({ length: count }, (_, at) => {
    const [signature, ...body] = linesOf(API_SERVER, `${name} ${at}`).slice(0, LINES_A_FUNCTION);
    return [signature.replace('(', `${name}${at}(`), ...body];
  });
  return `${lines.flat().join('\n')}\n`;
}

/** Each of 200 turns adds a function to one large file, writes a small one, and is committed. */
function workOnBranch(dataDir: string): Repository {
  const repository = Repository.create(
    { [LARGE_FILE]: functions('Old', 134) },
    { now: Date.now() - 7 * DAY },
  );
  repository.git('switch', '--create', 'feature');
  for (let session = 0; session < SESSIONS; session++) {
    const coder = new Coder(CODERS[session % CODERS.length], repository, `session ${session}`);
    for (let turn = session * TURNS; turn < (session + 1) * TURNS; turn++) {
      coder.turn(`Task ${turn}`, () => {
        if (turn % TURNS === 0) coder.read(LARGE_FILE);
        const next = `${repository.read(LARGE_FILE).split('\n')[LINES_A_FUNCTION * ((turn * 37) % 134)]}\n`;
        coder.edit(LARGE_FILE, next, functions(`Added${turn}x`, 1) + next);
        coder.write(`src/part${turn}.ts`, functions(`Part${turn}x`, 8));
      });
      repository.commit(`Task ${turn}`);
    }
    coder.store(dataDir);
  }
  return repository;
}

async function timed(ask: () => Promise<unknown>) {
  const once = async () => {
    const startedAt = performance.now();
    await ask();
    return { ms: performance.now() - startedAt };
  };
  return { first: (await once()).ms, median: (await medianOfRounds(once)).ms };
}

/** Blame and the cost of a branch, beside a year of other history. */
export async function code(): Promise<Figure[]> {
  const dataDir = copyOfKeptYear(CALLS);
  const repository = workOnBranch(dataDir);
  const engine = await startTestEngine({ dataDir });
  // The year takes longer to index than `settled` waits.
  const callCount = async () =>
    (await engine.api<SessionList>('/api/sessions?limit=1')).sum.callCount;
  while ((await callCount()) < CALLS || (await engine.api<Status>('/api/status')).indexing)
    await sleep(SECOND);
  await engine.settled();

  const body = JSON.stringify({
    path: repository.pathOf(LARGE_FILE),
    text: repository.read(LARGE_FILE),
  });
  const blame = await timed(async () => {
    const { lineCount, edits } = await engine.api<Blame>('/api/code/blame', {
      method: 'POST',
      body,
    });
    assert(lineCount >= 2000);
    assert.equal(edits.length, SESSIONS * TURNS);
  });
  const query = new URLSearchParams({ folder: repository.folder, range: 'main..HEAD' });
  const cost = await timed(async () => {
    const { commits } = await engine.api<RangeCost>(`/api/code/cost?${query}`);
    assert.equal(commits.length, SESSIONS * TURNS);
    for (const { subject, turns } of commits)
      assert.deepEqual(
        turns.map(({ prompt }) => prompt),
        [subject],
      );
  });
  const git = await timed(async () => repository.git('log', '--patch', 'main..HEAD'));
  await engine.stop();
  return [
    {
      measure: 'Blame of 2,000 lines with 200 edits, ms',
      value: blame.median,
      target: { atMost: 200 },
    },
    { measure: 'The same, the first time, ms', value: blame.first },
    { measure: 'Cost of 200 commits, ms', value: cost.median, target: { atMost: 2000 } },
    { measure: 'The same, the first time, ms', value: cost.first },
    { measure: 'git log --patch of those commits, ms', value: git.median },
  ];
}
