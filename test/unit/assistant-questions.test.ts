import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { EXAMPLES } from '../../src/assistant/answer';
import { nearestQuestions, readQuestion, wordingOf } from '../../src/assistant/question';
import { FORMS } from '../../src/assistant/question/forms';
import { readPeriod } from '../../src/assistant/question/periods';
import { normalise } from '../../src/assistant/question/words';

// A zone whose clocks went forward on Sunday 8 March 2026.
vi.stubEnv('TZ', 'America/New_York');
afterAll(() => void vi.unstubAllEnvs());

/** A Tuesday. */
const NOW = new Date('2026-03-10T15:20');
const recorded = {
  model: ['claude-opus-4-5', 'claude-opus-4-6', 'claude-sonnet-4-5', 'gpt-5', 'gpt-5-codex'],
  tool: ['Bash', 'Read', 'Write', 'Task', 'Agent', 'mcp__github__search'],
  client: ['Claude Code', 'Codex'],
  workspace: ['/src/api-server', '/src/api', '/src/tools'],
};
const context = { recorded, now: NOW };

function readingOf(typed: string, before = ''): string | null {
  const question = readQuestion(typed, { ...context, previous: readQuestion(before, context) });
  return question && wordingOf(question);
}

describe('a question', () => {
  it.each([
    // The examples of the manual, past and present.
    ['which models cost the most last week?', 'Which models cost the most last week?'],
    ['What did I spend today?', 'What did I spend today?'],
    ['Daily cost this month', 'What did I spend per day this month?'],
    ['What would this have cost on sonnet?', 'What would it have cost on sonnet in this session?'],
    ['what if I had used opus 4.6 last week', 'What would it have cost on opus 4.6 last week?'],
    ['what would it cost with a 1 hour cache', 'What if the cache lasted an hour?'],
    ['Tokens used by opus', 'How many tokens did I use on opus?'],
    ['Top 3 sessions', 'Which sessions cost the most?'],
    ['Cost by model', 'Which models cost the most?'],
    ['Cost by subagent', 'Which subagents cost the most?'],
    ['Cost by project', 'Which projects cost the most?'],
    ['Cost by client', 'Which clients cost the most?'],
    ['Dearest steps', 'Which steps cost the most?'],
    ['Which sessions were the dearest this month?', 'Which sessions cost the most this month?'],
    ['Which fail?', 'Did anything fail?'],
    ['Slowest tools', 'Which tools are slowest?'],
    ['Time to first token', 'How slow are the calls?'],
    ['Longest sessions', 'Which sessions were the longest?'],
    ['Why did this cost so much?', 'Where did the money go in this session?'],
    ['Where did my tokens go?', 'Where did the money go?'],
    ['Why did my quota vanish?', 'Where did the money go?'],
    ['What did this month cost?', 'What did I spend this month?'],
    ['spend today vs yesterday', 'What did I spend today vs yesterday?'],
    ['total cost overall', 'What did I spend overall?'],
    ['what did this call cost', 'What did I spend for this call?'],
    ['why did my last session cost so much', 'Where did the money go in my last session?'],
    // Each of these once got the answer to another question.
    ['Which session wasted the most?', 'Which sessions wasted the most?'],
    ['What was my fastest session?', 'Which sessions were the shortest?'],
    ['How much of my weekly quota have I used?', 'How much of my weekly quota have I used?'],
    ['Is it waiting for me?', 'Is it waiting for me?'],
    // As people type them.
    ["what's my bill so far this month", 'What did I spend this month?'],
    ['Yesterday’s spend, please', 'What did I spend yesterday?'],
    ['WHAT DID THIS SESSION COST???', 'What did I spend in this session?'],
    ['how much did the Opus 4.6 model cost on monday', 'What did I spend on opus 4.6 on monday?'],
    ['claude code vs codex spend', 'What did I spend with claude code vs codex?'],
    ['spend in the api-server project', 'What did I spend in api-server?'],
    ['how many api calls today', 'How many calls did I make today?'],
    ['how often does bash fail', 'How many failures were there for bash?'],
    ['github tool failures', 'How many failures were there for github?'],
    ['how long does Bash take', 'How long do calls take for bash?'],
    ['how long did the agent take', 'How long did it take?'],
    ['top 3 days', 'Which day cost the most?'],
  ])('%j is read as %j', (typed, reading) => {
    expect(readingOf(typed)).toBe(reading);
  });

  it.each([
    '',
    'What would this have cost?',
    'What is the price of opus?',
    'what is the cost of opus',
    'what does opus cost?',
    'how much does a pizza cost',
    'what did I spend on refactoring today',
    'what did I spend on haiku',
    'what did the agent change in auth.ts?',
    'which is the cheapest model',
    'which session cost the least',
    'spend this week without opus',
    'which tools never fail',
    "which tools didn't fail",
    'why did the tools fail?',
    'why is opus so expensive',
    'how much will I spend next month',
    'what did I spend since the release',
    'spend on 30 February',
    'spend on 3/4',
    'spend on monday in may',
    'spend from March',
    'sessions that cost > $5',
    'what did session 3 cost',
    'how much did Bash cost',
    'how many tokens did I write',
    'what was my quota yesterday',
    'what did this call cost yesterday',
    'what did I spend 昨日',
    `spend ${'today '.repeat(12)}`,
    `spend ${'please '.repeat(30)} without opus`,
  ])('%j is not answered, and all that is offered in its place is', (typed) => {
    expect(readingOf(typed)).toBeNull();
    const nearest = nearestQuestions(typed, context);
    expect(nearest).not.toEqual([]);
    for (const offered of nearest) expect(readingOf(offered), offered).not.toBeNull();
  });

  it('that is offered reads back as its own form, however it is narrowed', () => {
    for (const example of EXAMPLES) expect(readingOf(example), example).not.toBeNull();
    const offered = new Set<string>();
    for (const { question, needs } of FORMS) {
      if (!needs || needs === 'session') expect(readingOf(question)).toBe(question);
      for (const more of ['last week opus bash', 'codex in api this run', 'this call']) {
        for (const each of nearestQuestions(`${question} ${more}`, context)) offered.add(each);
      }
    }
    for (const each of offered) expect(readingOf(each)).toBe(each);
  });

  it('that the manual gives is read, and so is each of its periods', () => {
    const manual = readFileSync('docs/assistant.md', 'utf8');
    const cellsOf = (heading: string) => {
      const [, , ...rows] = manual
        .slice(manual.indexOf(`| ${heading}`))
        .split('\n\n')[0]!
        .split('\n');
      return rows.map((row) =>
        row
          .split('|')[2]!
          .replace(/\(.*\)/, '')
          .trim(),
      );
    };
    const questions = cellsOf('Ask about').flatMap((cell) => cell.split(/(?<=\?) /));
    const periods = cellsOf('Period').flatMap((cell) => cell.split(','));
    expect(Math.min(questions.length, periods.length)).toBeGreaterThan(15);
    for (const typed of [...questions, ...periods.map((period) => `spend ${period}`)]) {
      expect(readingOf(typed), typed).not.toBeNull();
    }
  });

  it('is never answered with a word left over', () => {
    for (const { question } of FORMS) {
      const words = question.split(' ');
      for (const stray of ['not', 'would']) {
        for (let at = 0; at <= words.length; at++) {
          const typed = words.toSpliced(at, 0, stray).join(' ');
          expect(readingOf(typed), typed).toBeNull();
        }
      }
    }
  });

  it.each([
    ['which sess', 'Which sessions cost the most?'],
    ['quo', 'How much of my quota have I used?'],
    ['most expensve model yesterday', 'Which models cost the most yesterday?'],
    ['why does every tool fail?', 'Which tools fail?'],
  ])('%j is offered %j first', (typed, first) => {
    expect(nearestQuestions(typed, context)[0]).toBe(first);
  });

  it('gives the count and the names that it holds', () => {
    expect(readQuestion('top three sessions by tokens on opus', context)).toMatchObject({
      count: 3,
      model: { names: ['claude-opus-4-5', 'claude-opus-4-6'] },
    });
    expect(readQuestion('gpt-5 spend', context)?.model?.names).toEqual(['gpt-5']);
  });

  it.each([
    ['and yesterday?', 'What is the error rate on opus yesterday?'],
    ['what about sonnet', 'What is the error rate on sonnet today?'],
    ['and overall', 'What is the error rate on opus overall?'],
    ['and Bash?', null],
    ['what is this?', null],
    ['what did I do yesterday', null],
  ])('%j follows up as %j', (typed, reading) => {
    expect(readingOf(typed, 'opus error rate today')).toBe(reading);
  });

  it('may be any text', () => {
    const words = fc.constantFrom(
      ...'spend since to and - last 0 31 2026 9999 may dec am days ago api vs'.split(' '),
    );
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.array(words).map((all) => all.join(' ')),
    );
    fc.assert(
      fc.property(text, (typed) => {
        const periods = readQuestion(`spend ${typed}`, context)?.periods ?? [];
        return (
          periods.every(({ start, end }) => start < end) &&
          nearestQuestions(typed, context).length > 0
        );
      }),
      { numRuns: 300 },
    );
  });
});

