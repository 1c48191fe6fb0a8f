import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { SessionDetail, SessionList, Status } from '../../src/model/api';
import type { Profile } from '../../src/model/profile';
import { startTestEngine, type TestEngine } from '../support/engine';

/** Real sessions of Claude Code 1.0.29 to 2.1.114, beside the file that `TRACEPANE_CORPUS` names. */
const FOLDER = join(dirname(process.env.TRACEPANE_CORPUS!), 'transcripts');
const EXPECTED: Record<string, object> = JSON.parse(
  readFileSync(join(FOLDER, 'expected.json'), 'utf8'),
);

let engine: TestEngine;
let details: SessionDetail[];

beforeAll(async () => {
  engine = await startTestEngine({
    env: { CLAUDE_CONFIG_DIR: FOLDER, TRACEPANE_TRANSCRIPTS: 'on' },
  });
  await engine.settled();
  const { sessions } = await engine.api<SessionList>('/api/sessions');
  details = await Promise.all(
    sessions.map(({ id }) => engine.api<SessionDetail>(`/api/sessions/${id}`)),
  );
});

afterAll(() => engine.stop());

test('every session has the figures that were worked out from its files', () => {
  const figures = details.map(({ session, toolCalls }) => [
    session.clientSessionId,
    {
      calls: session.callCount,
      callsWithoutEnd: session.partialCalls,
      toolCalls: session.toolCallCount,
      // The files flag a tool that the user declined as an error too.
      failedToolCalls: toolCalls.filter(({ status }) => /error|declined/.test(status)).length,
      usage: session.usage,
    },
  ]);

  expect(details).toHaveLength(12);
  expect(Object.fromEntries(figures)).toEqual(EXPECTED);
});

test('all are found, and no row is skipped', async () => {
  expect((await engine.api<Status>('/api/status')).transcripts).toMatchObject({
    found: 12,
    skipped: { brokenLines: 0, unknownRows: 0, unreadableFiles: 0 },
  });
});

test('every subagent stands under its tool call, and no title is the client’s own text', () => {
  const subagents = details.flatMap(({ agents }) => agents.filter(({ name }) => name !== 'main'));

  expect(subagents).toHaveLength(7);
  expect(subagents.filter(({ spawnedBy }) => spawnedBy === null)).toEqual([]);
  expect(details.filter(({ session }) => /^(Caveat|<)/.test(session.title))).toEqual([]);
});

test('what the files leave out is not put down to the prompt', async () => {
  // One short question, billed as 20,000 tokens.
  const { session } = details.find((it) => it.session.clientSessionId?.startsWith('94604a7b'))!;

  const { subjects } = await engine.api<Profile>(`/api/sessions/${session.id}/profile`);

  expect(session.missing).toEqual(expect.arrayContaining(['system prompt', 'tools']));
  expect(subjects[0]?.name).toBe('Text that was not recorded');
  expect(subjects[0]?.costUsd).toBeGreaterThan(0.95 * session.costUsd!);
});
