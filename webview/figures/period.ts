import type { Selection, TimeStep } from '../../src/model/analytics';
import {
  addDays,
  boundsOfDays,
  countDays,
  daysNamed,
  isDay,
  localCalendar,
  type Days,
} from '../../src/model/calendar';
import type { Place } from '../../src/model/panel-protocol';
import { spanLabel } from './labels';

export interface Period {
  /** A place's `period`: one of `PERIODS`, or a range such as `2026-03-01..2026-03-15`. */
  value: string;
  label: string;
  /** Null for all of history. */
  days: Days | null;
  step: TimeStep;
}

export const PERIODS = [
  { value: 'today', label: 'Today' },
  { value: 'yesterday', label: 'Yesterday' },
  { value: 'this-week', label: 'This week' },
  { value: 'last-week', label: 'Last week' },
  { value: 'this-month', label: 'This month' },
  { value: 'last-month', label: 'Last month' },
  { value: '7d', label: 'Last 7 days' },
  { value: '30d', label: 'Last 30 days' },
  { value: '90d', label: 'Last 90 days' },
  { value: '365d', label: 'Last 12 months' },
  { value: 'all', label: 'All time' },
] as const;

const USUAL_PERIOD = '7d';

/** So many days, up to and including `last`. */
export function lastDays(count: number, last = localCalendar().today): Days {
  return { first: addDays(last, 1 - count), last };
}

export function spanOf(days: Days | null): Pick<Selection, 'since' | 'until'> {
  return days ? boundsOfDays(days, localCalendar()) : {};
}

export function rangeValue({ first, last }: Days): string {
  return `${first}..${last}`;
}

/** The finest step whose bars are still wide enough to point at. */
function stepFor(days: Days | null): TimeStep {
  const count = days ? countDays(days) : Infinity;
  if (count <= 2) return 'hour';
  if (count <= 92) return 'day';
  return count <= 731 ? 'week' : 'month';
}

function listedPeriod(name: string): Period | undefined {
  const listed = PERIODS.find(({ value }) => value === name);
  if (!listed) return undefined;
  const count = parseInt(name);
  const days = count ? lastDays(count) : daysNamed(name, localCalendar().today);
  return { ...listed, days, step: stepFor(days) };
}

function range(value: string): Period | undefined {
  const [first = '', last = ''] = value.split('..');
  if (!isDay(first) || !isDay(last) || first > last) return undefined;
  const days = { first, last };
  const { since, until } = boundsOfDays(days, localCalendar());
  return { value, label: spanLabel(since, until), days, step: stepFor(days) };
}

export function periodOf(place: Place): Period {
  const { period = '' } = place;
  return listedPeriod(period) ?? range(period) ?? periodOf({ ...place, period: USUAL_PERIOD });
}

/** A list covers all history until the user chooses a period. */
export function chosenPeriod(place: Place): Period | null {
  return place.period === undefined || place.period === 'all' ? null : periodOf(place);
}

export function chosenSpan(place: Place): Pick<Selection, 'since' | 'until'> {
  return spanOf(chosenPeriod(place)?.days ?? null);
}

/** The calls that a page of figures is about. */
export function selectionOf(place: Place): Selection {
  const { workspace, model, tool } = place;
  return { ...spanOf(periodOf(place).days), workspace, model, tool };
}

/** What goes along from one page of figures to another. */
export function scopeOf({ period, workspace }: Place): Partial<Place> {
  return { period, workspace };
}
