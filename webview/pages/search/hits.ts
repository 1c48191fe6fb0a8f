import './search.css';
import { html, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { SearchHit, SearchSlice } from '../../../src/model/api';
import { localZone } from '../../../src/model/calendar';
import { formatCount, formatWhen, oneLine, plural } from '../../../src/model/format';
import { link } from '../../controls';
import { groupBy } from '../../core/collections';
import { PanelElement } from '../../core/element';
import { emptyState, errorState, loadingState } from '../../ui/states';

/** A search pauses after about this many more hits, until the user asks for more. */
const HITS_AT_A_TIME = 300;

@customElement('tp-hits')
export class HitsElement extends PanelElement {
  @property() q = '';
  @state() private hits: SearchHit[] = [];
  @state() private lastSlice: SearchSlice | undefined;
  @state() private running: AbortController | undefined;
  @state() private error: unknown;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.stop();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has('q')) return;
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
    this.error = undefined;
    try {
      do {
        const params = { q: this.q, timeZone: localZone(), cursor: this.lastSlice?.next };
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
    if (!this.q) {
      const scope = 'Prompts, replies, reasoning, tool input and tool results, newest first.';
      return emptyState('search', 'Search all history', scope);
    }
    if (this.error) return errorState(this.error, () => void this.search());
    if (this.lastSlice?.next === null && this.hits.length === 0) {
      return emptyState('search', 'Nothing found', `No recorded text holds “${this.q}”.`);
    }
    const sessions = [...groupBy(this.hits, (hit) => hit.sessionId).values()];
    return html`${this.renderProgress()} ${this.running ? loadingState() : nothing}
      <div class="scroll">${sessions.map((hits) => this.renderSession(hits))}</div>`;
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
      ${hits.map((hit) => this.renderHit(hit))}`;
  }

  private renderHit({ sessionId, callId, toolCallId, where, before, match, after }: SearchHit) {
    const target = toolCallId === null ? { callId } : { toolCallId };
    const open = () => this.services.navigation.go({ view: 'session', sessionId, ...target });
    return html`<button class="hit line" @click=${open}>
      <span class="where muted">${where}</span>
      <span class="before"><bdi>${oneLine(before)}</bdi></span
      ><mark>${oneLine(match)}</mark><span class="after">${oneLine(after)}</span>
    </button>`;
  }
}
