import './body';
import { html, nothing } from 'lit';
import { markLabel } from '../../../ui/rule-sign';
import type { CallTab, CallView } from './call-tab';
import { headerList } from './headers';
import { facts, section } from './parts';

export function rulesSection({ call: { ruleMarks } }: CallView) {
  if (ruleMarks.length === 0) return nothing;
  return section('Rules', facts(ruleMarks.map((mark) => [markLabel(mark), mark.note])));
}

/** What went upstream in place of the request that the other tabs show. */
export const forwardedTab: CallTab = {
  id: 'forwarded',
  label: 'Forwarded',
  isFor: ({ ruleMarks }) => ruleMarks.length > 0,
  render: ({ detail }) => {
    const { forwarded, method, requestedModel } = detail;
    if (!forwarded) return html`<p class="unsure">No changed request went upstream.</p>`;
    return html`${facts([
      ['Request', `${method} ${forwarded.url}`],
      ['Model', forwarded.model],
      ['Asked for', requestedModel !== forwarded.model && requestedModel],
    ])}
    ${section('Body', html`<tp-body class="blocks" .detail=${detail} side="forwarded"></tp-body>`)}
    ${section('Headers', headerList(forwarded.headers))}`;
  },
};
