import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { CallDetail } from '../../../../src/model/api';
import { searchableText } from '../../../../src/model/message';
import { rebuiltNote } from '../../../../src/model/source-text';
import type { Call } from '../../../../src/model/trace';
import { clippedNote } from '../../../content/clipping';
import { ContentElement } from '../../../content/sought';
import { Query } from '../../../core/query';
import { notice, whenLoaded } from '../../../ui/states';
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
export class CallDetails extends ContentElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) call!: Timed<Call>;
  /** The call whose long values the user asked for. */
  @state() private fullId: string | undefined;

  private openedFor = '';

  private readonly detail = new Query(this, {
    key: () => [this.call.id, this.isFull],
    version: () => this.call,
    staleOn: (event) => event.type === 'call' && event.callId === this.call.id,
    load: (signal) => {
      const { id } = this.call;
      return this.services.api.get('/api/calls/:id', { id, full: this.isFull }, signal);
    },
    restMs: 100,
  });

  /** A sought phrase may lie in what would be cut. */
  private get isFull(): boolean {
    return this.fullId === this.call.id || this.sought !== null;
  }

  private showTab(pane: string): void {
    this.services.navigation.update({ pane });
  }

  /** Turns to a tab that has the sought phrase, once for each call and phrase. */
  protected override updated(): void {
    const {
      sought,
      detail: { value: detail },
    } = this;
    const key = `${this.call.id} ${sought?.source}`;
    if (!sought || !detail || key === this.openedFor) return;
    this.openedFor = key;
    const holders = CALL_TABS.filter((tab) =>
      tab.blocksOf?.(detail).some((block) => sought.test(searchableText(block))),
    );
    const { pane = summaryTab.id } = this.services.navigation.place;
    if (holders[0] && !holders.some(({ id }) => id === pane)) this.showTab(holders[0].id);
  }

  protected override render() {
    const tabs = CALL_TABS.filter((each) => each.isFor?.(this.call) ?? true);
    const tab = tabs.find(({ id }) => id === this.services.navigation.place.pane) ?? summaryTab;
    const content = whenLoaded(this.detail, (detail) => this.renderTab(tab, detail));
    return html`<div class="bar">${tabList('Call', tabs, tab.id, (id) => this.showTab(id))}</div>
      ${keyed(`${this.call.id} ${tab.id}`, paneBody(tab.label, content))}`;
  }

  private renderTab(tab: CallTab, detail: CallDetail) {
    const { call, view, services } = this;
    const clipping = clippedNote(detail, () => (this.fullId = call.id));
    const content = tab.render({ call, detail, view, services, clipping });
    const isRebuilt = call.source === 'transcript';
    return [isRebuilt ? notice('info', rebuiltNote(detail.missing)) : nothing, content];
  }
}
