import path from 'node:path';
import { expect, test } from 'vitest';
import { MeasuredSessions } from '../../src/api/profile/measured-sessions';
import { sql } from '../../src/store/index/database';
import { sessionDetail } from '../../src/store/queries/session';
import { GOLDEN, goldenDataDir, goldenNames } from '../golden/fixtures';
import { reportOf } from '../golden/report';
import { openHistory } from '../support/store/history';

// After a change that is meant, `npx vitest run golden --update` rewrites the files. Read their diff.
test.each(goldenNames())('%s has its golden trace and profile', async (name) => {
  const { history } = await openHistory(goldenDataDir(name));
  const ids = history.db.texts(sql`SELECT id FROM sessions WHERE listed`);
  expect(ids).toHaveLength(1);

  const measured = await new MeasuredSessions(history).measure(ids[0]);
  const report = reportOf(sessionDetail(history, ids[0]), measured);
  await expect(report).toMatchFileSnapshot(path.join(GOLDEN, name, 'expected.txt'));
});
