import { html } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { renderMessage } from '../../../content/blocks';
import { clippedNote } from '../../../content/clipping';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { Pager } from '../../../ui/pager';
import { whenLoaded } from '../../../ui/states';

const PAGE_SIZE = 40;

/** Every message of a request, a page at a time. */
@customElement('tp-history')
export class HistoryElement extends PanelElement {
  @property() callId = '';
  @state() private full = false;
  private readonly pager = new Pager(this, PAGE_SIZE, () => this.callId);
  private readonly page = new Query(this, {
    key: () => [this.callId, this.pager.cursor, this.full],
    load: (signal) => {
      const params = {
        id: this.callId,
        limit: PAGE_SIZE,
        cursor: this.pager.cursor,
        full: this.full,
      };
      return this.services.api.get('/api/calls/:id/messages', params, signal);
    },
    keepStale: true,
  });

  protected override render() {
    return whenLoaded(
      this.page,
      (page) =>
        html`${this.pager.render(page)} ${clippedNote(page, () => (this.full = true))}
        ${page.messages.map(renderMessage)}`,
    );
  }
}
