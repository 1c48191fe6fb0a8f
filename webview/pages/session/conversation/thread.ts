import './passage';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { plural } from '../../../../src/model/format';
import { link } from '../../../controls';
import { memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { selectionKey } from '../selection';
import { storyOf } from '../trace';
import type { SessionView } from '../view';
import { selectedStep } from './subagents';

const STEPS_PER_PASSAGE = 25;

export type Edge = 'start' | 'end';

/** One agent's conversation: a run of passages that grows at either end. */
@customElement('tp-thread')
export class Thread extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @property() agentId = '';
  @property({ attribute: false }) startsAtEnd = false;
  @state() private first = 0;
  @state() private last = 0;
  private readonly storyOf = memo(storyOf);
  private selected = '';
  private finalPassage = 0;
  private readonly endWatcher = new IntersectionObserver((entries) => {
    if (entries.at(-1)?.isIntersecting) this.onEndInView();
  });

  protected override willUpdate(): void {
    const story = this.storyOf(this.view.trace, this.agentId);
    const finalPassage = Math.max(0, Math.ceil(story.length / STEPS_PER_PASSAGE) - 1);
    const kept = Math.min(this.keptPassages[this.agentId] ?? 0, finalPassage);
    if (!this.hasUpdated && this.startsAtEnd) this.show(finalPassage - 1, finalPassage);
    else if (!this.hasUpdated) this.show(kept, kept);
    else if (this.last === this.finalPassage) this.last = finalPassage;
    this.finalPassage = finalPassage;

    const selected = selectionKey(this.view.selection);
    if (selected === this.selected) return;
    this.selected = selected;
    const passage = Math.floor(selectedStep(this.view, this.agentId, story) / STEPS_PER_PASSAGE);
    if (passage >= 0 && (passage < this.first || passage > this.last)) this.show(passage, passage);
  }

  /** Reads on when the user reaches the end of what is shown. */
  protected override updated(): void {
    const end = this.querySelector(':scope > .end');
    this.endWatcher.disconnect();
    if (end) this.endWatcher.observe(end);
  }

  private onEndInView(): void {
    // While a passage loads it has no height, and the end is in view for that alone.
    if (!this.querySelector(':scope > tp-passage > .progress'))
      this.show(this.first, this.last + 1);
  }

  private goTo(edge: Edge): void {
    const passage = edge === 'end' ? this.finalPassage : 0;
    this.show(passage, passage);
    // A subagent's thread is only a part of what scrolls.
    if (this.closest('.subagent')) return;
    this.dispatchEvent(new CustomEvent('tp-go-to', { detail: edge, bubbles: true }));
  }

  private show(first: number, last: number): void {
    this.first = Math.max(0, first);
    this.last = last;
    if (this.first === (this.keptPassages[this.agentId] ?? 0)) return;
    const passages = { ...this.keptPassages, [this.agentId]: this.first };
    this.services.navigation.notePosition({ passages });
  }

  private get keptPassages(): Record<string, number> {
    return this.services.navigation.position.passages ?? {};
  }

  protected override render() {
    const { view, first, last, finalPassage } = this;
    const story = this.storyOf(view.trace, this.agentId);
    const passages = Array.from(
      { length: last - first + 1 },
      (_, index) => (first + index) * STEPS_PER_PASSAGE,
    );
    const earlier = html`<p class="actions more">
      <span class="muted">${plural(first * STEPS_PER_PASSAGE, 'earlier step')}</span>
      ${link('Show earlier', () => this.show(first - 1, last))}
      ${link('Go to the start', () => this.goTo('start'))}
    </p>`;
    const later = html`<div class="end"></div>
      <p class="actions more later">
        <span class="muted"
          >${plural(story.length - (last + 1) * STEPS_PER_PASSAGE, 'later step')}</span
        >
        ${link('Show later', () => this.show(first, last + 1))}
        ${link('Go to the end', () => this.goTo('end'))}
      </p>`;
    const passage = (start: number) =>
      html`<tp-passage
        .view=${view}
        .steps=${story.slice(start, start + STEPS_PER_PASSAGE)}
      ></tp-passage>`;
    return html`${first > 0 ? earlier : nothing} ${repeat(passages, (start) => start, passage)}
    ${last < finalPassage ? later : nothing}`;
  }
}
