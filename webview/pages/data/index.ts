import '../../styles/setup.css';
import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { NONE } from '../../../src/model/analytics';
import { formatBytes, formatCount, formatWhen } from '../../../src/model/format';
import type { WorkspaceStorage } from '../../../src/model/storage';
import {
  describeTranscripts,
  TRANSCRIPT_ANSWERS,
  type TranscriptStatus,
} from '../../../src/model/transcript-choice';
import { button, link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { section } from '../../figures/figures-page';
import { nameOf } from '../../figures/labels';
import { tiles, type Tile } from '../../figures/tiles';
import { whenLoaded } from '../../ui/states';
import { listTable, rowOpener, type Column } from '../../ui/table';
import { chooseTranscripts } from '../../ui/transcript-offer';
import type { PageDefinition } from '../page';
import { removeAll } from '../sessions/actions';
import { limits, type LimitsView } from './limits';

interface DataView extends LimitsView {
  transcripts: TranscriptStatus | undefined;
}

function storedSection({ storage, services }: DataView) {
  const { journalBytes, indexBytes, sessionCount, pinnedCount, callCount, oldestAt } = storage;
  const totals: Tile[] = [
    {
      label: 'On disk',
      value: formatBytes(journalBytes + indexBytes),
      detail: `${formatBytes(indexBytes)} of it the index`,
      behind: { sort: 'calls' },
    },
    {
      label: 'Sessions',
      value: formatCount(sessionCount),
      detail: `${formatCount(pinnedCount)} pinned`,
    },
    {
      label: 'Calls',
      value: formatCount(callCount),
      detail: oldestAt === null ? '' : `since ${formatWhen(oldestAt)}`,
      behind: { order: 'asc' },
    },
  ];
  const folder = html`<p class="prose muted folder">${storage.dataDir}</p>`;
  const open = (behind: object) => services.navigation.go({ view: 'sessions', ...behind });
  return section('Stored', [tiles(totals, open), folder]);
}

function limitsSection(view: DataView) {
  return section('Retention', limits(view));
}

function transcriptsSection({ transcripts, services, isFixed }: DataView) {
  if (!transcripts || isFixed) return nothing;
  const others = TRANSCRIPT_ANSWERS.filter(({ mode }) => mode !== transcripts.mode);
  const body = html`<div class="prose">
    <p>${describeTranscripts(transcripts).join(' ')} What is stored stays until you delete it.</p>
    <div class="actions">
      ${others.map(({ mode, label }) => button(label, () => chooseTranscripts(services, mode)))}
    </div>
  </div>`;
  return section('Transcripts', body);
}

function keptCell({ workspace, figuresOnlyUnder }: WorkspaceStorage, view: DataView) {
  const keepsText = figuresOnlyUnder === null;
  const kept = keepsText ? 'Everything' : 'Figures only';
  if (workspace === null || view.isFixed) return kept;
  const folder = figuresOnlyUnder ?? workspace;
  const toggle = () => view.services.act({ type: 'keep-figures-only', folder, on: keepsText });
  return html`<span class="from-medium">${kept} · </span>
    ${link(keepsText ? 'Keep figures only' : 'Keep text again', toggle)}`;
}

function workspacesSection(view: DataView) {
  const { storage, services } = view;
  if (storage.workspaces.length === 0) return nothing;
  const rows = storage.workspaces.map((row) => ({ ...row, id: row.workspace ?? NONE }));
  const columns: Column<(typeof rows)[number]>[] = [
    {
      label: 'Workspace',
      cell: ({ id, name }) =>
        html`<div class="line">${rowOpener(name ?? nameOf('workspace', id), id)}</div>`,
    },
    { label: 'Keeps', cell: (row) => keptCell(row, view) },
    {
      label: 'Sessions',
      width: 80,
      numeric: true,
      from: 'medium',
      cell: (row) => formatCount(row.sessionCount),
    },
    { label: 'Size', width: 90, numeric: true, cell: (row) => formatBytes(row.journalBytes) },
  ];
  const open = ({ id }: { id: string }) =>
    services.navigation.go({ view: 'sessions', workspace: id });
  return section('Workspaces', [
    html`<p class="prose">
      A workspace that keeps figures only stores the usage, cost and tree of its new calls, and none
      of their text. What is stored already stays until you delete it.
    </p>`,
    listTable('Workspaces', columns, rows, open),
  ]);
}

function filesSection({ storage, services }: DataView) {
  const exportAll = () => services.act({ type: 'export', selection: {}, title: 'All sessions' });
  const body = html`<div class="prose">
    <p>
      A .tracepane file moves sessions to another machine whole. HAR from a browser or mitmproxy can
      be imported too.
    </p>
    <div class="actions">
      ${storage.sessionCount > 0 ? button('Export all…', exportAll) : nothing}
      ${services.readOnly ? nothing : button('Import…', () => services.act({ type: 'import' }))}
    </div>
  </div>`;
  return section('Export and import', body);
}

function deleteSection({ storage, services }: DataView) {
  if (services.readOnly || storage.journalBytes === 0) return nothing;
  const remove = () => removeAll(services, storage.sessionCount);
  const list = link('filter the sessions', () => services.navigation.go({ view: 'sessions' }));
  const body = html`<div class="prose">
    <p>To delete only some, ${list} and use the bin above the list.</p>
    <div class="actions">${button('Delete all…', remove)}</div>
  </div>`;
  return section('Delete', body);
}

/** The parts of the page, from the top. */
const DATA_SECTIONS: ((view: DataView) => unknown)[] = [
  storedSection,
  limitsSection,
  transcriptsSection,
  workspacesSection,
  filesSection,
  deleteSection,
];

@customElement('tp-data')
export class DataPage extends PanelElement {
  private readonly answer = new Query(this, {
    key: () => [],
    load: (signal) =>
      Promise.all([
        this.services.api.get('/api/storage', {}, signal),
        this.services.api.get('/api/status', {}, signal),
      ]),
    // A change of settings comes as a status.
    staleOn: () => true,
    restMs: 1000,
  });

  protected override render() {
    return whenLoaded(this.answer, ([storage, { demo, overriddenLimits, transcripts }]) => {
      const { services } = this;
      // The settings are those of the real history, which the demo must not touch.
      const isFixed = demo || services.readOnly || services.facts.isGuest === true;
      const view = { storage, services, isFixed, overriddenLimits, transcripts };
      return html`<div class="scroll">
        <div class="report narrow">${DATA_SECTIONS.map((render) => render(view))}</div>
      </div>`;
    });
  }
}

export const dataPage: PageDefinition = {
  view: 'data',
  label: 'Data',
  render: () => html`<tp-data class="column"></tp-data>`,
};
