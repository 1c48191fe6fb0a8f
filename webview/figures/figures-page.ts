import './figures.css';
import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Params } from '../../src/api/client';
import type { Breakdown, CallFigures, Selection } from '../../src/model/analytics';
import { localZone } from '../../src/model/calendar';
import type { Place } from '../../src/model/panel-protocol';
import type { Ms } from '../../src/model/units';
import { button, dropdown } from '../controls';
import { PanelElement } from '../core/element';
import { Query } from '../core/query';
import { howToStart } from '../ui/how-to-start';
import { emptyState } from '../ui/states';
import { nameOf } from './labels';
import { periodOf, scopeOf, selectionOf } from './period';
import { periodChoice } from './period-choice';

const ALL_GROUPS = 1000;
const EVERY_WORKSPACE = '*';

/** Asks for the figures of one selection. `more` adds to it, or replaces a part. */
export function questions(
  { services: { api } }: PanelElement,
  selection: Selection,
  signal: AbortSignal,
) {
  const params = { ...selection, timeZone: localZone(), limit: ALL_GROUPS };
  return {
    selection,
    calls: (more: Params<'GET /api/analytics/calls'>) =>
      api.get('/api/analytics/calls', { ...params, ...more }, signal),
    tools: (more: Params<'GET /api/analytics/tools'>) =>
      api.get('/api/analytics/tools', { ...params, ...more }, signal),
    latency: () => api.get('/api/analytics/latency', { ...selection }, signal),
  };
}

export type Questions = ReturnType<typeof questions>;

/** A page of figures over the workspace and period that its place names. */
export abstract class FiguresPage extends PanelElement {
  @property({ attribute: false }) place!: Place;

  /** Each load reads the clock again, so a page that stays open moves on at midnight. */
  protected figures<T>(restMs: Ms, load: (ask: Questions) => Promise<T>): Query<T> {
    return new Query(this, {
      key: () => [this.place.period, this.place.workspace, this.place.model, this.place.tool],
      load: (signal) => load(questions(this, selectionOf(this.place), signal)),
      staleOn: (event) => event.type !== 'status',
      restMs,
    });
  }

  /** Opens the sessions behind a figure. */
  protected showSessions(selection: Selection, more: Partial<Place> = {}): void {
    this.services.navigation.go({ view: 'sessions', ...selection, ...more });
  }

  protected showPage(place: Place): void {
    this.services.navigation.go({ ...scopeOf(this.place), ...place });
  }

  protected get period() {
    return periodOf(this.place);
  }

  protected renderNothing(what: string): TemplateResult {
    const widen = () => this.services.navigation.update({ period: 'all', workspace: undefined });
    if (this.period.days !== null || this.place.workspace) {
      return emptyState(
        'graph',
        `No ${what} in this period`,
        'Choose a longer period, or run a coding agent in a new terminal.',
        button('Show all history', widen),
      );
    }
    return howToStart('graph', `No ${what} yet`, this.services);
  }
}

/** Chooses the place's workspace and period. */
@customElement('tp-scope')
export class ScopeElement extends PanelElement {
  @property({ attribute: false }) place!: Place;
  /** Savings starts at the window's folder, so all folders is a choice too. */
  @property({ type: Boolean }) startsAtFolder = false;
  private readonly workspaces: Query<Breakdown<CallFigures>> = new Query(this, {
    key: () => [],
    load: (signal) => questions(this, {}, signal).calls({ by: 'workspace' }),
    staleOn: (event) => event.type !== 'status',
    restMs: 10_000,
  });

  protected override render() {
    const { navigation } = this.services;
    const chosen = this.place.workspace || EVERY_WORKSPACE;
    const groups = this.workspaces.value?.groups ?? [];
    const choices = groups.map(({ key, title }) => {
      return { value: key, label: title ?? nameOf('workspace', key) };
    });
    if (chosen !== EVERY_WORKSPACE && !choices.some(({ value }) => value === chosen)) {
      choices.push({ value: chosen, label: nameOf('workspace', chosen) });
    }
    choices.sort((first, second) => first.label.localeCompare(second.label));
    choices.unshift({ value: EVERY_WORKSPACE, label: 'All workspaces' });
    const every = this.startsAtFolder ? '' : undefined;
    const chooseWorkspace = (path: string) =>
      navigation.update({ workspace: path === EVERY_WORKSPACE ? every : path });
    return html`${dropdown('Workspace', choices, chosen, chooseWorkspace)}
    ${periodChoice(navigation, periodOf(this.place))}`;
  }
}

export function scopeTools(place: Place): TemplateResult {
  return html`<tp-scope class="line" .place=${place}></tp-scope>`;
}

/** The row of choices at the top of a page of figures. */
export function scopeBar(place: Place): TemplateResult {
  return html`<div class="bar">${scopeTools(place)}</div>`;
}

export function section(title: string, body: unknown, tools: unknown = nothing): TemplateResult {
  return html`<section aria-label=${title}>
    <div class="line heading">
      <h2 class="grow">${title}</h2>
      ${tools}
    </div>
    ${body}
  </section>`;
}
