import { html, nothing, type TemplateResult } from 'lit';
import type { Status } from '../../../src/model/api';
import { formatCount, formatWhen, plural } from '../../../src/model/format';
import { describeSource, LIMITS, type Limit } from '../../../src/model/settings';
import type { Storage } from '../../../src/model/storage';
import { dropdown, link, textField } from '../../controls';
import type { Services } from '../../core/services';
import { ask, tell } from '../../ui/questions';
import { notice } from '../../ui/states';

const RETENTION_DAYS = [0, 7, 30, 90];

function retentionLabel(days: number): string {
  return days === 0 ? 'Everything' : plural(days, 'day');
}

function dueNotice({ dueCount, nextPruneAt }: Storage, { api }: Services) {
  if (dueCount === 0 || nextPruneAt === null) return nothing;
  const sessions = plural(dueCount, 'session');
  const removeNow = () =>
    ask({
      title: `Delete ${sessions}`,
      verb: `Delete ${sessions}`,
      body: html`<p>Delete the sessions that are past the limits? This cannot be undone.</p>`,
      proceed: () => api.send('POST /api/storage/prune'),
    });
  const text = `${sessions} past these limits will be deleted by ${formatWhen(nextPruneAt)}.`;
  return notice('warning', html`${text} ${link('Delete now', removeNow)}`);
}

function retentionField(retentionDays: number, services: Services) {
  const choices = [...new Set([...RETENTION_DAYS, retentionDays])].map((days) => {
    return { value: String(days), label: retentionLabel(days) };
  });
  const keepFor = (days: string) =>
    services.act({ type: 'set-limit', key: 'retentionDays', value: Number(days) });
  return html`<div>
    <span>Keep</span>${dropdown('Keep', choices, String(retentionDays), keepFor)}
  </div>`;
}

/** It is read when the user leaves it, since 1 comes before 1000. */
function capField(maxStorageMb: number, services: Services) {
  const inForce = maxStorageMb === 0 ? '' : String(maxStorageMb);
  const cap = ({ target }: Event) => {
    const field = target as HTMLInputElement;
    const value = Number(field.value);
    // The new cap shows once it is in force, and one that is refused never does.
    field.value = inForce;
    if (Number.isFinite(value) && value >= 0) {
      services.act({ type: 'set-limit', key: 'maxStorageMb', value });
    } else tell('The size cap is a number of megabytes, such as 500. Leave it empty for none.');
  };
  const field = textField('Size cap in MB', inForce, () => nothing, { placeholder: 'None' });
  return html`<div @change=${cap}>${field}</div>`;
}

const FIELDS = { retentionDays: retentionField, maxStorageMb: capField };

function limitText(limit: Limit, value: number): string {
  if (limit === 'retentionDays') return `History keeps ${retentionLabel(value).toLowerCase()}`;
  return value === 0 ? 'There is no size cap' : `The size cap is ${formatCount(value)} MB`;
}

export interface LimitsView {
  storage: Storage;
  services: Services;
  /** The settings cannot be changed from here. */
  isFixed: boolean;
  overriddenLimits: Status['overriddenLimits'];
}

/** The retention and the size cap. One that a change from here would not reach is only shown. */
export function limits({
  storage,
  services,
  isFixed,
  overriddenLimits,
}: LimitsView): TemplateResult {
  const fields: TemplateResult[] = [];
  const sentences: string[] = [];
  for (const limit of LIMITS) {
    const source = overriddenLimits?.[limit];
    const isOutOfReach = source === 'variable' || (source && services.facts.inBrowser);
    const cause = isOutOfReach ? `, set by ${describeSource(source, limit)}` : '';
    if (isFixed || isOutOfReach) sentences.push(`${limitText(limit, storage[limit])}${cause}.`);
    else fields.push(FIELDS[limit](storage[limit], services));
  }
  return html`<div class="prose">
    <p>
      The oldest sessions go first, when the engine starts and every four hours. Pinned sessions and
      those still at work always stay.
    </p>
    ${sentences.length > 0 ? html`<p>${sentences.join(' ')}</p>` : nothing}
    ${fields.length > 0 ? html`<div class="actions fields">${fields}</div>` : nothing}
    ${dueNotice(storage, services)}
  </div>`;
}
