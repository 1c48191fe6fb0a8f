import fc from 'fast-check';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import type { CallFacts } from '../../src/facts/facts';
import { raw, sql, type Database } from '../../src/history/index/database';
import { SESSION_PARTS, sessions } from '../../src/history/index/schema';
import { deleteSessionRows, SessionWriter } from '../../src/history/index/session-writer';
import { openIndex } from '../../src/history/index/snapshot-file';
import type { History } from '../../src/history/queries/history';
import { sessionDetail } from '../../src/history/queries/session';
import { IDLE_MS, TraceFold } from '../../src/trace/fold';
import type { TreeNode } from '../../webview/pages/session/timeline/nodes';
import { totalsOfNode } from '../../webview/pages/session/timeline/totals';
import { TreeBuilder } from '../../webview/pages/session/timeline/tree';
import { applyDetail, type Trace } from '../../webview/pages/session/trace';
import { goldenDataDir, goldenNames } from '../golden/fixtures';
import {
  callFacts,
  FIRST_START,
  randomSessions,
  RECORDER_RUN,
  streaming,
  toolUseFacts,
  unanswered,
} from '../support/facts';
import { openHistory, pricerWith, WASM_PATH } from '../support/store/history';

const ID = 'session';
const pricer = pricerWith();
let folded: Database;
let whole: Database;

beforeAll(async () => {
  [folded, whole] = [await openIndex(null, WASM_PATH), await openIndex(null, WASM_PATH)];
  folded.run(sql`INSERT INTO journals (id, sessionId) VALUES (${ID}, ${ID})`);
});

/** Gives the function that takes facts into a session, and writes its rows. */
function sessionIn(db: Database, run = RECORDER_RUN) {
  deleteSessionRows(db, ID);
  const trace = new TraceFold(ID, { pricer, run });
  const writer = new SessionWriter(db, trace, true);
  return (facts: Iterable<CallFacts>, now = FIRST_START) => {
    trace.add(facts);
    const notes = { title: null, pinned: false, gaps: [], now, hasExited: () => false };
    const changes = trace.takeChanges(notes)!;
    db.transaction(() => writer.write(changes));
    return changes;
  };
}

/** Every row of every table, without its revisions. */
function rowsIn(db: Database) {
  const withoutRevisions = (row: object) =>
    JSON.stringify({ ...row, revision: 0, baseRevision: 0 });
  const tables = [sessions, ...SESSION_PARTS].map((table) => {
    return [table.name, table.select(db, raw('')).map(withoutRevisions).sort()];
  });
  return Object.fromEntries(tables);
}

function outlineOf(nodes: TreeNode[]): unknown[] {
  // Nodes that start together have no order of their own.
  const inOrder = nodes.toSorted((a, b) => a.start - b.start || a.key.localeCompare(b.key));
  return inOrder.map((node) => {
    const { key, subject, start, end, children, parent } = node;
    const usage = totalsOfNode(node)?.subtree.usage;
    return { key, parent: parent?.key, subject, start, end, usage, children: outlineOf(children) };
  });
}

/** Each call opens, streams and ends, the three stages up to `delays` places late. */
function arrivalsOf(calls: CallFacts[], delays: number[]): CallFacts[] {
  let drawn = 0;
  const arrivals = calls.flatMap((facts, at) => {
    let time = at;
    return [unanswered(facts), streaming(facts), facts].map((stage) => {
      time += delays[drawn++ % delays.length];
      return { stage, time };
    });
  });
  return arrivals.sort((first, second) => first.time - second.time).map(({ stage }) => stage);
}

const schedules = fc.record({
  delays: fc.array(fc.constantFrom(0, 0, 0, 0.5, 1, 4, 30), { minLength: 1, maxLength: 20 }),
  batchSize: fc.integer({ min: 1, max: 5 }),
});

