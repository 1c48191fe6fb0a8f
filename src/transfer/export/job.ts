import type { Session } from '../../model/trace';
import type { ExportRequest, TransferProgress } from '../../model/transfer';
import type { Choice } from '../../store/analytics/shares';
import { breathe } from '../../store/index/breath';
import type { History } from '../../store/queries/history';
import type { ExportMasker } from '../masking';

/** What every format is written from. */
export interface ExportJob {
  history: History;
  dataDir: string;
  request: ExportRequest;
  /** Oldest first. */
  sessions: Session[];
  /** What they were chosen by. A table has only the chosen calls, and other formats have all. */
  choice: Choice;
  masker: ExportMasker;
  /** Counts calls. */
  progress: TransferProgress;
  signal: AbortSignal;
  /** Gets the JSON of one of the API's routes. */
  ask: (path: string) => Promise<unknown>;
}

export type Writer = (job: ExportJob) => AsyncGenerator<string>;

/** Notes calls as done, and lets other requests and a cancellation through. */
export function advance({ progress, signal }: ExportJob, calls = 1): Promise<void> {
  progress.done = Math.min(progress.done + calls, progress.total);
  return breathe(signal);
}
