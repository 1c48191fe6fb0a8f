import { expect, test } from 'vitest';
import type { CallFacts } from '../../src/facts/facts';
import type { Activity } from '../../src/model/presence';
import { HOUR } from '../../src/model/units';
import { TraceFold } from '../../src/trace/fold';
import { NO_CLIENT_NOTES, type ClientNotes } from '../../src/trace/state';
import { callFacts, FIRST_START, RECORDER_RUN, toolUseFacts } from '../support/facts';
import { pricerWith } from '../support/store/history';

const SOON = FIRST_START + 10_000;

function derive(calls: CallFacts[], client: Partial<ClientNotes>, now = SOON) {
  const trace = new TraceFold('session', { pricer: pricerWith(), run: RECORDER_RUN });
  trace.add(calls);
  const notes = { title: null, pinned: false, gaps: [], now, hasExited: () => false };
  const { session } = trace.takeChanges({ ...notes, client: { ...NO_CLIENT_NOTES, ...client } })!;
  const tools = trace.calls.flatMap(({ toolCalls }) => toolCalls.map(({ status }) => status));
  return { ...session, tools };
}

function saying(activity: Activity, finishedTools: string[] = []) {
  return { presence: { activity, since: SOON, title: null, finishedTools, compactsAt: null } };
}

function asking(position: number, toolId: string, request: Partial<CallFacts['request']> = {}) {
  const toolUses = [toolUseFacts(toolId)];
  return callFacts(position, { toolUses }, { identity: 'session', ...request });
}

test('an agent that waits for approval does not end by falling silent', () => {
  expect(derive([asking(0, 'a')], saying('approval'), SOON + HOUR)).toMatchObject({
    status: 'running',
    attention: { toolCallId: 'a' },
  });
  expect(derive([asking(0, 'a')], {}, SOON + HOUR).status).toBe('ok');
});

test('no tool is named while two agents could be the one that asks', () => {
  const calls = [asking(0, 'a'), asking(1, 'b', { agentKey: 'helper' })];
  expect(derive(calls, saying('approval')).attention?.toolCallId).toBeNull();
  expect(derive(calls, saying('approval', ['a'])).attention?.toolCallId).toBe('b');
});

test('a call after its end resumes a session', () => {
  const ended = { endedAt: FIRST_START + 700 };
  expect(derive([asking(0, 'a')], ended).status).toBe('ok');
  expect(derive([asking(0, 'a'), asking(1, 'b')], ended).status).toBe('running');
});

test.each([
  ['Gemini CLI', 'unanswered'],
  ['OpenAI/JS', 'running'],
])('when %s begins another conversation, its open tool is %s', (client, status) => {
  const sender = { client, identity: null };
  const calls = [asking(0, 'a', sender), callFacts(1, {}, { ...sender, historyHash: 'another' })];
  expect(derive(calls, {}).tools).toEqual([status]);
});
