import { once } from 'node:events';
import type { History } from '../../history/queries/history';
import { sessionDetail } from '../../history/queries/session';
import type { EngineEvent } from '../../model/api';
import type { Session } from '../../model/trace';
import type { OtlpResult, TransferProgress } from '../../model/transfer';
import { SECOND, type EpochMs, type Ms } from '../../model/units';
import { LiveExport } from './live';
import { SpanSender } from './sender';
import type { OtlpSettings } from './span';
import { SessionTrace } from './spans';

/** A collector that is down must not keep the engine from stopping. */
const FLUSH_TIMEOUT: Ms = 2 * SECOND;

export class NoCollectorError extends Error {
  constructor() {
    super('No collector is set up. Set otlp.endpoint in config.yaml or in the editor’s settings.');
  }
}

/** Sends sessions to the configured collector, live or when asked. With none, it does nothing. */
export class Otlp {
  private problem: string | null = null;
  private settings: OtlpSettings | null = null;
  private live: LiveExport | null = null;

  constructor(
    private readonly history: History,
    /** Hears why live spans are not arriving, in words for the user, and null once they are. */
    private readonly onProblem: (problem: string | null) => void,
  ) {}

  /** If this turns live export on, it sends what ends from `since` on. */
  configure(settings: OtlpSettings, since: EpochMs): void {
    this.settings = settings;
    if (settings.live && settings.endpoint) {
      const report = (problem: string | null) => this.report(problem);
      this.live ??= new LiveExport(this.history, () => this.openSender(), report, since);
    } else {
      this.live?.stop();
      this.live = null;
      this.report(null);
    }
  }

  notice(event: EngineEvent): void {
    if (event.type === 'call' || event.type === 'session') this.live?.changed(event.sessionId);
  }

  async send(
    sessions: Session[],
    progress: TransferProgress,
    signal: AbortSignal,
  ): Promise<OtlpResult> {
    const sender = this.openSender();
    Object.assign(progress, { sessions: sessions.length, total: sessions.length });
    let spans = 0;
    try {
      for (const [index, { id }] of sessions.entries()) {
        const detail = sessionDetail(this.history, id);
        const trace = new SessionTrace(detail);
        const outlines = [trace.root(), ...trace.agents(), ...trace.steps()];
        await sender.send(detail, outlines, signal, ({ length }) => {
          spans += length;
          progress.done += length / outlines.length;
        });
        progress.done = index + 1;
      }
    } finally {
      await sender.close();
    }
    return { sessions: sessions.length, spans };
  }

  async close(): Promise<void> {
    await Promise.race([this.live?.flush(), once(AbortSignal.timeout(FLUSH_TIMEOUT), 'abort')]);
    this.live?.stop();
  }

  private openSender(): SpanSender {
    const { settings } = this;
    if (!settings?.endpoint) throw new NoCollectorError();
    return new SpanSender(this.history, { ...settings, endpoint: settings.endpoint });
  }

  private report(problem: string | null): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.onProblem(problem);
  }
}
