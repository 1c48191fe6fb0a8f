import '../../ui/filter-box';
import './details/details';
import './page.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { RefusedError } from '../../../src/api/client';
import type { EngineEvent } from '../../../src/model/api';
import type { Place } from '../../../src/model/panel-protocol';
import { SECOND } from '../../../src/model/units';
import { memo } from '../../core/collections';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { sash } from '../../ui/sash';
import { emptyState, whenLoaded } from '../../ui/states';
import { tabList } from '../../ui/tabs';
import type { PageDefinition } from '../page';
import { changesTab } from './changes/changes-tab';
import { conversationTab } from './conversation/conversation';
import { backButton, sessionHeader } from './header';
import { loadMatches, matchCount, nextMatch } from './matches';
import { contextTab } from './profile/context-tab';
import { costTab } from './profile/cost-tab';
import { findingsTab } from './profile/findings-tab';
import { NO_SELECTION, selectionKey } from './selection';
import { timelineTab } from './timeline/timeline';
import { loadTrace, readRange, writeRange, type Trace } from './trace';
import type { SessionView, SessionTab } from './view';

/** Owns one session's live trace and time range, and shares them with its tabs. */
@customElement('tp-session')
export class SessionElement extends PanelElement {
  @property({ attribute: false }) place!: Place;
  private readonly rangeOf = memo(readRange);
  @state() private now = Date.now();

  private readonly trace = new Query<Trace>(this, {
    key: () => [],
    load: (signal, previous) => loadTrace(this.services.api, this.sessionId, previous, signal),
    staleOn: (event) => this.concerns(event),
    restMs: 30,
  });

  private readonly found = new Query(this, {
    key: () => [this.place.q],
    load: (signal) => loadMatches(this.services.api, this.sessionId, this.place.q, signal),
    staleOn: (event) => Boolean(this.place.q) && this.concerns(event),
    keepStale: true,
    restMs: 250,
  });

  private readonly findings = new Query(this, {
    key: () => [],
    load: (signal) =>
      this.services.api.get('/api/sessions/:id/findings', { id: this.sessionId }, signal),
    staleOn: (event) => this.concerns(event),
    // The engine answers one request at a time, and the trace must come first.
    isDue: () => this.trace.value !== undefined,
    restMs: SECOND,
    yields: true,
  });

  constructor() {
    super();
    this.whileConnected(() => this.services.events.on((event) => this.followMerge(event)));
    this.whileConnected(() => this.services.changed.on(() => this.requestUpdate()));
    this.whileConnected(() => this.services.navigation.stepped.on((by) => this.step(by)));
    this.whileConnected(() => {
      const timer = setInterval(() => this.tick(), SECOND);
      return () => clearInterval(timer);
    });
  }

  private get sessionId(): string {
    return this.trace.value?.session.id ?? this.place.sessionId ?? '';
  }

  private concerns(event: EngineEvent): boolean {
    return event.type !== 'status' && event.sessionId === this.sessionId;
  }

  private followMerge(event: EngineEvent): void {
    if (event.type === 'session-removed' && event.mergedInto && this.concerns(event)) {
      this.services.navigation.update({ sessionId: event.mergedInto });
    }
  }

  /** The Context tab opens on the selected call, if there is one, and not on an earlier choice. */
  private showTab(tab: string): void {
    const { callId, step } = this.place;
    this.services.navigation.update({ tab, step: callId ? undefined : step });
  }

  private step(by: number): void {
    if (!this.trace.value) return;
    const view = this.viewOf(this.trace.value);
    view.select(nextMatch(view, by));
  }

  private tick(): void {
    const isLive = this.trace.value?.session.status === 'running';
    if (isLive && this.services.connection === 'up') this.now = Date.now();
  }

  protected override render() {
    const { value, error } = this.trace;
    const isGone = error instanceof RefusedError && error.status === 404;
    const content = isGone
      ? emptyState('trash', 'This session is not in the history', 'It may have been deleted.')
      : whenLoaded(this.trace, (trace) => this.renderSession(this.viewOf(trace)));
    const hasHeader = value && !isGone;
    return html`${hasHeader ? nothing : html`<div class="bar">${backButton(this.services)}</div>`}
    ${content}`;
  }

  private viewOf(trace: Trace): SessionView {
    return {
      trace,
      findings: this.findings,
      now: this.now,
      selection: this.place,
      range: this.rangeOf(this.place.range),
      matches: this.found.value ?? null,
      select: (selection) => this.services.navigation.update({ ...NO_SELECTION, ...selection }),
      setRange: (range) => this.services.navigation.update({ range: writeRange(range) }),
    };
  }

  private renderSession(view: SessionView) {
    const tab = sessionTabOf(this.place.tab);
    const tabs = SESSION_TABS.map((each) => ({ ...each, badge: each.badgeOf?.(view) }));
    const details = html`${sash('Resize details')}
      <tp-details role="complementary" aria-label="Details" .view=${view}></tp-details>`;
    return html`${sessionHeader(view, this.services)}
      <div class="bar">
        ${tabList('Session', tabs, tab.id, (id) => this.showTab(id))}
        <span class="grow"></span>
        <span class="muted" role="status"
          >${this.found.error ? 'The filter could not be applied' : matchCount(view)}</span
        >
      </div>
      <div class="split">
        <div class="column tab-panel" role="tabpanel" aria-label=${tab.label}>
          ${tab.render(view)}
        </div>
        ${selectionKey(view.selection) ? details : nothing}
      </div>`;
  }
}

export const sessionPage: PageDefinition = {
  view: 'session',
  under: 'sessions',
  tools: ({ q = '' }) =>
    html`<tp-filter-box label="Filter this session" .value=${q}></tp-filter-box>`,
  render: (place) =>
    keyed(place.sessionId, html`<tp-session class="column" .place=${place}></tp-session>`),
};

/** Every tab of a session, in order. */
export const SESSION_TABS: readonly SessionTab[] = [
  timelineTab,
  conversationTab,
  changesTab,
  costTab,
  contextTab,
  findingsTab,
];

export function sessionTabOf(id: string | undefined): SessionTab {
  return SESSION_TABS.find((tab) => tab.id === id) ?? timelineTab;
}
