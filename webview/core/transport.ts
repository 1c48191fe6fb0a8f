import type { ApiRequest, ApiResponse } from '../../src/api/client';
import type { HostAction, Place, ToPanel } from '../../src/model/panel-protocol';

export type HostMessage = Exclude<ToPanel, { type: 'response' | 'text' | 'colours' }>;

/** How far the user had got in a list. */
export interface Position {
  /** Scroll offsets, by the tag of the element that has the list. */
  tops?: Record<string, number>;
  /** By agent, the first passage of its conversation that is shown. An offset counts from there. */
  passages?: Record<string, number>;
  /** The pages that were turned. */
  cursors?: string[];
  /** The `data-id` of the row that last had the focus. */
  rowId?: string;
}

/** What outlives a reload: where the user is, and how they got there. */
export interface SavedState {
  place: Place;
  history?: Place[];
  period?: string;
  /** By list, the latest last. */
  positions?: [string, Position][];
}

/** All that the app knows of whatever it runs in. */
export interface Transport {
  /** Called once. The host answers with its facts and the state of the connection. */
  connect(listener: (message: HostMessage) => void): void;
  /** Rejects only when `signal` aborts. */
  request(request: ApiRequest, signal?: AbortSignal): Promise<ApiResponse>;
  act(action: HostAction): void;
  loadState(): SavedState | undefined;
  /** `moved` is set for another page, as against a new selection or filter on the same one. */
  saveState(state: SavedState, moved: boolean): void;
  /** For a host that keeps the history itself. False when it has nowhere to go back to. */
  back?(): boolean;
  /** True while such a host tells of its own Back or Forward. */
  readonly isReturning?: boolean;
}
