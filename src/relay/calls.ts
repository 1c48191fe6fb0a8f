import type { IncomingMessage } from 'node:http';
import type { Logger } from '../model/logger';
import type { Origin } from '../model/origin';
import type { Tap, TapSource } from '../model/recording';
import type { EpochMs } from '../model/units';
import type { HeaderList, RequestHead } from '../model/wire';
import type { Changes } from './accepted';
import { NO_TAP, openSafeTap } from './safe-tap';
import { urlOf, type Target } from './target/resolve';

interface CallSources {
  taps: TapSource;
  origin(id: string): Origin | undefined;
  logger: Logger;
}

/** Keeps count of the calls in flight, and decides which of them are recorded. */
export class Calls {
  lastAt: EpochMs | null = null;
  /** Each open tap, with the request that carries its call. */
  readonly #open = new Map<Tap, IncomingMessage>();

  constructor(private readonly sources: CallSources) {}

  get active(): number {
    return this.#open.size;
  }

  open(
    request: IncomingMessage,
    target: Target,
    headers: HeaderList,
    transport: RequestHead['transport'],
    changes?: Changes,
  ): Tap {
    const origins = target.originIds.map((id) => this.sources.origin(id));
    const head = { ...requestHeadOf(request, target, headers, origins[0]), transport, ...changes };
    const { taps, logger } = this.sources;
    const isRecorded = target.isRecorded && !isPaused(origins);
    const recording = isRecorded ? openSafeTap(taps, head, logger) : NO_TAP;

    const tap: Tap = {
      ...recording,
      end: (ending, cause) => {
        if (!this.#open.delete(tap)) return;
        this.lastAt = Date.now();
        recording.end(ending, cause);
      },
    };
    this.#open.set(tap, request);
    this.lastAt = Date.now();
    return tap;
  }

  cutAll(): void {
    for (const [tap, request] of this.#open) {
      tap.end('reset', 'Tracepane was stopped.');
      request.socket.destroy();
    }
  }
}

export function requestHeadOf(
  request: IncomingMessage,
  target: Target,
  headers: HeaderList,
  origin: Origin | undefined,
): RequestHead {
  return {
    method: request.method ?? 'GET',
    url: urlOf(target),
    provider: target.provider,
    headers,
    transport: 'http',
    origin: origin ? { id: origin.id, kind: origin.kind, workspace: origin.workspace } : null,
  };
}

/** A launch is paused with the window whose terminal it runs in, but a window never by another. */
function isPaused(origins: (Origin | undefined)[]): boolean {
  for (const origin of origins) {
    if (origin?.paused) return true;
    if (origin?.kind === 'window') break;
  }
  return false;
}
