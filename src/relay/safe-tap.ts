import type { Logger } from '../model/logger';
import type { Tap, TapSource } from '../model/recording';
import type { RequestHead } from '../model/wire';
import { messageOf } from '../util/errors';

const ignore = () => undefined;

export const NO_TAP: Tap = {
  requestData: ignore,
  requestEnd: ignore,
  responseStart: ignore,
  responseData: ignore,
  end: ignore,
};

/** Opens a tap whose faults cost the record and never the call. */
export function openSafeTap(taps: TapSource, head: RequestHead, logger: Logger): Tap {
  let tap = NO_TAP;
  let failed = false;

  function attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!failed) logger.error(`A call was forwarded but not recorded: ${messageOf(error)}`);
      failed = true;
    }
  }

  function unlessFailed(step: () => void): void {
    if (!failed) attempt(step);
  }

  attempt(() => (tap = taps.open(head)));
  return {
    requestData: (bytes) => unlessFailed(() => tap.requestData(bytes)),
    requestEnd: (forwardedBody) => unlessFailed(() => tap.requestEnd(forwardedBody)),
    responseStart: (...head) => unlessFailed(() => tap.responseStart(...head)),
    responseData: (bytes) => unlessFailed(() => tap.responseData(bytes)),
    end(ending, cause) {
      // A record with bytes missing must neither stay open nor pass for a whole one.
      if (failed) attempt(() => tap.end('reset', 'Recording failed; the call itself went on.'));
      else attempt(() => tap.end(ending, cause));
    },
  };
}
