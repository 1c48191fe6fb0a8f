import { html, type TemplateResult } from 'lit';
import type { HeaderList } from '../../../../src/model/wire';
import type { CallTab } from './call-tab';
import { facts, section } from './parts';

export function headerList(headers: HeaderList): TemplateResult {
  if (headers.length === 0) return html`<p class="unsure">None arrived</p>`;
  return html`<div class="mono">
    ${facts(headers.map(([name, value]) => [name, value || ' ']))}
  </div>`;
}

export const headersTab: CallTab = {
  id: 'headers',
  label: 'Headers',
  isFor: ({ source }) => source !== 'transcript',
  render: ({ call, detail }) =>
    html`${facts([
      ['Request', `${detail.method} ${detail.url}`],
      ['Status', call.status],
    ])}
    ${section('Request headers', headerList(detail.requestHeaders))}
    ${section('Response headers', headerList(detail.responseHeaders))}`,
};
