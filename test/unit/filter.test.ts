import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { completeFilter, FilterError, parseFilter, writeTerm } from '../../src/filter';
import { localCalendar } from '../../src/model/calendar';

const NOW = new Date(2026, 5, 15, 12).getTime();

describe('parsing a filter', () => {
  it.each([
    ['Model:Opus', { key: 'model', text: 'opus', negated: false }],
    ['-status:200', { key: 'http-status', from: 200, to: 200, negated: true }],
    ['status:5xx', { key: 'http-status', from: 500, to: 599 }],
    ['status:aborted', { key: 'state', word: 'aborted' }],
    ['cost:>0.10', { key: 'cost', comparison: '>', usd: 0.1 }],
    ['cost:<=$2', { key: 'cost', comparison: '<=', usd: 2 }],
    ['since:2d', { key: 'since', time: NOW - 48 * 3_600_000 }],
    ['since:today', { time: new Date(2026, 5, 15).getTime() }],
    ['until:2026-06-01', { time: new Date(2026, 5, 2).getTime() - 1 }],
    ['since:last-week', { time: new Date(2026, 5, 8).getTime() }],
    ['until:Last-Week', { time: new Date(2026, 5, 15).getTime() - 1 }],
    ['until:last-month', { time: new Date(2026, 5, 1).getTime() - 1 }],
    ['since:2026-06-01T10:00', { time: new Date(2026, 5, 1, 10).getTime() }],
    ['until:9999-12-31', { time: new Date(10_000, 0, 1).getTime() - 1 }],
    ['-is:pinned', { key: 'pinned', negated: true }],
    ['since:2026-06-01T10:00:00Z', { time: Date.UTC(2026, 5, 1, 10) }],
    ['client:"Claude Code"', { key: 'client', text: 'claude code' }],
    ['“flaky test”', { key: 'text', text: 'flaky test' }],
    ['"model:opus"', { key: 'text', text: 'model:opus' }],
    ['https://example.test/a', { key: 'text', text: 'https://example.test/a' }],
    ['src/auth.ts:12', { key: 'text', text: 'src/auth.ts:12' }],
    ['--force', { key: 'text', text: '--force', negated: false }],
    ['Error:', { key: 'text', text: 'error:' }],
    ['北京', { key: 'text', text: '北京' }],
  ])('reads %s', (query, term) => {
    expect(parseFilter(query, localCalendar(NOW))).toMatchObject([term]);
  });

  it.each([
    ['ok modle:opus', '"modle:" is not a filter', 3],
    ['cost:lots', 'cost: takes dollars, such as >0.10, not "lots".', 0],
    ['since:2026-02-30', 'since: takes an age', 0],
    ['is:', 'is: takes error, running or pinned.', 0],
    ['constructor:x', '"constructor:" is not a filter', 0],
  ])('names what is wrong with %s', (query, message, start) => {
    const error = expect.objectContaining({ message: expect.stringContaining(message), start });
    expect(() => parseFilter(query)).toThrow(error);
  });

  it('throws nothing but a FilterError, whatever is typed', () => {
    const piece = fc.oneof(fc.string(), fc.constantFrom('since:', 'cost:', '"', '-', ' ', 'is:'));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        try {
          parseFilter(pieces.join(''));
        } catch (error) {
          expect(error).toBeInstanceOf(FilterError);
        }
      }),
    );
  });

  it('reads back the terms it writes', () => {
    const [term] = parseFilter(writeTerm('workspace', 'C:\\My Work\\api'));
    expect(term).toMatchObject({ key: 'workspace', text: 'c:\\my work\\api' });
  });
});

describe('completing a filter', () => {
  it('offers keys, keeping the minus and the rest of the query', () => {
    expect(completeFilter('-mo is:error', 3, {})).toMatchObject([
      { label: 'model:', query: '-model: is:error', caret: 7 },
    ]);
  });

  it('offers observed values, quoted where they hold a space', () => {
    const completions = completeFilter('client:cl', 9, { client: ['Claude Code', 'Codex'] });
    expect(completions.map(({ query }) => query)).toEqual(['client:"Claude Code"']);
  });
});
