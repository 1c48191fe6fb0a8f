import { html, nothing } from 'lit';
import type { Api } from '../../../src/api/client';
import type { OwnRates, SettingChange } from '../../../src/model/settings';
import { ask } from '../../ui/questions';

const RATE_LABELS: Record<keyof OwnRates, string> = {
  input: 'Input',
  output: 'Output',
  cacheRead: 'Cache read',
  cacheWrite: 'Cache write',
};

type Typed = Partial<Record<keyof OwnRates | 'target', string>>;

export function saveSetting(api: Api, change: SettingChange): Promise<unknown> {
  return api.send('PATCH /api/settings', { body: change });
}

function dollarsIn(text: string, label: string): number {
  const amount = text.replace(/^\$\s*/, '');
  if (/^(\d+\.?\d*|\.\d+)$/.test(amount)) return Number(amount);
  throw new Error(`${label} is a number of dollars, such as 1.25.`);
}

function priceOf({ target, input, output, cacheRead, cacheWrite }: Typed) {
  if (!input && !output && !cacheRead && !cacheWrite) return target || null;
  if (target) throw new Error('Choose a model or give rates, not both.');
  return {
    input: dollarsIn(input ?? '', RATE_LABELS.input),
    output: dollarsIn(output ?? '', RATE_LABELS.output),
    cacheRead: cacheRead ? dollarsIn(cacheRead, RATE_LABELS.cacheRead) : undefined,
    cacheWrite: cacheWrite ? dollarsIn(cacheWrite, RATE_LABELS.cacheWrite) : undefined,
  };
}

export async function showPriceAs(api: Api, model: string): Promise<void> {
  const { models } = await api.get('/api/models');
  const typed: Typed = {};
  const field = (key: keyof Typed, label: string) => {
    const read = (event: Event) => (typed[key] = (event.target as HTMLInputElement).value.trim());
    return html`<label class="native-field">
      ${label}
      <input
        type="text"
        spellcheck="false"
        autocomplete="off"
        list=${key === 'target' ? 'priced-models' : nothing}
        @input=${read}
      />
    </label>`;
  };
  const rateFields = Object.entries(RATE_LABELS).map(([key, label]) => {
    return field(key as keyof OwnRates, label);
  });
  ask({
    title: `Set a price for ${model}`,
    verb: 'Save',
    body: html`${field('target', 'Price it as this model')}
      <datalist id="priced-models">
        ${models.map((name) => html`<option value=${name}></option>`)}
      </datalist>
      <p>Or give its own rates, in dollars for a million tokens.</p>
      <div class="field-row">${rateFields}</div>
      <p class="muted">
        The price is saved in config.yaml, and applies to past calls too. Leave every field empty to
        go back to the listed price.
      </p>`,
    proceed: () => saveSetting(api, { key: 'price', model, price: priceOf(typed) }),
  });
}
