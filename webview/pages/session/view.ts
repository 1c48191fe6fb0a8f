import type { Findings } from '../../../src/model/profile';
import type { EpochMs } from '../../../src/model/units';
import type { Query } from '../../core/query';
import type { Selection } from './selection';
import type { Span, Trace } from './trace';

export interface Matches {
  callIds: ReadonlySet<string>;
  toolCallIds: ReadonlySet<string>;
}

/** What the session page shares with its tabs and its details pane. */
export interface SessionView {
  trace: Trace;
  /** They lag the trace by a second, or by a few in a very long session. */
  findings: Query<Findings>;
  /** Moves every second while anything runs. */
  now: EpochMs;
  selection: Selection;
  /** Null for the whole session. */
  range: Span | null;
  /** Null when there is no filter. */
  matches: Matches | null;
  select(selection: Selection): void;
  setRange(range: Span | null): void;
}

export interface SessionTab {
  /** The `tab` of its places. */
  id: string;
  label: string;
  badgeOf?(view: SessionView): number | undefined;
  render(view: SessionView): unknown;
}
