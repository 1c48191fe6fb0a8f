import type { Blame } from '../../../src/model/code';
import { KnownHistory, type Score } from '../../support/code/known-history';
import { startTestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import type { Figure } from '../harness/report';

const HISTORIES = 10;
const SESSIONS = 12;

/** How right blame is, on histories in which the author of every line is known. */
export async function attribution(): Promise<Figure[]> {
  const dataDir = temporaryDirectory();
  const histories = Array.from(
    { length: HISTORIES },
    (_, at) => new KnownHistory(`history ${at}`, dataDir),
  );
  for (const history of histories) await history.play(SESSIONS);

  const engine = await startTestEngine({ dataDir });
  await engine.settled();
  const blame = (path: string, text: string) =>
    engine.api<Blame>('/api/code/blame', { method: 'POST', body: JSON.stringify({ path, text }) });
  const scores: Score[] = [];
  for (const history of histories) scores.push(await history.score(blame));
  await engine.stop();

  const sum = (count: keyof Score) => scores.reduce((total, score) => total + score[count], 0);
  return [
    { measure: "The agents' surviving lines", value: sum('surviving') },
    {
      measure: 'Attributed lines that name the right prompt, %',
      value: (100 * sum('right')) / sum('attributed'),
      target: { atLeast: 99 },
    },
    {
      measure: 'Surviving lines that are found, %',
      value: (100 * sum('found')) / sum('surviving'),
      target: { atLeast: 95 },
    },
  ];
}
