import type { Place } from '../../src/model/panel-protocol';
import { Emitter } from './emitter';
import type { Transport } from './transport';

export const HOME: Place = { view: 'sessions' };
const MAX_HISTORY = 50;

/** Released addresses whose pages are now parts of others. */
const MOVED = new Map<string, Place>([
  ['overview', { view: 'spend' }],
  ['analytics', { view: 'spend', part: 'breakdown' }],
  ['quota', { view: 'spend', part: 'limits' }],
  ['calls', { view: 'search', tab: 'calls' }],
]);

function current(place: Place): Place {
  return { ...place, ...MOVED.get(place.view) };
}

/** Owns where the user is. Everything a link or a reload should bring back belongs in the place. */
export class Navigation {
  readonly changed = new Emitter();
  /** `hasDraft` changed. */
  readonly draftChanged = new Emitter();
  /** The user asked for the next match of the filter, or the previous one. */
  readonly stepped = new Emitter<1 | -1>();
  place: Place;
  /** The period that was last chosen. The tabs of the top bar take it from page to page. */
  period: string | undefined;
  /** The filter box holds other text than the place's `q`: half typed, or not valid. */
  hasDraft = false;
  private history: Place[];

  constructor(private readonly transport: Transport) {
    const saved = transport.loadState();
    this.place = current(saved?.place ?? HOME);
    this.period = this.place.period ?? saved?.period;
    this.history = saved?.history ?? [];
  }

  /** Moves on, so that `back` returns here. */
  go(target: Place): void {
    const place = current(target);
    const samePage = place.view === this.place.view && place.sessionId === this.place.sessionId;
    if (!samePage) this.history = [...this.history, this.place].slice(-MAX_HISTORY);
    this.show(place, !samePage);
  }

  /** Changes part of the place, such as the selection or the filter, and leaves no history. */
  update(change: Partial<Place>): void {
    if ('period' in change) this.period = change.period;
    this.show({ ...this.place, ...change });
  }

  isAt(place: Place): boolean {
    const keys = Object.keys({ ...place, ...this.place }) as (keyof Place)[];
    return keys.every((key) => place[key] === this.place[key]);
  }

  noteDraft(hasDraft: boolean): void {
    if (hasDraft === this.hasDraft) return;
    this.hasDraft = hasDraft;
    this.draftChanged.emit();
  }

  back(): void {
    if (!this.transport.back) this.show(current(this.history.pop() ?? HOME));
    else if (!this.transport.back()) this.go(HOME);
  }

  private show(place: Place, moved = false): void {
    this.place = place;
    this.period = place.period ?? this.period;
    this.transport.saveState({ place, history: this.history, period: this.period }, moved);
    this.changed.emit();
  }
}
