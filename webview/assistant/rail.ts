import './rail.css';
import './settings';
import './rail';
import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { EXAMPLES } from '../../src/assistant/answer';
import { activeProvider } from '../../src/assistant/consult';
import type { FilterValues } from '../../src/model/api';
import type { ChatSettings } from '../../src/model/assistant';
import { iconButton } from '../controls';
import { PanelElement } from '../core/element';
import { Query } from '../core/query';
import { EndFollower } from '../ui/end-follower';
import { sash } from '../ui/sash';
import { whenLoaded } from '../ui/states';
import { Conversation } from './conversation';
import { offered, renderExchange, type RailActions } from './exchange';
import { Suggestions, SUGGESTIONS_ID } from './suggestions';

const MAX_QUESTION_LENGTH = 4000;

/** Stays on the page while it is hidden, so that it keeps its conversation. */
@customElement('tp-assistant')
export class RailElement extends PanelElement {
  @property({ type: Boolean }) shown = false;
  @state() private draft = '';
  @state() private isSettingUp = false;
  private readonly end = new EndFollower();
  private readonly suggestions = new Suggestions();
  private readonly conversation = new Conversation(
    () => this.services,
    () => this.requestUpdate(),
  );

  /** Not before it is shown: reading the editor's secrets may bring up a keychain prompt. */
  private readonly settings = new Query<ChatSettings | null>(this, {
    key: () => [this.shown],
    load: async (signal) =>
      this.shown ? this.services.api.get('/api/assistant', {}, signal) : null,
    keepStale: true,
  });

  /** The names that a question may hold, read anew for each question that is begun. */
  private readonly recorded = new Query<FilterValues>(this, {
    key: () => [this.conversation.exchanges.length],
    isDue: () => this.shown,
    load: (signal) => this.services.api.get('/api/filter-values', {}, signal),
    keepStale: true,
  });

  constructor() {
    super();
    this.whileConnected(() => this.services.navigation.changed.on(() => this.requestUpdate()));
  }

  protected override updated(changed: PropertyValues): void {
    if (!this.shown) return;
    if (changed.has('shown') || changed.has('isSettingUp')) this.querySelector('textarea')?.focus();
    const log = this.querySelector('.log');
    if (log) this.end.keepUp(log);
  }

  protected override render() {
    if (!this.shown) return nothing;
    const { conversation, isSettingUp } = this;
    const setUp = () => (this.isSettingUp = !isSettingUp);
    const isEmpty = conversation.exchanges.length === 0;
    return html`<div class="bar">
        <h2 class="grow">Assistant</h2>
        ${iconButton('clear-all', 'Clear', () => conversation.clear(), { disabled: isEmpty })}
        ${this.services.readOnly ? nothing : iconButton('settings-gear', 'Model', setUp, { pressed: isSettingUp })}
        ${iconButton('close', 'Close the assistant', () => this.close())}
      </div>
      ${isSettingUp ? whenLoaded(this.settings, (value) => this.renderSettings(value)) : this.renderConversation()}`;
  }

  private get actions(): RailActions {
    const provider = this.settings.value ? activeProvider(this.settings.value) : undefined;
    return {
      provider,
      go: (place) => this.services.navigation.go(place),
      ask: (typed) => this.follow(this.conversation.ask(typed, provider)),
      send: (exchange, to) => void this.conversation.send(exchange, to),
      connect: this.services.readOnly ? null : () => (this.isSettingUp = true),
    };
  }

  private renderSettings(settings: ChatSettings | null) {
    if (!settings) return nothing;
    const onChange = (changed: ChatSettings) => {
      this.settings.value = changed;
      this.isSettingUp = false;
    };
    return html`<tp-assistant-settings
      class="scroll"
      .settings=${settings}
      .onChange=${onChange}
    ></tp-assistant-settings>`;
  }

  private renderConversation() {
    const { actions } = this;
    const { exchanges, working } = this.conversation;
    const welcome = html`<article>
      ${offered('These are computed from your history, with no model:', EXAMPLES, actions)}
    </article>`;
    return html`<div
        class="scroll log"
        role="log"
        aria-label="Answers"
        tabindex="0"
        @scroll=${this.onScroll}
      >
        ${exchanges.length === 0 ? welcome : exchanges.map((each) => renderExchange(each, each === working, actions))}
      </div>
      ${this.suggestions.render((question) => this.submit(question))}
      ${this.renderComposer(actions)}`;
  }

