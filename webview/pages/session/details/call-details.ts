import { html } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { CallDetail } from '../../../../src/model/api';
import type { Call } from '../../../../src/model/trace';
import { clippedNote } from '../../../content/clipping';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { whenLoaded } from '../../../ui/states';
import { tabList } from '../../../ui/tabs';
import type { Timed } from '../trace';
import type { SessionView } from '../view';
import { requestTab, responseTab } from './body';
import type { CallTab } from './call-tab';
import { headersTab } from './headers';
import { paneBody } from './parts';
import { messagesTab, systemTab, toolsTab } from './prompt';
import { forwardedTab } from './rules';
import { summaryTab } from './summary';

const CALL_TABS: readonly CallTab[] = [
  summaryTab,
  messagesTab,
  systemTab,
  toolsTab,
  headersTab,
  requestTab,
  responseTab,
  forwardedTab,
];

@customElement('tp-call-details')
export class CallDetails extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) call!: Timed<Call>;
  @state() private tabId = summaryTab.id;
  /** The call whose long values the user asked for. */
  @state() private fullId: string | undefined;

  private readonly detail = new Query(this, {
    key: () => [this.call.id, this.fullId === this.call.id],
    version: () => this.call,
    staleOn: (event) => event.type === 'call' && event.callId === this.call.id,
    load: (signal) => {
      const { id } = this.call;
      return this.services.api.get('/api/calls/:id', { id, full: this.fullId === id }, signal);
    },
    restMs: 100,
  });

  protected override render() {
    const tabs = CALL_TABS.filter((each) => each.isFor?.(this.call) ?? true);
    const tab = tabs.find(({ id }) => id === this.tabId) ?? summaryTab;
    const content = whenLoaded(this.detail, (detail) => this.renderTab(tab, detail));
    return html`<div class="bar">${tabList('Call', tabs, tab.id, (id) => (this.tabId = id))}</div>
      ${keyed(`${this.call.id} ${tab.id}`, paneBody(tab.label, content))}`;
  }

  private renderTab(tab: CallTab, detail: CallDetail) {
    const { call, view, services } = this;
    const clipping = clippedNote(detail, () => (this.fullId = call.id));
    return tab.render({ call, detail, view, services, clipping });
  }
}
