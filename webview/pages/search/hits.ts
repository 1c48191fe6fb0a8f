import './search.css';
import { html, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { SearchHit, SearchSlice } from '../../../src/model/api';
import { localZone } from '../../../src/model/calendar';
import { formatCount, formatWhen, oneLine, plural } from '../../../src/model/format';
import { link } from '../../controls';
import { groupBy } from '../../core/collections';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { chosenSpan } from '../../figures/period';
import { howToStart } from '../../ui/how-to-start';
import { moveAmongButtons } from '../../ui/roving-focus';
import { emptyState, errorState, loadingState } from '../../ui/states';

/** A search pauses after about this many more hits, until the user asks for more. */
const HITS_AT_A_TIME = 300;

/** The tab of the details that shows each kind of text. */
const PANES: Record<SearchHit['where'], string | undefined> = {
  prompt: 'messages',
  system: 'system',
  reply: undefined,
  reasoning: undefined,
  'tool input': undefined,
  'tool result': 'result',
};

@customElement('tp-hits')
export class HitsElement extends PanelElement {
  @property() q = '';
  @property() period: string | undefined;
  @state() private hits: SearchHit[] = [];
  @state() private lastSlice: SearchSlice | undefined;
  @state() private running: AbortController | undefined;
  @state() private error: unknown;

  private readonly sessions = new Query(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/sessions', { limit: 1 }, signal),
    staleOn: (): boolean => this.isHistoryEmpty,
  });

  private get isHistoryEmpty(): boolean {
    return this.sessions.value?.total === 0;
  }

  constructor() {
    super();
    const resume = () => this.error !== undefined && void this.search();
    this.whileConnected(() => this.services.connected.on(resume));
    // Enter in the search box goes to the hits.
    const focusFirst = () => this.querySelector<HTMLElement>('.hit')?.focus();
    this.whileConnected(() => this.services.navigation.stepped.on(focusFirst));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.stop();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has('q') && !changed.has('period')) return;
    this.stop();
    this.hits = [];
    this.lastSlice = undefined;
    if (this.q) void this.search();
  }

  private stop(): void {
    this.running?.abort();
    this.running = undefined;
  }

  private async search(): Promise<void> {
    const { signal } = (this.running = new AbortController());
    const enough = this.hits.length + HITS_AT_A_TIME;
    const span = chosenSpan({ view: 'search', period: this.period });
    this.error = undefined;
    try {
      do {
        const params = { q: this.q, ...span, timeZone: localZone(), cursor: this.lastSlice?.next };
        const slice = await this.services.api.get('/api/search', params, signal);
        signal.throwIfAborted();
        this.lastSlice = slice;
        this.hits = [...this.hits, ...slice.hits];
      } while (this.lastSlice.next !== null && this.hits.length < enough);
    } catch (error) {
      if (signal.aborted) return;
      this.error = error;
    }
    this.running = undefined;
  }

  protected override render() {
    if (this.isHistoryEmpty) return howToStart('search', 'Nothing to search yet', this.services);
    if (!this.q) {
      const scope =
        'Find words in prompts, replies, reasoning, tool input and tool results. Put a phrase in quotes, and narrow it with terms such as tool:Bash or since:2d.';
      return emptyState('search', 'Search your history', scope);
    }
    if (this.error) return errorState(this.error, () => void this.search());
    if (this.lastSlice?.next === null && this.hits.length === 0) {
      const where = this.period ? 'this period' : 'your history';
      return emptyState('search', 'Nothing found', `Nothing in ${where} matches “${this.q}”.`);
    }
    const sessions = [...groupBy(this.hits, (hit) => hit.sessionId).values()];
    return html`${this.renderProgress()} ${this.running ? loadingState() : nothing}
      <div
        class="scroll"
        @keydown=${(event: KeyboardEvent) => moveAmongButtons(event, { ArrowUp: -1, ArrowDown: 1 })}
      >
        ${sessions.map((hits) => this.renderSession(hits))}
      </div>`;
  }

  private renderProgress() {
    const slice = this.lastSlice;
    const found = plural(this.hits.length, 'hit');
    if (slice?.next === null) return html`<p class="search-progress" role="status">${found}</p>`;
    const reach = slice
      ? ` in ${formatCount(slice.searchedSessions)} of ${plural(slice.totalSessions, 'session')}`
      : '';
    return html`<p class="search-progress line" role="status">
      ${found}${reach} so far
      ${this.running ? link('Cancel', () => this.stop()) : link('Keep searching', () => void this.search())}
    </p>`;
  }

  private renderSession(hits: SearchHit[]) {
    const [first] = hits;
    if (!first) return nothing;
    return html`<h2 class="line">
        <span class="ellipsis">${first.sessionTitle}</span>
        <span class="muted">${formatWhen(first.startedAt)}</span>
        <span class="badge">${hits.length}</span>
      </h2>
      ${hits.map((hit, at) => this.renderHit(hit, at))}`;
  }

  private renderHit(
    { sessionId, callId, toolCallId, where, before, match, after }: SearchHit,
    at: number,
  ) {
    const target = toolCallId === null ? { callId } : { toolCallId };
    const place = { view: 'session', sessionId, ...target, pane: PANES[where], mark: this.q };
    const open = () => this.services.navigation.go(place);
    return html`<button class="hit line" data-id="${sessionId} ${at}" @click=${open}>
      <span class="where muted">${where}</span>
      <span class="before"><bdi>${oneLine(before)}</bdi></span
      >${match ? html`<mark>${oneLine(match)}</mark>` : nothing}<span class="after"
        >${oneLine(after)}</span
      >
    </button>`;
  }
}
