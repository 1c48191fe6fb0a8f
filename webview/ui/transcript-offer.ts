import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import {
  describeFound,
  foundToOffer,
  TRANSCRIPT_ANSWERS,
  TRANSCRIPT_OFFER,
  type TranscriptMode,
} from '../../src/model/transcript-choice';
import { button, link } from '../controls';
import { PanelElement } from '../core/element';
import { Query } from '../core/query';
import type { Services } from '../core/services';
import { attempt } from './questions';
import { emptyState, notice } from './states';

export function chooseTranscripts({ api }: Services, value: TranscriptMode): void {
  attempt(() => api.send('PATCH /api/settings', { body: { key: 'transcripts', value } }));
}

/** Offers the sessions that agents have saved: in place of an empty list, or in a line above one. */
@customElement('tp-transcript-offer')
export class TranscriptOffer extends PanelElement {
  /** What an empty list shows when there is nothing to offer. */
  @property({ attribute: false }) empty?: unknown;
  private readonly status = new Query(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/status', {}, signal),
    staleOn: (event) => event.type === 'status',
    restMs: 500,
  });

  protected override render() {
    const { services, empty } = this;
    if (!this.status.value && !this.status.error) return nothing;
    const found = services.facts.isGuest ? 0 : foundToOffer(this.status.value?.transcripts);
    if (found === 0) return empty ?? nothing;

    if (empty === undefined) {
      const links = TRANSCRIPT_ANSWERS.map(({ mode, label }, at) => {
        return html`${at > 0 ? ' · ' : ' '}${link(label, () => chooseTranscripts(services, mode))}`;
      });
      return notice('info', html`${describeFound(found)}${links}`);
    }
    const buttons = TRANSCRIPT_ANSWERS.map(({ mode, label }) => {
      const appearance = mode === 'on' ? 'primary' : 'secondary';
      return button(label, () => chooseTranscripts(services, mode), appearance);
    });
    const explanation = `${describeFound(found)} ${TRANSCRIPT_OFFER}`;
    return emptyState('history', 'Start with your past sessions', explanation, buttons);
  }
}
