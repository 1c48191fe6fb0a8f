import './waste';
import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Params } from '../../../src/api/client';
import type { Selection } from '../../../src/model/analytics';
import type { SessionListing } from '../../../src/model/api';
import { addDays, countDays, localCalendar } from '../../../src/model/calendar';
import { link } from '../../controls';
import { Query } from '../../core/query';
import { FiguresPage, scopeTools, section, type Questions } from '../../figures/figures-page';
import { spanLabel } from '../../figures/labels';
import { lastDays, scopeOf, selectionOf, spanOf } from '../../figures/period';
import { callTiles, tiles } from '../../figures/tiles';
import { whenLoaded } from '../../ui/states';
import { listTable } from '../../ui/table';
import type { PageDefinition } from '../page';
import { sessionColumns } from '../sessions/columns';
import { spendChart } from './bar-chart';

/** More hours than these would be bars too thin to point at. */
const HOURLY_DAYS = 7;
const RECENT_SESSIONS = 8;

@customElement('tp-overview-page')
export class OverviewPage extends FiguresPage {
  private readonly totals = this.figures(1000, (ask) => this.loadTotals(ask));
  private readonly sessions = new Query(this, {
    key: () => [this.place.period, this.place.workspace],
    load: (signal) => this.loadSessions(signal),
    staleOn: (event) => event.type !== 'status',
    restMs: 250,
  });

  /** The days that the chart by the hour is cut to, where the period is too long for it. */
  private get hourlyDays() {
    const { days } = this.period;
    if (days && countDays(days) <= HOURLY_DAYS) return null;
    const { today } = localCalendar();
    const shown = days && days.last < today ? days.last : today;
    const latest = lastDays(HOURLY_DAYS, shown);
    // Early in a month, or in a range that is still to come, they would begin before the period.
    return days && latest.first < days.first
      ? { first: days.first, last: addDays(days.first, HOURLY_DAYS - 1) }
      : latest;
  }

  private async loadTotals(ask: Questions) {
    const [{ total }, latency, hours] = await Promise.all([
      ask.calls({}),
      ask.latency(),
      ask.calls({ ...spanOf(this.hourlyDays), by: 'hour' }),
    ]);
    return { selection: ask.selection, total, latency, hours };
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

  protected override render() {
    return whenLoaded(this.totals, ({ selection, total, latency, hours }) => {
      const { open = [], recent = [] } = this.sessions.value ?? {};
      if (total.callCount === 0 && open.length === 0) return this.renderNothing('calls');
      const showHour = (hour: Selection) => this.showSessions({ ...selection, ...hour });
      const { since, until } = spanOf(this.hourlyDays);
      const hourly = `Spend per hour${since && until ? `, ${spanLabel(since, until)}` : ''}`;
      const showAll = link('Show all', () => this.showSessions(selection));
      return html`<div class="scroll">
        <div class="report">
          ${tiles(callTiles(total, latency), (behind) => this.showSessions(selection, behind))}
          ${section(hourly, spendChart(hours.groups, 'hour', showHour))}
          ${this.renderSessions('Running', open)} ${this.renderSessions('Recent', recent, showAll)}
          <tp-waste .workspace=${this.place.workspace ?? null}></tp-waste>
        </div>
      </div>`;
    });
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

export const overviewPage: PageDefinition = {
  view: 'overview',
  label: 'Overview',
  carried: scopeOf,
  tools: scopeTools,
  render: (place) => html`<tp-overview-page class="column" .place=${place}></tp-overview-page>`,
};
