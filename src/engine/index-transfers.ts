import type { TransferParts } from '../api/transfer-routes';
import type { History } from '../history/queries/history';
import { clearStaging } from '../transfer/import/staging';
import { Otlp } from '../transfer/otlp';
import { previewFile } from './file-preview';
import type { IndexSetup, TransferSettings } from './index-protocol';

/** What the index worker keeps for exports, imports and OTLP. */
export class IndexTransfers implements TransferParts {
  readonly dataDir: string;
  readonly otlp: Otlp;
  masking: TransferSettings['masking'];

  constructor(
    { dataDir, transfers, startedAt }: IndexSetup,
    private readonly history: History,
    readonly adopt: TransferParts['adopt'],
    onProblem: (problem: string | null) => void,
  ) {
    this.dataDir = dataDir;
    this.otlp = new Otlp(history, onProblem);
    this.masking = transfers.masking;
    this.configure(transfers, startedAt);
    if (!transfers.readOnly) clearStaging(dataDir);
  }

  readonly preview: TransferParts['preview'] = (request, logger) =>
    previewFile(request, { history: this.history, transfers: this, logger });

  configure({ masking, otlp, readOnly }: TransferSettings, since = Date.now()): void {
    this.masking = masking;
    this.otlp.configure({ ...otlp, live: otlp.live && !readOnly }, since);
  }
}
