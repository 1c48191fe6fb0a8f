import { html } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Conversation } from '../../../../src/model/api';
import type { Call } from '../../../../src/model/trace';
import { clippedNote } from '../../../content/clipping';
import { ContentElement } from '../../../content/sought';
import { groupBy } from '../../../core/collections';
import { Query } from '../../../core/query';
import { whenLoaded } from '../../../ui/states';
import type { SessionView } from '../view';
import { renderStep } from './entries';

/** A few consecutive steps of one agent, loaded together and again when any of them changes. */
@customElement('tp-passage')
export class Passage extends ContentElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) steps: Call[] = [];
  @state() private full = false;

  private readonly conversation = new Query<Conversation>(this, {
    key: () => [this.steps[0]?.id],
    version: () => this.progress,
    staleOn: (event) => event.type === 'call' && this.steps.some(({ id }) => id === event.callId),
    load: (signal) => {
      const [first] = this.steps;
      const { id } = this.view.trace.session;
      const params = {
        id,
        agent: first?.agentId,
        cursor: first?.id,
        limit: this.steps.length,
        full: this.isFull,
      };
      return this.services.api.get('/api/sessions/:id/conversation', params, signal);
    },
    restMs: 100,
  });

  /** A sought phrase may lie in what would be cut. */
  private get isFull(): boolean {
    return this.full || this.sought !== null;
  }

  /** Changes when a step is added or ends, or one of its tools gets a result. */
  private get progress(): string {
    const ids = new Set(this.steps.map(({ id }) => id));
    const tools = [...this.view.trace.toolCalls.values()].filter(({ callId }) => ids.has(callId));
    return [
      this.isFull,
      ...this.steps.map((step) => step.outcome),
      ...tools.map((tool) => tool.status),
    ].join();
  }

  protected override render() {
    return whenLoaded(this.conversation, (conversation) => {
      const entries = groupBy(conversation.entries, (entry) => entry.callId);
      const context = { view: this.view, services: this.services };
      const steps = this.steps.map((step) => renderStep(step, entries.get(step.id) ?? [], context));
      return html`${steps} ${clippedNote(conversation, () => (this.full = true))}`;
    });
  }
}
