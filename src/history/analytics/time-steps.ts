import { DateTime } from 'luxon';
import type { TimeStep } from '../../model/analytics';
import { formatCount } from '../../model/format';
import type { EpochMs } from '../../model/units';

const MAX_STEPS = 1000;

export class TooManyStepsError extends Error {
  constructor(step: TimeStep) {
    super(
      `The period has more than ${formatCount(MAX_STEPS)} ${step}s. Shorten it, or use a longer step.`,
    );
  }
}

export type Span = [since: EpochMs, until: EpochMs];

/** A period cut where the clocks of a time zone begin a new step. A week begins on Monday. */
export function timeSteps([since, until]: Span, step: TimeStep, zone: string): Span[] {
  const spans: Span[] = [];
  for (let start = since; start < until;) {
    if (spans.length === MAX_STEPS) throw new TooManyStepsError(step);
    const end = Math.min(nextStep(start, step, zone), until);
    spans.push([start, end]);
    start = end;
  }
  return spans;
}

function nextStep(time: EpochMs, step: TimeStep, zone: string): EpochMs {
  const later = DateTime.fromMillis(time, { zone }).plus({ [step]: 1 });
  const start = later.startOf(step).toMillis();
  // Where clocks go back by half an hour, an hour later is still the same hour.
  return start > time ? start : nextStep(later.toMillis(), step, zone);
}
