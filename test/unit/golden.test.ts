import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { MeasuredSessions } from '../../src/api/profile/measured-sessions';
import { sql } from '../../src/history/index/database';
import { sessionDetail } from '../../src/history/queries/session';
import { GOLDEN, goldenDataDir, goldenNames } from '../golden/fixtures';
import { reportOf } from '../golden/report';
import { openHistory } from '../support/store/history';

// A session's status goes by the clock, so each is read long after it was recorded.
beforeAll(() => void vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2100, 0) }));
afterAll(() => void vi.useRealTimers());

// After a change that is meant, `npx vitest run golden --update` rewrites the files. Read their diff.
test.each(goldenNames())('%s has its golden trace and profile', async (name) => {
  const { history } = await openHistory(goldenDataDir(name));
  const ids = history.db.texts(sql`SELECT id FROM sessions WHERE listed`);
  expect(ids).toHaveLength(1);

  const measured = await new MeasuredSessions(history).measure(ids[0]);
  const report = reportOf(sessionDetail(history, ids[0]), measured);
  await expect(report).toMatchFileSnapshot(path.join(GOLDEN, name, 'expected.txt'));
});
