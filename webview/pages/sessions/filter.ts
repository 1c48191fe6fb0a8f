import { html, type TemplateResult } from 'lit';
import type { ChosenSessions } from '../../../src/api/routes';
import { splitWords, type Word } from '../../../src/filter/words';
import { NONE } from '../../../src/model/analytics';
import { localZone } from '../../../src/model/calendar';
import { CHECKOUT_KEYS } from '../../../src/model/checkout';
import type { Place } from '../../../src/model/panel-protocol';
import { dropdown } from '../../controls';
import type { Navigation } from '../../core/navigation';
import { nameOf, spanLabel } from '../../figures/labels';
import { chosenPeriod, chosenSpan, periodOf } from '../../figures/period';
import { icon } from '../../ui/icon';

const ANY = 'any';
const STATUSES = [
  { value: ANY, label: 'Any status' },
  { value: 'running', label: 'Running' },
  { value: 'waiting', label: 'Waiting' },
  { value: 'ok', label: 'Finished' },
  { value: 'error', label: 'Failed' },
];
const NAMED = ['workspace', ...CHECKOUT_KEYS, 'client', 'model', 'subagent', 'tool'] as const;

/** A period that the user chose holds here too, unless a figure led here with times of its own. */
function followsPeriod(place: Place): boolean {
  return chosenPeriod(place) !== null && !place.since && !place.until;
}

/** What narrows the list of sessions, as the API takes it. */
export function sessionFilterOf(place: Place): ChosenSessions {
  const { q, since, until } = place;
  const span = followsPeriod(place) ? chosenSpan(place) : { since, until };
  const names = Object.fromEntries(NAMED.map((key) => [key, place[key]]));
  const failed = place.failed === 'true' || undefined;
  return { q, timeZone: localZone(), failed, ...span, ...names };
}

function isStatus({ key, value, negated }: Word): boolean {
  const isKnown = STATUSES.some((status) => status.value === value.toLowerCase());
  return (key === 'status' || key === 'is') && isKnown && !negated;
}

/** The choice is a term of the filter, so the two never disagree. */
export function statusChoice(navigation: Navigation): TemplateResult {
  const { q = '' } = navigation.place;
  const words = splitWords(q);
  const others = words
    .filter((word) => !isStatus(word))
    .map(({ start, end }) => q.slice(start, end));
  const choose = (status: string) => {
    const terms = status === ANY ? others : [`status:${status}`, ...others];
    navigation.update({ q: terms.join(' ') });
  };
  return dropdown('Status', STATUSES, words.find(isStatus)?.value.toLowerCase() ?? ANY, choose);
}

export interface SelectionPart {
  text: string;
  fields: (keyof Place)[];
}

/** The selection that a figure led here with, in words. A workspace without a name shows its path. */
export function selectionParts(place: Place, workspaceName?: string | null): SelectionPart[] {
  const parts = NAMED.flatMap((key): SelectionPart[] => {
    const name = place[key];
    if (!name) return [];
    const isPath = key === 'workspace' && name !== NONE;
    return [
      { text: `${key}: ${isPath ? (workspaceName ?? name) : nameOf(key, name)}`, fields: [key] },
    ];
  });
  const { since = '', until = '', failed } = place;
  if (since || until) parts.push({ text: spanLabel(since, until), fields: ['since', 'until'] });
  if (followsPeriod(place)) parts.push({ text: periodOf(place).label, fields: ['period'] });
  if (failed) parts.push({ text: 'with failures', fields: ['failed'] });
  return parts;
}

/** A click takes the part away. */
export function selectionChip({ text, fields }: SelectionPart, navigation: Navigation) {
  const drop = () => navigation.update(Object.fromEntries(fields.map((key) => [key, undefined])));
  return html`<button class="chip line" aria-label="Remove ${text}" @click=${drop}>
    <span class="ellipsis">${text}</span>${icon('close')}
  </button>`;
}
