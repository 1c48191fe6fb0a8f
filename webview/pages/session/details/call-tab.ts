import type { CallDetail } from '../../../../src/model/api';
import type { Block } from '../../../../src/model/message';
import type { Call } from '../../../../src/model/trace';
import type { Services } from '../../../core/services';
import type { Timed } from '../trace';
import type { SessionView } from '../view';

export interface CallView {
  call: Timed<Call>;
  detail: CallDetail;
  view: SessionView;
  services: Services;
  /** The offer to load long values in full, for the tabs that show them. */
  clipping: unknown;
}

export interface CallTab {
  id: string;
  label: string;
  /** Leave it out for a tab that every call has. */
  isFor?(call: Call): boolean;
  /** The text that it shows, so that it can be opened for a sought phrase. */
  blocksOf?(detail: CallDetail): Block[];
  render(call: CallView): unknown;
}
