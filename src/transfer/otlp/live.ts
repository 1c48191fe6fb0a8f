import { LRUCache } from 'lru-cache';
import { NotFoundError, requireSession, type History } from '../../history/queries/history';
import { sessionDetail } from '../../history/queries/session';
import type { SessionDetail } from '../../model/api';
import { MINUTE, SECOND, type EpochMs, type Ms } from '../../model/units';
import { IDLE_MS } from '../../trace/fold';
import { messageOf } from '../../util/errors';
import type { SpanSender } from './sender';
import { SessionTrace, type Outline } from './spans';

/** Gathers a burst of calls into one request, and lets a late link settle which session is which. */
const GATHER_TIME: Ms = 2 * SECOND;
const LONGEST_BACKOFF: Ms = 5 * MINUTE;
/** A client that retries a failed call does so sooner than this. */
const GIVEN_UP_AFTER: Ms = 2 * MINUTE;
const REMEMBERED_SPANS = 200_000;

/** Sends each span once, soon after it ends. What waits is only a list of session ids. */
export class LiveExport {
  private readonly dueAt = new Map<string, EpochMs>();
  private readonly sent = new LRUCache<string, true>({ maxSize: REMEMBERED_SPANS });
  private readonly stopping = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private round: Promise<void> | null = null;
  private backoff: Ms = 0;

  constructor(
    private readonly history: History,
    private readonly openSender: () => SpanSender,
    private readonly onProblem: (problem: string | null) => void,
    /** What ended before is not sent, though a new index or new prices announce it all again. */
    private readonly since: EpochMs,
  ) {}

  changed(sessionId: string): void {
    const soon = Date.now() + GATHER_TIME;
    if ((this.dueAt.get(sessionId) ?? Infinity) <= soon) return;
    this.dueAt.set(sessionId, soon);
    if (this.backoff === 0) this.plan();
  }

  /** Sends what waits, for an engine that is about to end. */
  async flush(): Promise<void> {
    await this.round;
    if (this.backoff === 0) await this.start(Infinity);
  }

  stop(): void {
    this.stopping.abort();
    clearTimeout(this.timer);
  }

  private plan(): void {
    clearTimeout(this.timer);
    if (this.round || this.dueAt.size === 0 || this.stopping.signal.aborted) return;
    const next = [...this.dueAt.values()].reduce((first, time) => Math.min(first, time));
    const wait = Math.max(next - Date.now(), this.backoff);
    this.timer = setTimeout(() => void this.start(Date.now()), wait);
  }

  private start(until: EpochMs): Promise<void> {
    clearTimeout(this.timer);
    return (this.round ??= this.sendDue(until).finally(() => {
      this.round = null;
      this.plan();
    }));
  }

  private async sendDue(until: EpochMs): Promise<void> {
    for (const [id, dueAt] of [...this.dueAt]) {
      if (dueAt > until) continue;
      this.dueAt.delete(id);
      try {
        await this.sendSession(id);
      } catch (error) {
        // It was deleted, or merged into a session that has its own turn.
        if (error instanceof NotFoundError) continue;
        if (this.stopping.signal.aborted) return;
        this.dueAt.set(id, dueAt);
        this.backoff = Math.min(2 * this.backoff || GATHER_TIME, LONGEST_BACKOFF);
        this.onProblem(`${messageOf(error)} History is whole, and they will be sent again.`);
        return;
      }
    }
    this.backoff = 0;
    this.onProblem(null);
  }

  private async sendSession(id: string): Promise<void> {
    const { lastActiveAt } = requireSession(this.history, id);
    if (Date.parse(lastActiveAt) + IDLE_MS < this.since) return;
    const detail = sessionDetail(this.history, id);
    const outlines = this.ended(detail).filter((span) => !this.sent.has(span.id));
    if (outlines.length === 0) return;
    const sender = this.openSender();
    await sender
      .send(detail, outlines, this.stopping.signal, (spans) => {
        for (const span of spans) this.sent.set(span.id, true, { size: 1 });
      })
      .finally(() => sender.close());
  }

  /** A span cannot be changed once sent, so an agent's waits until it can do no more. */
  private ended(detail: SessionDetail): Outline[] {
    const { id, status, lastActiveAt } = detail.session;
    const trace = new SessionTrace(detail);
    const parts = [...trace.steps(), ...(status === 'running' ? [] : trace.agents())];
    const recent = parts.filter(({ end }) => end >= this.since);
    const givenUpAt = Date.parse(lastActiveAt) + GIVEN_UP_AFTER;
    if (status === 'error' && givenUpAt > Date.now()) this.dueAt.set(id, givenUpAt);
    const isOver = status === 'ok' || (status === 'error' && givenUpAt <= Date.now());
    return isOver ? [...recent, trace.root()] : recent;
  }
}
