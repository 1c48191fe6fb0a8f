import '../../styles/index.css';
import '../browser/themes.css';
import { ContextProvider } from '@lit/context';
import { html, nothing } from 'lit';
import { costFigure, tokensFigure } from '../../../src/model/figures';
import { formatWhen, plural } from '../../../src/model/format';
import type { Session } from '../../../src/model/trace';
import { PanelElement } from '../../core/element';
import { Services, servicesContext } from '../../core/services';
import { sessionPage } from '../../pages/session';
import { figure } from '../../ui/figures';
import { icon } from '../../ui/icon';
import { listTable, rowOpener, type Column } from '../../ui/table';
import { addFrame } from '../browser/frame';
import { restoreTheme } from '../browser/theme';
import { FileTransport } from './file-transport';
import { embeddedSessions } from './sessions';

const COLUMNS: Column<Session>[] = [
  { label: 'Session', cell: ({ title }) => rowOpener(title) },
  { label: 'Client', width: 110, from: 'wide', cell: ({ client }) => client },
  { label: 'Started', width: 130, from: 'medium', cell: ({ startedAt }) => formatWhen(startedAt) },
  { label: 'Tokens', width: 76, numeric: true, cell: (row) => figure(tokensFigure(row)) },
  { label: 'Cost', width: 112, numeric: true, cell: (row) => figure(costFigure(row)) },
];

const sessions = embeddedSessions();

/** The app of an exported page: a session's own page, and a list of those that the file holds. */
class Viewer extends PanelElement {
  constructor() {
    super();
    this.whileConnected(() => this.services.navigation.changed.on(() => this.requestUpdate()));
  }

  protected override render() {
    const { navigation } = this.services;
    const open = ({ id }: Session) => navigation.go({ view: 'session', sessionId: id });
    const rows = sessions.map(({ summary }) => summary).reverse();
    const isOpen = navigation.place.view === 'session';
    const session = () =>
      html`<div class="bar">${sessionPage.tools?.(navigation.place)}</div>
        ${sessionPage.render(navigation.place)}`;
    return html`<main class="column">
      ${isOpen ? session() : listTable('Sessions', COLUMNS, rows, open)}
    </main>`;
  }
}

function maskingNote() {
  const count = document.querySelector<HTMLMetaElement>('meta[name="masked"]')?.content;
  if (count === undefined) return nothing;
  return html`<span class="line"
    >${icon('eye-closed')} ${plural(Number(count), 'secret')} masked</span
  >`;
}

/** Set where the editor shows a `.tracepane` file with this page. */
const { acquireVsCodeApi } = window as {
  acquireVsCodeApi?: () => { postMessage(message: 'import'): void };
};
const editor = acquireVsCodeApi?.();

function importButton() {
  return html`<button class="line" @click=${() => editor?.postMessage('import')}>
    ${icon('add')} Import into history
  </button>`;
}

restoreTheme();
if (editor) {
  const isLight = document.body.className.includes('-light');
  document.documentElement.dataset.theme = isLight ? 'light' : 'dark';
}
addFrame(editor ? importButton() : maskingNote(), !editor);
new ContextProvider(document.body, {
  context: servicesContext,
  initialValue: new Services(new FileTransport(sessions)),
});
customElements.define('tracepane-app', Viewer);
