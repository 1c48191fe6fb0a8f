import type { SessionDetail } from '../../model/api';
import type { Comparison } from '../../model/comparison';
import { Bodies, findCall, type History } from '../queries/history';
import { sessionDetail } from '../queries/session';
import { align } from './align';
import { setupDifference, type Opening } from './setup';
import { stepsOf } from './steps';

/** Of each session. Aligning takes time in the square of this. */
const MAX_STEPS = 5000;

export async function compareSessions(
  history: History,
  firstId: string,
  secondId: string,
): Promise<Omit<Comparison, 'edits' | 'causes'>> {
  const [first, second] = [sessionDetail(history, firstId), sessionDetail(history, secondId)];
  const [firstSteps, secondSteps] = [stepsOf(first), stepsOf(second)];
  const omittedSteps = firstSteps.splice(MAX_STEPS).length + secondSteps.splice(MAX_STEPS).length;
  const steps = align(
    firstSteps,
    secondSteps,
    ({ name, target }) => `${name}\0${target}`,
    ({ name }) => name,
  );
  const [before, after] = [await openingOf(history, first), await openingOf(history, second)];
  const setup = before && after && setupDifference(before, after);
  return { first: first.session, second: second.session, steps, omittedSteps, setup };
}

async function openingOf(
  history: History,
  { session, turns }: SessionDetail,
): Promise<Opening | null> {
  // A turn has the id of its first step.
  const prompt = await new Bodies(history).prompt(findCall(history, turns[0]?.id ?? null));
  return prompt && { prompt, session };
}
