import { expect, test } from 'vitest';
import { forecastOf, wholePercents } from '../../src/model/quota';
import { HOUR, MINUTE } from '../../src/model/units';
import { limitsOf, type QuotaReading } from '../../src/profile/quota/limits';

const OPENED = Date.UTC(2026, 0, 5, 10);
const at = (minutes: number) => OPENED + minutes * MINUTE;

/** A five-hour window, with what was used at each minute since it opened. */
function windowWith(points: [minutes: number, used: number, sessionId?: string][]) {
  const readings = points.map(([minutes, used, sessionId = 'a']): QuotaReading => {
    const window = { windowMs: 5 * HOUR, resetsAt: OPENED + 5 * HOUR, allowance: null };
    const names = { account: 'Claude', name: '5-hour', billing: 'subscription' } as const;
    return { ...window, ...names, at: at(minutes), used, sessionId };
  });
  return limitsOf(readings, (id) => id)[0]!;
}

test("the last hour's pace says when a window runs out, until the calls stop", () => {
  const limit = windowWith([
    [5, 0.01],
    [120, 0.1],
    [150, 0.4],
  ]);
  expect(forecastOf(limit, at(151))).toMatchObject({
    runsOut: true,
    at: expect.closeTo(at(210), -1),
  });
  expect(forecastOf(limit, at(170))).toBeNull();
});

test('a slow pace ends at the reset', () => {
  const forecast = forecastOf(
    windowWith([
      [30, 0.05],
      [60, 0.1],
    ]),
    at(60),
  );
  expect(forecast).toEqual({ runsOut: false, at: at(300), used: expect.closeTo(0.5) });
});

test('a burst is no pace: the window so far is, and a new window has none', () => {
  expect(
    windowWith([
      [119, 0.18],
      [120, 0.2],
    ]).pace,
  ).toBeCloseTo(0.1);
  expect(
    windowWith([
      [1, 0.01],
      [2, 0.04],
    ]).pace,
  ).toBeNull();
});

test.each([
  [
    'after use elsewhere',
    windowWith([
      [10, 0.3],
      [11, 0.32],
      [90, 0.6, 'b'],
      [91, 0.61, 'b'],
    ]),
    0.58,
  ],
  [
    'when use is taken back',
    windowWith([
      [10, 0.1],
      [11, 0.5],
      [12, 0.2, 'b'],
    ]),
    0.1,
  ],
])('shares add up %s', (_, { shares, unrecorded, used }, expected) => {
  expect(unrecorded).toBe(expected);
  expect(shares.reduce((sum, { share }) => sum + share, unrecorded)).toBeCloseTo(used);
});

test('rounded shares add up too', () => {
  expect(wholePercents([0.125, 0.126, 0.125, 0.004])).toEqual([13, 13, 12, 0]);
  expect(wholePercents([0.29, 0.57])).toEqual([29, 57]);
});
