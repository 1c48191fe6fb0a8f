import type { Logger } from '../model/logger';
import { messageOf } from '../util/errors';
import { play, type DemoRecorder } from './player';
import { demoWeek } from './week';

export type { Exchange } from './exchange';
export { play, type DemoRecorder } from './player';
export { demoWeek, longSession } from './week';

/** Records a made-up week in the background, and then its last session as it happens. */
export function playDemo(recorder: DemoRecorder, logger: Logger): { stop: () => void } {
  const stopping = new AbortController();
  play(recorder, demoWeek(Date.now()), stopping.signal).catch((error: unknown) => {
    if (!stopping.signal.aborted) logger.error(`The demo stopped: ${messageOf(error)}`);
  });
  return { stop: () => stopping.abort() };
}
