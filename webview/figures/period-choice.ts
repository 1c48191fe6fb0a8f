import { html, type TemplateResult } from 'lit';
import { isDay, type Days } from '../../src/model/calendar';
import { dropdown } from '../controls';
import type { Navigation } from '../core/navigation';
import { ask } from '../ui/questions';
import { lastDays, PERIODS, rangeValue, type Period } from './period';

const OTHER = { value: 'other', label: 'Date range…' };

function askForRange(navigation: Navigation, shown: Days): void {
  const days = { ...shown };
  const dateField = (label: string, end: keyof Days) => {
    const read = (event: Event) => (days[end] = (event.target as HTMLInputElement).value);
    return html`<label class="native-field">
      ${label} <input type="date" max="9999-12-31" .value=${days[end]} @input=${read} />
    </label>`;
  };
  ask({
    title: 'Date range',
    verb: 'Show',
    body: html`<div class="field-row">${dateField('From', 'first')} ${dateField('To', 'last')}</div>
      <p class="muted">Both days are included.</p>`,
    proceed() {
      if (!isDay(days.first) || !isDay(days.last)) throw new Error('Choose both days.');
      if (days.first > days.last) throw new Error('The first day is after the last.');
      navigation.update({ period: rangeValue(days) });
    },
  });
}

/** The menu of periods, with the chosen range of dates among them. */
export function periodChoice(navigation: Navigation, period: Period): TemplateResult {
  const isListed = PERIODS.some(({ value }) => value === period.value);
  const choose = (value: string) => {
    if (value === OTHER.value) askForRange(navigation, period.days ?? lastDays(30));
    else navigation.update({ period: value });
  };
  const choices = [...PERIODS, ...(isListed ? [] : [period]), OTHER];
  return dropdown('Period', choices, period.value, choose);
}