  private renderComposer({ provider }: RailActions) {
    const { conversation, suggestions } = this;
    const isInSession = this.services.navigation.place.view === 'session';
    const disabled = this.draft.trim() === '';
    const preview = () => this.follow(conversation.preview(this.takeDraft()));
    return html`<div class="composer">
      <textarea
        rows="2"
        aria-label="Question"
        aria-autocomplete="list"
        aria-controls=${suggestions.isOpen ? SUGGESTIONS_ID : nothing}
        aria-activedescendant=${suggestions.chosenId ?? nothing}
        maxlength=${MAX_QUESTION_LENGTH}
        placeholder=${isInSession ? 'Ask about this session' : 'Ask about your sessions'}
        .value=${live(this.draft)}
        @input=${this.onInput}
        @keydown=${this.onKey}
      ></textarea>
      <div class="line">
        <small class="grow ellipsis muted">${provider?.model ?? 'No model'}</small>
        ${provider ? iconButton('eye', 'Show what would be sent', preview, { disabled }) : nothing}
        ${
          conversation.working
            ? iconButton('debug-stop', 'Stop', () => conversation.stop())
            : iconButton('send', 'Ask', () => this.submit(), { disabled })
        }
      </div>
    </div>`;
  }

  private onInput({ target }: Event): void {
    this.draft = (target as HTMLTextAreaElement).value;
    const { previous } = this.conversation;
    this.suggestions.offerFor(this.draft, {
      recorded: this.recorded.value ?? {},
      now: new Date(),
      previous,
    });
  }

  private onKey(event: KeyboardEvent): void {
    // The keys of the page beside it must not act on what is typed here.
    if (!event.ctrlKey && !event.metaKey && event.key.length === 1) event.stopPropagation();
    if (event.isComposing) return;
    const { key } = event;
    const { suggestions } = this;
    if (key === 'Enter' && !event.shiftKey) this.submit(suggestions.chosen);
    else if (key === 'Escape' && !suggestions.isOpen) this.close();
    else if (key === 'Escape') suggestions.close();
    else if (key === 'ArrowDown' && suggestions.isOpen) suggestions.move(1);
    else if (key === 'ArrowUp' && suggestions.isOpen) suggestions.move(-1);
    else return;
    event.preventDefault();
    this.requestUpdate();
  }

  private onScroll({ target }: Event): void {
    this.end.noteScroll(target as Element);
  }

  private submit(suggestion?: string): void {
    const typed = this.takeDraft();
    if (typed !== '') this.actions.ask(suggestion ?? typed);
  }

  private takeDraft(): string {
    const typed = this.draft.trim();
    this.draft = '';
    this.suggestions.close();
    return typed;
  }

  private follow(work: Promise<void>): void {
    this.end.following = true;
    this.querySelector('textarea')?.focus();
    // A computed answer comes all at once, and is read from its top.
    void work.then(async () => {
      await this.updateComplete;
      const isComputed = this.conversation.exchanges.at(-1)?.sentTo === undefined;
      const latest = this.querySelector<HTMLElement>('.log > :last-child');
      // scrollIntoView would move the editor's frame around the page too.
      if (isComputed) latest?.parentElement?.scrollTo({ top: latest.offsetTop });
    });
  }

  private close(): void {
    this.services.showAssistant(false);
    document.querySelector<HTMLElement>('tp-assistant-toggle button')?.focus();
  }
}

/** The second pane of a `.split`. */
export function assistantRail(shown: boolean): TemplateResult {
  return html`${shown ? sash('Resize the assistant') : nothing}
    <tp-assistant
      class="column"
      role="complementary"
      aria-label="Assistant"
      ?hidden=${!shown}
      .shown=${shown}
    ></tp-assistant>`;
}

/** Pages only name its tag, so in an exported page, which has no rail, it stays empty. */
@customElement('tp-assistant-toggle')
export class ToggleElement extends PanelElement {
  constructor() {
    super();
    this.whileConnected(() => this.services.changed.on(() => this.requestUpdate()));
  }

  protected override render() {
    const pressed = this.services.isAssistantShown;
    const toggle = () => this.services.showAssistant(!pressed);
    return iconButton('comment-discussion', 'Assistant', toggle, { pressed });
  }
}
