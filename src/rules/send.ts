import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { headerList } from '../relay/headers';
import { describeBreak, howItBroke } from '../relay/network/failure';
import type { Outgoing, Route } from '../relay/network/network';
import { BrokenOff, Unreachable, type Answer } from './answer';

type Controller = Dispatcher.DispatchController;

/** One exchange with an upstream. It rejects with `Unreachable` or `BrokenOff`, or on an abort. */
export function send(route: Route, request: Outgoing, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let upstream: Controller | null = null;
    let hasAnswered = false;
    let failure: Error | null = null;
    const arrived = new Readable({ read: () => upstream?.resume() });

    function cancel(): void {
      const reason = new Error('The client left.');
      reject(reason);
      upstream?.abort(reason);
    }

    /** A failure waits its turn, so that the client gets all that came before it. */
    async function* body(): AsyncGenerator<Buffer> {
      let isOver = false;
      try {
        yield* arrived;
        isOver = true;
        if (failure) throw failure;
      } finally {
        signal.removeEventListener('abort', cancel);
        if (!isOver) cancel();
      }
    }

    function fail(error: unknown): void {
      const how = upstream && howItBroke(error);
      failure =
        how || hasAnswered
          ? new BrokenOff(how ?? 'close', describeBreak(error))
          : new Unreachable(route.failed(error));
      signal.removeEventListener('abort', cancel);
      arrived.push(null);
      reject(failure);
    }

    signal.addEventListener('abort', cancel);
    try {
      route.dispatch(request, {
        onRequestStart(controller) {
          upstream = controller;
          if (signal.aborted) cancel();
        },
        onResponseStart(controller, status, _, statusText) {
          if (status < 200) return;
          hasAnswered = true;
          resolve({ status, statusText, headers: headerList(controller.rawHeaders), body: body() });
        },
        onResponseData(controller, bytes) {
          if (!arrived.push(bytes)) controller.pause();
        },
        onResponseEnd: () => void arrived.push(null),
        onResponseError: (_, error) => fail(error),
      });
    } catch (error) {
      fail(error);
    }
  });
}
