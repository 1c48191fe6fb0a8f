import { html, nothing, type TemplateResult } from 'lit';
import { join } from 'lit/directives/join.js';
import type { Figure } from '../../src/model/figures';
import { formatCount } from '../../src/model/format';
import type { LineCounts } from '../../src/model/trace';

export function figure({ text, notes, unsure }: Figure): TemplateResult {
  const title = notes.join('\n') || nothing;
  return html`<span class=${unsure ? 'figure unsure' : 'figure'} title=${title}>${text}</span>`;
}

export function swatch(colour: string, label: string): TemplateResult {
  return html`<span class="legend"><span class="swatch ${colour}"></span>${label}</span>`;
}

export function lineCounts(parts: LineCounts[]): TemplateResult {
  const total = (key: keyof LineCounts) => parts.reduce((sum, part) => sum + part[key], 0);
  const removed = html` <span class="minus">−${formatCount(total('removed'))}</span>`;
  return html`<span class="line-counts">
    <span class="plus">+${formatCount(total('added'))}</span
    >${total('removed') > 0 ? removed : nothing}
  </span>`;
}

/** The parts that are there, with a dot between them. */
export function dotted(parts: readonly unknown[]): Iterable<unknown> {
  return join(parts.filter(Boolean), html`<span class="muted"> · </span>`);
}
