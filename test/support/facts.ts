import fc from 'fast-check';
import type { CallFacts, RequestFacts, ToolUseFacts } from '../../src/facts/facts';
import { headFacts } from '../../src/facts/request';
import { MINUTE } from '../../src/model/units';
import { requestHead } from './store/journals';

export const RECORDER_RUN = 'this run';
export const FIRST_START = Date.UTC(2026, 10, 2, 9);

/** A step that was answered in full, and asked for no tool. */
export function callFacts(
  position: number,
  fields: Partial<CallFacts> = {},
  request: Partial<RequestFacts> = {},
): CallFacts {
  const usage = { input: 7 + position, cacheRead: 1001, cacheWrite: 13, output: 29 };
  const passes = [{ kind: 'message' as const, usage, cacheWrite1h: 0 }];
  const metering = { usage, passes, contextTokens: 1021, reasoningTokens: null, webSearches: 0 };
  const url = 'https://api.anthropic.com/v1/messages';
  const startedAt = fields.startedAt ?? FIRST_START + 1000 * position;
  return {
    id: `call-${position}`,
    source: 'wire',
    journalId: 'session',
    position,
    progress: '',
    recorderRun: RECORDER_RUN,
    startedAt,
    endedAt: startedAt + 500,
    ttftMs: 100.1,
    durationMs: 500.3,
    dialect: 'anthropic',
    originId: null,
    upstream: 'api.anthropic.com',
    status: 200,
    outcome: 'ok',
    error: null,
    billing: 'metered',
    preview: '',
    incomplete: false,
    ruleMarks: [],
    hasText: true,
    isFinished: true,
    request: {
      ...headFacts(requestHead(), { dialect: 'anthropic', generation: true }),
      ...request,
    },
    charge: { asked: 'claude-sonnet-4-6', answered: null, url, metering, isReplayed: false },
    toolUses: [],
    replyId: null,
    replyKeys: [],
    context: null,
    replyBlocks: [],
    usedServers: [],
    summary: null,
    limits: [],
    ...fields,
  };
}

export function toolUseFacts(wireId: string | null, fields: Partial<ToolUseFacts> = {}) {
  const blank = { name: 'Read', block: 0, target: '', files: [], spawn: null, closing: false };
  return { wireId, inputKey: '', ...blank, ...fields };
}

/** The same call before any of its reply has come. */
export function unanswered(facts: CallFacts): CallFacts {
  const reply = { status: null, ttftMs: null, durationMs: null, toolUses: [], replyId: null };
  const charge = { ...facts.charge, answered: null, metering: null };
  const open = { outcome: 'running', error: null, isFinished: false } as const;
  return { ...facts, ...reply, ...open, charge, endedAt: facts.startedAt };
}

/** The same call partway through its reply, with its first tool begun. */
export function streaming(facts: CallFacts): CallFacts {
  const toolUses = facts.toolUses.slice(0, 1).map((use) => ({ ...use, target: '', spawn: null }));
  return { ...unanswered(facts), status: 200, charge: facts.charge, toolUses, preview: 'So far' };
}

// Few words and ids, so that calls often quote, answer and repeat one another.
const oneOf = fc.constantFrom;
const text = oneOf('Sweep', 'Count', 'Count the pots');
const toolId = oneOf('a', 'b', 'c', 'd', null);
const agentKey = oneOf(undefined, undefined, 'x', 'y');
const key = oneOf('k1', 'k2', 'k3', 'k4', null);
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 2 });

const spawn = fc.record({
  name: oneOf('Explore', 'fork'),
  description: oneOf(null, 'Look'),
  task: text,
  scripted: oneOf(false, false, true),
});

const result = fc.record({
  wireId: toolId,
  name: oneOf(null),
  place: fc.constant<[number, number]>([2, 0]),
  isError: fc.boolean(),
  tokens: fc.nat(50),
  spawnedAgent: oneOf(null, null, 'x', 'y'),
});

const randomCall = fc.record({
  gapMs: oneOf(0, 1, 700, 20 * MINUTE),
  journalId: oneOf('session', 'session', 'child'),
  outcome: oneOf('ok', 'ok', 'ok', 'error', 'aborted', 'running'),
  billing: oneOf('metered', 'subscription'),
  model: oneOf('claude-sonnet-4-6', 'claude-haiku-4-5', 'unpriced'),
  continuesBack: oneOf(null, 1, 1, 2, 3),
  replyId: key,
  toolUses: few(fc.record({ id: toolId, spawn: fc.option(spawn, { freq: 2 }) })),
  request: fc.record({
    kind: oneOf('step', 'step', 'step', 'step', 'side', 'compaction'),
    agentKey,
    parentAgentKey: agentKey,
    turnKey: oneOf(undefined, 't1', 't2'),
    workspace: oneOf(null, '/one', '/two'),
    historyHash: key,
    parentKey: key,
    typed: few(text),
    mayRewind: fc.boolean(),
    taskTexts: few(text),
    results: few(result),
  }),
});

/** The calls of a session in order of start, with or without identities. */
export const randomSessions = fc
  .tuple(fc.boolean(), fc.array(randomCall, { minLength: 1, maxLength: 25, size: 'max' }))
  .map(([isNamed, calls]) => {
    let startedAt = FIRST_START;
    return calls.map(({ journalId, outcome, billing, continuesBack, ...call }, at) => {
      startedAt += call.gapMs;
      const toolUses = call.toolUses.map(({ id, spawn }, block) =>
        toolUseFacts(id, { block, spawn }),
      );
      const names = {
        identity: journalId,
        parentIdentity: journalId === 'child' ? 'session' : null,
      };
      const facts = callFacts(
        at,
        { startedAt, journalId, outcome, billing, toolUses, replyId: call.replyId },
        {
          ...call.request,
          ...(isNamed ? names : { agentKey: undefined }),
          continues: continuesBack === null ? null : `call-${at - continuesBack}`,
        },
      );
      return { ...facts, charge: { ...facts.charge, answered: call.model } };
    });
  });
