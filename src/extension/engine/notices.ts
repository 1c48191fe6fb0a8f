import { execute } from '../common/commands';
import { notify } from '../common/notify';
import { openSettings } from '../common/settings';
import type { Feature } from '../services';
import { currentProblems } from './problems';

/** A problem whose count has grown is the same problem. */
function kindOf(problem: string): string {
  return problem.replace(/\d[\d,.]* ?\w*/g, '#');
}

/** Tells the user, once for each cause, what is not being captured or recorded. */
export const engineNotices: Feature = (services) => {
  const { link, origin, capture, log } = services;
  const told = new Set<string>();
  let toldFailure: string | null = null;

  function tellProblems(): void {
    const news = currentProblems(services).filter((problem) => !told.has(kindOf(problem)));
    if (news.length === 0) return;
    for (const problem of news) told.add(kindOf(problem));
    const message = news.join(' ');
    log.warn(message);
    notify('warning', `Tracepane: ${message}`, {
      'Show Engine Log': () => execute('tracepane.showEngineLog'),
    });
  }

  function tellFailure(): void {
    const { state } = capture;
    if (state.kind === 'on') toldFailure = null;
    if (state.kind !== 'failed' || state.cause === toldFailure) return;
    toldFailure = state.cause;
    notify(
      'error',
      `Tracepane is not capturing, so new terminals work without it. ${state.cause}`,
      {
        'Check Capture': () => execute('tracepane.checkCapture'),
        'Open Settings': () => openSettings('tracepane'),
      },
    );
  }

  return [
    link.onEvent((event) => event.type === 'status' && tellProblems()),
    origin.onDidChange(tellProblems),
    capture.onDidChange(tellFailure),
  ];
};
