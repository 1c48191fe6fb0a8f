import './breakdowns';
import './heatmap';
import './quota';
import './waste';
import { html, nothing, type PropertyValues } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Params } from '../../../src/api/client';
import type { Selection } from '../../../src/model/analytics';
import type { SessionListing } from '../../../src/model/api';
import { costFigure } from '../../../src/model/figures';
import { link } from '../../controls';
import { Query } from '../../core/query';
import { FiguresPage, scopeBar, section, type Questions } from '../../figures/figures-page';
import { lastDays, scopeOf, selectionOf, spanOf } from '../../figures/period';
import { callTiles, tiles } from '../../figures/tiles';
import { bringIntoView } from '../../ui/bring-into-view';
import { figure } from '../../ui/figures';
import { whenLoaded } from '../../ui/states';
import { listTable } from '../../ui/table';
import type { PageDefinition } from '../page';
import { sessionColumns } from '../sessions/columns';
import { setupChangesQuery, setupMarks } from './setup-changes';
import { loadSpend, spendChart } from './spend-chart';

const RECENT_SESSIONS = 5;
/** 53 weeks, whichever day ends them. */
const CALENDAR_DAYS = 371;

@customElement('tp-spend')
export class SpendPage extends FiguresPage {
  private readonly totals = this.figures(1000, (ask) => this.loadTotals(ask));
  private readonly calendar = this.figures(10_000, (ask) =>
    ask.calls({ ...spanOf(lastDays(CALENDAR_DAYS)), by: 'day' }),
  );
  private readonly setupChanges = setupChangesQuery(this);
  private readonly sessions = new Query(this, {
    key: () => [this.place.period, this.place.workspace],
    load: (signal) => this.loadSessions(signal),
    staleOn: (event) => event.type !== 'status',
    restMs: 250,
  });

  private async loadTotals(ask: Questions) {
    const [spend, latency] = await Promise.all([loadSpend(ask, this.period.step), ask.latency()]);
    return { selection: ask.selection, spend, latency };
  }

  private async loadSessions(signal: AbortSignal) {
    const list = async (params: Params<'GET /api/sessions'>) =>
      (await this.services.api.get('/api/sessions', params, signal)).sessions;
    const ended = {
      q: '-status:running -status:waiting',
      sort: 'active',
      limit: RECENT_SESSIONS,
    } as const;
    const [open, recent] = await Promise.all([
      list({ workspace: this.place.workspace, q: '-status:ok -status:error' }),
      list({ ...selectionOf(this.place), ...ended }),
    ]);
    return { open, recent };
  }

  /** A link to one part of the page brings it into view, once what stands above it is there. */
  protected override updated(changed: PropertyValues<this>): void {
    super.updated(changed);
    const { part } = this.place;
    const element = part && this.querySelector(`[data-part="${CSS.escape(part)}"]`);
    if (!element) return;
    requestAnimationFrame(() => bringIntoView(element, 'start'));
    this.services.navigation.update({ part: undefined });
  }

  protected override render() {
    const body = whenLoaded(this.totals, ({ selection, spend, latency }) => {
      const { place } = this;
      const { total, step } = spend;
      const { open = [], recent = [] } = this.sessions.value ?? {};
      const limits = html`<tp-quota data-part="limits"></tp-quota>`;
      if (total.callCount === 0 && open.length === 0) {
        return html`<div class="scroll">
          ${this.renderNothing('calls')}
          <div class="report">${limits}</div>
        </div>`;
      }
      const narrow = (part: Selection) => this.showSessions({ ...selection, ...part });
      const showAll = link('Show all', () => this.showSessions(selection));
      const changes = this.setupChanges.value ?? [];
      const chart = spendChart(spend, narrow, setupMarks(changes, this.services));
      const days = this.calendar.value?.groups;
      return html`<div class="scroll">
        <div class="report">
          ${tiles(callTiles(total, latency), (behind) => this.showSessions(selection, behind))}
          ${section(`Spend per ${step}`, chart, figure(costFigure(total)))}
          <tp-breakdowns data-part="breakdown" .place=${place}></tp-breakdowns>
          ${changes.length > 0 ? html`<tp-setup-changes .changes=${changes}></tp-setup-changes>` : nothing}
          ${limits} ${this.renderSessions('Running', open)}
          ${this.renderSessions('Recent', recent, showAll)}
          <tp-waste .workspace=${place.workspace ?? null}></tp-waste>
          ${days ? html`<tp-heatmap .days=${days} .period=${selection} .open=${narrow}></tp-heatmap>` : nothing}
        </div>
      </div>`;
    });
    return html`${scopeBar(this.place)} ${body}`;
  }

  private renderSessions(title: string, sessions: SessionListing[], tools?: unknown) {
    if (sessions.length === 0) return nothing;
    const open = ({ id }: SessionListing) =>
      this.services.navigation.go({ view: 'session', sessionId: id });
    return section(
      title,
      listTable(`${title} sessions`, sessionColumns(sessions), sessions, open),
      tools,
    );
  }
}

export const spendPage: PageDefinition = {
  view: 'spend',
  label: 'Spend',
  carried: scopeOf,
  render: (place) => html`<tp-spend class="column" .place=${place}></tp-spend>`,
};
