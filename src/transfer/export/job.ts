import type { Answer, Route } from '../../api/routes';
import type { Choice } from '../../history/analytics/shares';
import type { History } from '../../history/queries/history';
import { learnSecrets } from '../../history/queries/secrets';
import type { Session } from '../../model/trace';
import type { ExportRequest, TransferProgress } from '../../model/transfer';
import type { Masker } from '../../secrets/masker';
import { yieldIfDue } from '../../util/yield';

/** Gets what a route answers of one session, for the viewer to answer the same. */
export type Ask = <R extends Extract<Route, `GET /api/sessions/:id/${string}`>>(
  route: R,
  id: string,
  query: Record<string, string>,
  signal: AbortSignal,
) => Promise<Answer<R>>;

/** What every format is written from. */
export interface ExportJob {
  history: History;
  dataDir: string;
  request: ExportRequest;
  /** Oldest first. */
  sessions: Session[];
  /** What they were chosen by. A table has only the chosen calls, and other formats have all. */
  choice: Choice;
  masker: Masker;
  /** Counts calls. */
  progress: TransferProgress;
  signal: AbortSignal;
  ask: Ask;
}

export type Writer = (job: ExportJob) => AsyncGenerator<string>;

/** The sessions to write. While each is written, the masker knows the secrets that it names. */
export async function* sessionsOf(job: ExportJob): AsyncGenerator<Session> {
  const { history, masker } = job;
  for (const session of job.sessions) {
    await learnSecrets(masker, history, session.id);
    yield session;
  }
}

/** Notes calls as done, and lets other requests and a cancellation through. */
export function advance({ progress, signal }: ExportJob, calls = 1): Promise<void> {
  progress.done = Math.min(progress.done + calls, progress.total);
  return yieldIfDue(signal);
}
