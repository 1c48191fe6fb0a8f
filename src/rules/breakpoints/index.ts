import { randomUUID } from 'node:crypto';
import { clientOf } from '../../clients';
import { formatDuration } from '../../model/format';
import type { HeldRequest } from '../../model/rules';
import { MINUTE, SECOND, toTimestamp, type Ms } from '../../model/units';
import { headerValue, type HeaderList } from '../../model/wire';
import type { Answer } from '../answer';
import { canBeChanged, type RuledCall } from '../call';
import { meetsFilter } from '../request-filter';
import type { HiddenBody, Rule, RuleSources } from '../rule';

/** Claude Code and Codex give up after five minutes, and the model needs some of them. */
const LONGEST_HOLD = 4 * MINUTE;
/** The official SDKs state their own timeout, in seconds. */
const TIMEOUT_HEADERS = ['x-stainless-timeout', 'x-stainless-read-timeout'];
const WINDOW_POLL_INTERVAL = SECOND / 4;

/** What ends a wait. `text` is the edited body. */
interface Verdict {
  note: string;
  text?: string;
  isRejected?: boolean;
}

interface Waiting {
  request: HeldRequest;
  call: RuledCall;
  body: HiddenBody;
  settle(verdict: Verdict): void;
}

export class NotHeldError extends Error {
  constructor() {
    super('That request is no longer held.');
  }
}

function holdLimit(headers: HeaderList): Ms {
  const stated = TIMEOUT_HEADERS.map((name) => Number(headerValue(headers, name)) * SECOND);
  return Math.min(LONGEST_HOLD, ...stated.filter((ms) => ms > 0).map((ms) => ms / 2));
}

/** Holds a request until the user continues, edits or rejects it. */
export class Breakpoints implements Rule {
  readonly name = 'breakpoints';
  holdsNext = false;
  readonly #waiting = new Map<string, Waiting>();

  constructor(
    private readonly sources: RuleSources,
    private readonly onChange: () => void,
  ) {}

  get isOn(): boolean {
    const hasFilters = this.sources.settings().breakpoints.length > 0;
    return hasFilters || this.holdsNext || this.#waiting.size > 0;
  }

  get held(): HeldRequest[] {
    return [...this.#waiting.values()].map(({ request }) => request);
  }

  setHoldsNext(holdsNext: boolean): void {
    this.holdsNext = holdsNext;
    this.onChange();
  }

  bodyOf(id: string): string {
    return this.#find(id).body.text;
  }

  /** `edited` must be a JSON object. */
  continue(id: string, edited?: string): void {
    const waiting = this.#find(id);
    if (edited === undefined) waiting.settle({ note: 'continued unchanged' });
    else waiting.settle({ note: 'continued with edits', text: waiting.body.restore(edited) });
  }

  reject(id: string): void {
    this.#find(id).settle({ note: 'rejected', isRejected: true });
  }

  async apply(call: RuledCall): Promise<Answer | undefined> {
    if (!call.route?.generation || !call.canBeReadBy(this.name)) return undefined;
    const isNext = this.holdsNext && !call.isSideCall;
    const filters = this.sources.settings().breakpoints;
    if (!isNext && !filters.some((filter) => meetsFilter(call, filter))) return undefined;
    if (isNext) this.setHoldsNext(false);

    const windowId = this.#windowFor(call);
    if (windowId === undefined) {
      call.mark(this.name, 'Not held: no editor window was open.');
      return undefined;
    }
    const heldAt = performance.now();
    const { note, text, isRejected } = await this.#hold(call, windowId);
    call.mark(this.name, `Held for ${formatDuration(performance.now() - heldAt)}, then ${note}.`);
    call.signal.throwIfAborted();
    if (text !== undefined && canBeChanged(call, this.name)) call.replaceBody(text);
    return isRejected ? call.halt('The user rejected this request at a breakpoint.') : undefined;
  }

  #find(id: string): Waiting {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new NotHeldError();
    return waiting;
  }

  /** The call's own window if that is open, and any other if not. */
  #windowFor(call: RuledCall): string | undefined {
    const live = this.sources.liveWindowIds();
    const own = this.sources.windowOf(call.head.origin?.id)?.id;
    return live.find((id) => id === own) ?? live[0];
  }

  async #hold(call: RuledCall, windowId: string): Promise<Verdict> {
    const limit = holdLimit(call.head.headers);
    const request: HeldRequest = {
      id: randomUUID(),
      client: clientOf(call.head.headers).name,
      model: call.model,
      windowId,
      releaseAt: toTimestamp(Date.now() + limit),
    };
    const body = this.sources.hideCredentials(call.head, call.text ?? '');
    const timers: NodeJS.Timeout[] = [];
    const verdict = await new Promise<Verdict>((resolve) => {
      const settle = (given: Verdict) => {
        this.#waiting.delete(request.id);
        resolve(given);
      };
      const waiting = { request, call, body, settle };
      const timeUp = () => settle({ note: 'released unchanged before the client timed out' });
      timers.push(setTimeout(timeUp, limit));
      timers.push(setInterval(() => this.#followWindows(waiting), WINDOW_POLL_INTERVAL));
      call.signal.addEventListener('abort', () => settle({ note: 'the client left' }));
      this.#waiting.set(request.id, waiting);
      this.onChange();
    });
    timers.forEach(clearTimeout);
    this.onChange();
    return verdict;
  }

  #followWindows(waiting: Waiting): void {
    if (this.sources.liveWindowIds().includes(waiting.request.windowId)) return;
    const windowId = this.#windowFor(waiting.call);
    if (windowId === undefined)
      waiting.settle({ note: 'released unchanged, as no window was left' });
    else waiting.request.windowId = windowId;
    this.sources.onStatus();
  }
}