/** After each batch, the index and the page must be as if the session had been derived at once. */
function checkAgainstWhole(calls: CallFacts[], delays: number[], batchSize: number, run?: string) {
  const add = sessionIn(folded, run);
  const latest = new Map<string, CallFacts>();
  const arrivals = arrivalsOf(calls, delays);
  let page: { trace: Trace; builder: TreeBuilder } | undefined;

  function check(batch: CallFacts[], now: number) {
    for (const facts of batch) latest.set(facts.id, facts);
    add(batch, now);
    sessionIn(whole, run)(latest.values(), now);
    expect(rowsIn(folded)).toEqual(rowsIn(whole));

    const history = { db: folded } as History;
    const trace = applyDetail(
      page?.trace,
      sessionDetail(history, ID, Number(page?.trace.revision)),
    );
    page = { trace, builder: page?.builder.patch(trace) ? page.builder : new TreeBuilder(trace) };
    const fresh = new TreeBuilder(applyDetail(undefined, sessionDetail(history, ID)));
    const json = ({ tree }: TreeBuilder) => JSON.stringify(outlineOf(tree.roots), null, 1);
    expect(json(page.builder)).toBe(json(fresh));
  }
  while (arrivals.length > 0) check(arrivals.splice(0, batchSize), calls[0].startedAt);
  check([], calls.at(-1)!.endedAt + 2 * IDLE_MS);
}

describe('facts that come one by one give what deriving the session at once does', () => {
  test('for random sessions', () => {
    fc.assert(
      fc.property(randomSessions, schedules, (calls, { delays, batchSize }) => {
        checkAgainstWhole(calls, delays, batchSize);
      }),
      { numRuns: 20 },
    );
  }, 120_000);

  test('for a subagent whose call outside any turn comes after its parent has one inside', () => {
    const calls = [
      callFacts(0, {}, { identity: ID, agentKey: 'y', parentAgentKey: 'x' }),
      callFacts(1, {}, { identity: ID }),
      callFacts(2, {}, { identity: ID, agentKey: 'x' }),
    ];
    checkAgainstWhole(calls, [30, 0, 0, 0, 0, 0, 0, 0, 0], 1);
  });

  test.each(goldenNames())('for %s', async (name) => {
    const { history } = await openHistory(goldenDataDir(name));
    const [id] = history.db.texts(sql`SELECT id FROM sessions WHERE listed`);
    const calls = (await history.sessions.open(id)).trace.calls.map(({ facts }) => facts);
    fc.assert(
      fc.property(schedules, ({ delays, batchSize }) => {
        checkAgainstWhole(calls, delays, batchSize, calls[0].recorderRun);
      }),
      { numRuns: 2 },
    );
  });
});

describe('in a long session', () => {
  const step = (at: number) => {
    const result = { wireId: `tool-${at - 1}`, name: null, isError: false, spawnedAgent: null };
    return callFacts(
      at,
      { toolUses: [toolUseFacts(`tool-${at}`)] },
      {
        identity: ID,
        continues: `call-${at - 1}`,
        results: [{ ...result, place: [2, 0], tokens: 5 }],
      },
    );
  };
  const steps = Array.from({ length: 500 }, (_, at) => step(at));

  function tablesWrittenBy(work: () => void): string[] {
    const run = vi.spyOn(folded, 'run');
    work();
    const tables = run.mock.calls.map(([{ text }]) => /(?:INTO|FROM|UPDATE) (\w+)/.exec(text)![1]);
    run.mockRestore();
    return tables;
  }

  test('a new call touches itself and the call before it', () => {
    const add = sessionIn(folded);
    add(steps);
    const touched = add([step(500)]).calls.map(({ after }) => after.call.id);
    expect(touched.sort()).toEqual(['call-499', 'call-500']);
  });

  test("a streamed part writes its call's row and the session's revision", () => {
    const add = sessionIn(folded);
    const open = { ...streaming(step(500)), toolUses: [] };
    add([...steps, open]);
    const part = { ...open, preview: 'So far, and more', endedAt: open.endedAt + 150 };
    expect(tablesWrittenBy(() => add([part]))).toEqual(['calls', 'sessions']);
  });

  test('a call that comes hundreds of places late finds its place', () => {
    const add = sessionIn(folded);
    add(steps.toSpliced(7, 1));
    add([steps[7]]);
    sessionIn(whole)(steps);
    expect(rowsIn(folded)).toEqual(rowsIn(whole));
  });
});
