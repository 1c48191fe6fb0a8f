import { html, type TemplateResult } from 'lit';
import type { Breakdown, TimeStep, Selection } from '../../../src/model/analytics';
import { FiguresPage, scopeTools, type Questions } from '../../figures/figures-page';
import { nameOf } from '../../figures/labels';
import { backButton } from '../session/header';
import { ranking, type FigureColumn } from './ranking';

const TOP_SESSIONS = 50;

interface Uses<Figures> {
  series: Breakdown<Figures>;
  sessions: Breakdown<Figures>;
  workspaces: Breakdown<Figures>;
}

/** The page of one model or one tool. */
export abstract class SubjectPage extends FiguresPage {
  protected async loadUses<Figures>(
    ask: Questions,
    breakDown: (params: {
      by: TimeStep | 'session' | 'workspace';
      limit?: number;
    }) => Promise<Breakdown<Figures>>,
  ) {
    const [series, sessions, workspaces, latency] = await Promise.all([
      breakDown({ by: this.period.step }),
      breakDown({ by: 'session', limit: TOP_SESSIONS }),
      breakDown({ by: 'workspace' }),
      ask.latency(),
    ]);
    return { selection: ask.selection, series, sessions, workspaces, latency };
  }

  protected renderHeader(dimension: 'model' | 'tool'): TemplateResult {
    return html`<header class="bar">
      <div class="line page-title">
        ${backButton(this.services)}
        <h1 class="ellipsis">${nameOf(dimension, this.place[dimension] ?? '')}</h1>
        <span class="muted">${dimension}</span>
      </div>
      ${scopeTools(this.place)}
    </header>`;
  }

  protected renderUses<Figures>(
    { selection, sessions, workspaces }: Uses<Figures> & { selection: Selection },
    columns: FigureColumn<Figures>[],
    q?: string,
  ): TemplateResult[] {
    return [
      ranking({
        dimension: 'session',
        title: 'Sessions',
        noun: 'Session',
        breakdown: sessions,
        columns,
        open: (sessionId) => this.services.navigation.go({ view: 'session', sessionId, q }),
      }),
      ranking({
        dimension: 'workspace',
        title: 'Workspaces',
        noun: 'Workspace',
        breakdown: workspaces,
        columns,
        open: (workspace) => this.showSessions({ ...selection, workspace }),
      }),
    ];
  }
}
