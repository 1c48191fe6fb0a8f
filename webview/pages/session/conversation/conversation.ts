import './conversation.css';
import './thread';
import { html } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { Revealer } from '../../../content/reveal';
import { soughtIn } from '../../../content/sought';
import { PanelElement } from '../../../core/element';
import { EndFollower } from '../../../ui/end-follower';
import { emptyState } from '../../../ui/states';
import { selectionKey } from '../selection';
import { isLive, storyOf } from '../trace';
import type { SessionTab, SessionView } from '../view';
import type { Edge } from './thread';

/** The session as it reads. While the user is at its end, it follows what arrives. */
@customElement('tp-conversation')
export class ConversationElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  private readonly end = new EndFollower();
  private readonly revealer = new Revealer(
    this,
    () => this.querySelector('.selected mark') ?? this.querySelector('.selected'),
  );
  private selected = '';
  private startsAtEnd = false;

  constructor() {
    super();
    this.addEventListener('scroll', () => this.noteScroll());
    // What the user unfolds should stay where they clicked.
    this.addEventListener('click', () => (this.end.following = false), { capture: true });
    this.addEventListener('tp-go-to', (event) => this.goTo((event as CustomEvent<Edge>).detail));
  }

  private noteScroll(): void {
    // The end of what has loaded so far is not the conversation's.
    const hasMore = this.querySelector(':scope > * > tp-thread > .later, tp-passage > .progress');
    if (hasMore && !this.end.following) this.end.restart(this, false);
    else this.end.noteScroll(this);
    this.toggleAttribute('data-following', this.end.following && isLive(this.view.trace));
  }

  /** The end is held while its passage loads, and then followed. */
  private goTo(edge: Edge): void {
    this.focus({ preventScroll: true });
    this.scrollTop = edge === 'end' ? this.scrollHeight : 0;
    this.end.restart(this, edge === 'end');
  }

  protected override updated(): void {
    const selected = selectionKey(this.view.selection);
    if (selected && selected !== this.selected) this.end.following = false;
    this.selected = selected;
    this.revealer.aim([selected, soughtIn(this.services.navigation.place)].join());
  }

  protected override willUpdate(): void {
    if (this.hasUpdated) return;
    const { trace, selection } = this.view;
    const hasPlace = this.services.navigation.position.tops?.[this.localName] !== undefined;
    this.end.following = this.startsAtEnd = isLive(trace) && !selectionKey(selection) && !hasPlace;
  }

  protected override firstUpdated(): void {
    this.whileConnected(() => {
      const observer = new ResizeObserver(() => {
        this.noteScroll();
        this.end.keepUp(this);
      });
      for (const child of this.children) observer.observe(child);
      return () => observer.disconnect();
    });
  }

  protected override render() {
    const { view, startsAtEnd } = this;
    const threads = [...view.trace.agents.values()]
      .filter(({ id, parentId }) => parentId === null && storyOf(view.trace, id).length > 0)
      .map(
        ({ id }) =>
          html`<tp-thread .view=${view} .agentId=${id} .startsAtEnd=${startsAtEnd}></tp-thread>`,
      );
    const none = emptyState(
      'comment-discussion',
      'No conversation',
      'This session made only background calls, such as for a title. The timeline lists them.',
    );
    return html`<div class="reading">${threads.length > 0 ? threads : none}</div>`;
  }
}

export const conversationTab: SessionTab = {
  id: 'conversation',
  label: 'Conversation',
  render: (view) =>
    html`<tp-conversation
      class="scroll"
      role="group"
      aria-label="Messages"
      tabindex="0"
      .view=${view}
    ></tp-conversation>`,
};
