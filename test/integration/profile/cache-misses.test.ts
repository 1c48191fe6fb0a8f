import { expect, test } from 'vitest';
import { MINUTE } from '../../../src/model/units';
import { dialogue, handMadeCalls } from '../../support/hand-made-calls';
import { causesOf, onlyProfile, Program, prose, SONNET, tool } from '../../support/profile';
import { Tracing } from '../../support/tracing';

const tracing = new Tracing();

async function warmedUp() {
  const program = new Program(tracing);
  await program.say(prose('first', 3000));
  const { cacheRead, cacheWrite } = await program.say(prose('second', 3000));
  return { program, cached: cacheRead + cacheWrite };
}

const CHANGES: [cause: string, difference: string, change: (program: Program) => unknown][] = [
  [
    'tools-changed',
    '+ mcp__git__log',
    ({ fields }) => (fields.tools as object[]).push(tool('mcp__git__log')),
  ],
  ['tools-changed', 'the order', ({ fields }) => (fields.tools as object[]).reverse()],
  ['system-changed', 'system block 1', ({ fields }) => (fields.system += ' It is 10:42.')],
  ['settings-changed', 'tool_choice', ({ fields }) => (fields.tool_choice = { type: 'any' })],
  ['model-changed', 'claude-sonnet-4-5', ({ fields }) => (fields.model = 'claude-sonnet-4-5')],
  [
    'history-changed',
    'User text › first',
    ({ messages }) => (messages[0]!.content = `${prose('first', 3000)} Edited.`),
  ],
  [
    'history-changed',
    'User text › second',
    ({ messages }) => (messages[2]!.content = `${prose('second', 3000)} Edited.`),
  ],
];

test.each(CHANGES)(
  '%s is named by "%s", at its cost above a hit',
  async (cause, difference, change) => {
    const { program, cached } = await warmedUp();
    change(program);
    const { cacheRead } = await program.say('And then?');

    const profile = await onlyProfile(tracing);
    const { calls } = await tracing.onlySession();
    expect(causesOf(profile)).toEqual([`cache-miss ${cause}`]);
    expect(profile.findings[0]).toMatchObject({
      callIds: [calls[2]!.id],
      diff: { beforeCallId: calls[1]!.id, firstDifference: expect.stringContaining(difference) },
    });
    expect(profile.lost.costUsd).toBeCloseTo(
      (cached - cacheRead) * (SONNET.write - SONNET.read),
      3,
    );
  },
);

test('a miss quotes the words that changed, wherever they stand, and no secret', async () => {
  const program = new Program(tracing);
  const { system } = program.fields;
  const key = 'sk-ant-api03-made-up-for-tests-0123456789abcdefghijklmnopqrstuvwxyz0123456789';
  for (const ending of ['10:41 today.', '10:42 today.', `10:42 today. Use ${key}`]) {
    program.fields.system = `${String(system)} The time is ${ending}`;
    await program.say(prose('more', 2000));
  }

  const { findings } = await onlyProfile(tracing);
  const misses = findings.filter(({ kind }) => kind === 'cache-miss');
  expect(misses.map(({ evidence }) => evidence.at(-1)).sort()).toEqual([
    expect.stringMatching(/^After “is 10:42 today.”, “Use sk-ant-[^”]*” was added.$/),
    'After “rule The time is”, “10:41” became “10:42”.',
  ]);
  expect(JSON.stringify(misses)).not.toContain('made-up-for');
});

test.each([
  [18, []],
  [19, ['cache-miss look-back']],
])('a reply and %i more blocks in one step give %j', async (blocks, expected) => {
  const { program } = await warmedUp();
  const content = Array.from({ length: blocks - 1 }, () => ({ type: 'text', text: 'A note.' }));
  program.messages.push({ role: 'user', content });
  await program.say('And then?');

  expect(causesOf(await onlyProfile(tracing))).toEqual(expected);
});

test('a miss that nothing explains is unknown, and its cost is exact', async () => {
  const { program, cached } = await warmedUp();
  tracing.model.advanceClock(6 * MINUTE);
  await program.say('And then?');

  const profile = await onlyProfile(tracing);
  expect(causesOf(profile)).toEqual(['cache-miss unknown']);
  expect(profile.lost.costUsd).toBeCloseTo(cached * (SONNET.write - SONNET.read), 9);
});

const NO_MISSES: [string, (program: Program) => unknown][] = [
  ['a step that only adds', () => {}],
  ['a setting that the cache ignores', ({ fields }) => (fields.max_tokens = 200)],
  ['going back to an earlier turn', ({ messages }) => messages.splice(2)],
  ['a new conversation', ({ messages }) => messages.splice(0)],
  [
    'a summary in place of the history',
    ({ messages }) => messages.splice(0, 3, ...dialogue('In short.')),
  ],
  [
    'a marker moved back',
    ({ fields }) => {
      fields.system = [{ type: 'text', text: fields.system, cache_control: fields.cache_control }];
      delete fields.cache_control;
    },
  ],
];

test.each(NO_MISSES)('%s is not a miss', async (_name, change) => {
  const { program } = await warmedUp();
  change(program);
  await program.say(prose('third', 3000));

  expect(causesOf(await onlyProfile(tracing))).toEqual([]);
});

test.each([
  ['tools-changed', { tools: [{ type: 'function', name: 'dig' }] }],
  ['system-changed', { instructions: 'Be brief.' }],
  ['settings-changed', { reasoning: { effort: 'high' } }],
  ['model-changed', { model: 'gpt-4o' }],
])('at OpenAI, %s is named', async (cause, change) => {
  const { responses } = handMadeCalls(tracing);
  const headers = { 'x-tracepane-session': cause };
  const input = dialogue(prose(cause, 5000), 'Reply 1.', 'More.', 'Reply 2.', 'And more.');
  for (const length of [1, 3]) await responses({ input: input.slice(0, length) }, headers);
  await responses({ input, ...change }, headers);

  const profile = await onlyProfile(tracing);
  expect(causesOf(profile)).toEqual([`cache-miss ${cause}`]);
  expect(profile.lost.costUsd).toBeGreaterThan(0.005);
});

test('a cache that was idle for longer than it lives has expired', async () => {
  const { program, cached } = await warmedUp();
  await tracing.restartEngine(6 * MINUTE);
  tracing.model.advanceClock(6 * MINUTE);
  await program.say('Back again.');

  const profile = await onlyProfile(tracing);
  expect(causesOf(profile)).toEqual(['cache-miss expired']);
  expect(profile.lost.costUsd).toBeCloseTo(cached * (SONNET.write - SONNET.read), 9);
});

test('a miss after a rewind names the rewind, and an edit is no rewind', async () => {
  const program = new Program(tracing);
  program.headers = { 'user-agent': 'claude-cli/2.1.358' };
  for (const word of ['first', 'second', 'third']) await program.say(prose(word, 3000));
  program.messages = program.messages.slice(0, 2);
  await program.say('Another way.', { text: 'Yes.', usage: { cacheRead: 0, cacheWrite: 6500 } });
  await program.say(prose('fourth', 3000));
  program.messages[2]!.content = 'Another way, edited.';
  await program.say('And then?');

  const { turns } = await tracing.onlySession();
  expect(turns.map(({ rewound }) => rewound)).toEqual([false, true, true, false, false, false]);
  expect(causesOf(await onlyProfile(tracing)).sort()).toEqual([
    'cache-miss history-changed',
    'cache-miss rewound',
  ]);
});
