import { html, nothing, type TemplateResult } from 'lit';
import { TOKEN_KINDS } from '../../../../src/model/figures';
import { formatCount, formatExactUsd, shortModel } from '../../../../src/model/format';
import type { Usd } from '../../../../src/model/units';
import type { Price, PriceBasis, PriceLine, Usage } from '../../../../src/model/usage';
import { swatch } from '../../../ui/figures';
import { priceAsLink } from '../header';
import type { CallView } from './call-tab';
import { facts } from './parts';

const MILLION = 1_000_000;
const PLACES = 6;

const ITEMS: Record<PriceLine['item'], { label: string; colour: string }> = {
  cacheRead: { label: 'Cache read', colour: 'cacheRead' },
  cacheWrite: { label: 'Cache write', colour: 'cacheWrite' },
  cacheWrite1h: { label: 'Cache write, 1 hour', colour: 'cacheWrite' },
  input: { label: 'Fresh input', colour: 'input' },
  output: { label: 'Output', colour: 'output' },
  webSearch: { label: 'Web searches', colour: 'tool-time' },
};

const BASES: Record<PriceBasis, string> = {
  catalogue: '',
  override: 'At the rates in your settings.',
  reported: 'As charged, by the provider’s own report.',
  local: 'A local model, which costs nothing.',
  replay: 'Replayed from a recording, which costs nothing.',
  estimate: 'This is an estimate, and is left out of every total.',
};

/** Always as many places, so that the sums line up. Finer ones are given in full. */
function amount(usd: Usd): string {
  const exact = formatExactUsd(usd);
  return exact.padEnd(exact.indexOf('.') + 1 + PLACES, '0');
}

function renderLine(
  { item, media, model, quantity, unitUsd, costUsd }: PriceLine,
  namesModel: boolean,
): TemplateResult {
  const { label: kind, colour } = ITEMS[item];
  const label = media ? `${kind}, ${media}` : kind;
  const rate =
    item === 'webSearch'
      ? `${formatExactUsd(unitUsd)} each`
      : `${formatExactUsd(unitUsd * MILLION)}/M`;
  return html`<tr>
    <td>${swatch(colour, namesModel ? `${label}, ${shortModel(model)}` : label)}</td>
    <td class="numeric">${formatCount(quantity)}</td>
    <td class="numeric muted">× ${rate}</td>
    <td class="numeric">${amount(costUsd)}</td>
  </tr>`;
}

function renderPrice({ lines, totalUsd, basis }: Price): TemplateResult {
  const namesModel = new Set(lines.map((line) => line.model)).size > 1;
  return html`<table class="arithmetic" aria-label="Cost arithmetic">
    ${lines.map((line) => renderLine(line, namesModel))}
    <tr class="total">
      <td colspan="3">${basis === 'estimate' ? 'Estimate' : 'Total'}</td>
      <td class="numeric">${amount(totalUsd)}</td>
    </tr>
  </table>`;
}

function renderUsage(usage: Usage): TemplateResult {
  return facts(TOKEN_KINDS.map(({ key, label }) => [label, formatCount(usage[key])]));
}

/** How a call's cost comes about, or why it has none. */
export function costArithmetic({ call, detail: { price }, services }: CallView): TemplateResult {
  if (!call.usage) {
    const text =
      call.outcome === 'running' ? 'No usage yet.' : 'Unknown: the provider reported no usage.';
    return html`<p class="unsure">
      ${call.kind === 'other' ? 'This request generates no text, so it uses no tokens.' : text}
    </p>`;
  }
  const notes = [
    price ? BASES[price.basis] : 'Unpriced: this model has no known price.',
    price?.pricedAs && `Priced as ${price.pricedAs}.`,
    price?.notes.length && `With ${price.notes.join(', ')}.`,
    call.partial && `A lower bound: ${price?.lowerBound ?? 'the reply was cut short'}.`,
    call.billing === 'subscription' && 'On a subscription, so this is the API-price equivalent.',
  ];
  const offer = call.costUsd === null && call.model ? priceAsLink(call.model, services) : nothing;
  return html`${price?.lines.length ? nothing : renderUsage(call.usage)}
    ${price && renderPrice(price)}
    <p class="muted">${notes.filter(Boolean).join(' ')} ${offer}</p>`;
}