describe('a period', () => {
  const at = (local: string) =>
    new Date(
      `${/^20/.test(local) ? '' : '2026-'}${local}${local.includes('T') ? '' : 'T00:00'}`,
    ).getTime();

  it.each([
    ['today', '03-10', '03-11'],
    ['yesterday', '03-09', '03-10'],
    ['the day before yesterday', '03-08', '03-09'],
    ['this morning', '03-10', '03-10T12:00'],
    ['yesterday afternoon', '03-09T12:00', '03-09T18:00'],
    ['last night', '03-09T18:00', '03-10T06:00'],
    ['this week', '03-09', '03-16'],
    ['last week', '03-02', '03-09'],
    ['over the weekend', '03-07', '03-09'],
    ['month to date', '03-01', '04-01'],
    ['last month', '02-01', '03-01'],
    ['last quarter', '2025-10-01', '01-01'],
    ['in the last hour', '03-10T14:20', null],
    ['24h', '03-09T15:20', null],
    ['the past week', '03-04', null],
    ['last 7 days', '03-04', null],
    ['past two weeks', '02-25', null],
    ['last 3 months', '2025-12-11', null],
    ['3 days ago', '03-07', '03-08'],
    ['on Friday', '03-06', '03-07'],
    ['last Tuesday', '03-03', '03-04'],
    ['since Monday', '03-09', null],
    ['since 9am', '03-10T09:00', null],
    ['since 5pm yesterday', '03-09T17:00', null],
    ['in May', '2025-05-01', '2025-06-01'],
    ['Feb 2026', '02-01', '03-01'],
    ['on the 3rd of March', '03-03', '03-04'],
    ['December 24, 2024', '2024-12-24', '2024-12-25'],
    ['March 1–5', '03-01', '03-06'],
    ['from Monday to Friday', '03-02', '03-07'],
    ['between Feb 27 and March 2', '02-27', '03-03'],
    ['between 9am and 11:30am', '03-10T09:00', '03-10T11:30'],
    ['2026-03-01 to 2026-03-05', '03-01', '03-06'],
    ['Q3', '2025-07-01', '2025-10-01'],
    ['the last week', '03-04', null],
    ['before March', null, '03-01'],
    ['after Friday', '03-07', null],
  ])('%j runs from %s to %s', (text, start, end) => {
    expect(readPeriod(normalise(text), NOW)).toMatchObject({
      start: start ? at(start) : -Infinity,
      end: end ? at(end) : Infinity,
    });
  });
});
