import type { Place } from '../../src/model/panel-protocol';
import { hashOf } from '../../src/model/place-link';
import { Emitter } from './emitter';
import type { Position, Transport } from './transport';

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

/** What decides the rows of a page. A selection, or what is marked, does not. */
function listOf(place: Place): string {
  const { view, sessionId, tab, q, sort, order, period, since, until, workspace, model, tool } =
    place;
  const rows = { view, sessionId, q, sort, order, period, since, until, workspace, model, tool };
  // A tab or a sort in Spend changes one table of the page, which stays where it is.
  return hashOf(
    ['spend', 'model', 'tool'].includes(view) ? { view, model, tool } : { ...rows, tab },
  );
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
  private readonly positions: Map<string, Position>;

  constructor(private readonly transport: Transport) {
    const saved = transport.loadState();
    this.place = current(saved?.place ?? HOME);
    this.period = this.place.period ?? saved?.period;
    this.history = saved?.history ?? [];
    this.positions = new Map(saved?.positions);
  }

  /** Where the user last was in what the place shows. It is a new object for each list. */
  get position(): Position {
    const list = listOf(this.place);
    const position = this.positions.get(list) ?? {};
    this.positions.delete(list);
    this.positions.set(list, position);
    return position;
  }

  notePosition(change: Position): void {
    Object.assign(this.position, change);
    this.save(false);
  }

  /** Moves on, so that `back` returns here. */
  go(target: Place): void {
    const place = current(target);
    if (!this.transport.isReturning) this.forgetPosition(place);
    const samePage = place.view === this.place.view && place.sessionId === this.place.sessionId;
    if (!samePage) this.history = [...this.history, this.place].slice(-MAX_HISTORY);
    this.show(place, !samePage);
  }

  /** Changes part of the place, such as the selection or the filter, and leaves no history. */
  update(change: Partial<Place>): void {
    if ('period' in change) this.period = change.period;
    const place = { ...this.place, ...change };
    // A tab that the user comes back to is as they left it, but a new filter or sort starts at the top.
    if (!('tab' in change)) this.forgetPosition(place);
    this.show(place);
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

  private forgetPosition(place: Place): void {
    if (listOf(place) !== listOf(this.place)) this.positions.delete(listOf(place));
  }

  private save(moved: boolean): void {
    const { place, history, period } = this;
    const positions = [...this.positions].slice(-MAX_HISTORY);
    this.transport.saveState({ place, history, period, positions }, moved);
  }

  private show(place: Place, moved = false): void {
    this.place = place;
    this.period = place.period ?? this.period;
    this.save(moved);
    this.changed.emit();
  }
}
