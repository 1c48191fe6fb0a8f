import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { HOUR, MINUTE } from '../../src/model/units';
import { SteadyClock } from '../../src/recorder/call-tap';

const NOON = Date.parse('2026-12-01T12:00:00Z');

beforeEach(() => void vi.useFakeTimers({ now: NOON, toFake: ['Date', 'performance'] }));
afterEach(() => void vi.useRealTimers());

it('follows a clock that jumps ahead, as after sleep', () => {
  const clock = new SteadyClock();
  clock.now();
  vi.setSystemTime(NOON + HOUR);
  expect(clock.now()).toBe(NOON + HOUR);
});

it('carries on past a clock that is set back, until calls have stopped for half an hour', () => {
  const clock = new SteadyClock();
  clock.now();
  vi.setSystemTime(NOON - 2 * HOUR);
  vi.advanceTimersByTime(MINUTE);
  expect(clock.now()).toBe(NOON + MINUTE);

  vi.advanceTimersByTime(30 * MINUTE);
  expect(clock.now()).toBe(NOON - 2 * HOUR + 31 * MINUTE);
});
