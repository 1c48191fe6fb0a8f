import { html, type TemplateResult } from 'lit';

export type Fact = [label: string, value: unknown];

/** Labels and values. A fact with no value is left out. */
export function facts(list: readonly Fact[]): TemplateResult {
  const known = list.filter(([, value]) => Boolean(value));
  return html`<dl class="facts">
    ${known.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

export function section(title: string, content: unknown): TemplateResult {
  return html`<section>
    <h3>${title}</h3>
    ${content}
  </section>`;
}

/** The scrolling part of the pane. It takes the focus, so that the keyboard can scroll it. */
export function paneBody(label: string, content: unknown): TemplateResult {
  return html`<div class="scroll pane-body" role="group" tabindex="0" aria-label=${label}>
    ${content}
  </div>`;
}
