import './styles/index.css';
import { ContextProvider } from '@lit/context';
import { html, nothing } from 'lit';
import type { Status } from '../src/model/api';
import { formatCount, plural } from '../src/model/format';
import { describeReading } from '../src/model/transcript-choice';
import { assistantRail } from './assistant/rail';
import { button, iconButton, link } from './controls';
import { PanelElement } from './core/element';
import { PlaceKeeper } from './core/place-keeper';
import { Query } from './core/query';
import { Services, servicesContext } from './core/services';
import type { Transport } from './core/transport';
import { MAIN_PAGES, pageOf, SET_UP_PAGES } from './pages';
import type { PageDefinition } from './pages/page';
import { emptyState, loadingState, notice } from './ui/states';
import { tabList, type Tab } from './ui/tabs';

function statusNotices({ demo, indexing, dropped, problems, transcripts }: Status): unknown[] {
  const notices = problems.map((problem) => notice('warning', problem));
  if (dropped > 0)
    notices.push(notice('warning', `${plural(dropped, 'call')} forwarded but not recorded.`));
  if (transcripts?.reading) {
    notices.push(
      notice('info', `${describeReading(transcripts.reading)} Totals are not complete yet.`),
    );
  } else if (indexing) {
    const progress = `${formatCount(indexing.done)} of ${formatCount(indexing.total)}`;
    notices.push(notice('info', `Reading history (${progress}). Totals are not complete yet.`));
  }
  if (demo) notices.push(notice('info', 'Demo: these sessions are generated, and are not yours.'));
  return notices;
}

function tabsOf(pages: readonly PageDefinition[]): Tab[] {
  return pages.map(({ view, label = view }) => ({ id: view, label }));
}

/** The frame around every page: the way between them, and the engine's state. */
class App extends PanelElement {
  private readonly status = new Query(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/status', {}, signal),
    staleOn: (event) => event.type === 'status',
    restMs: 500,
  });
  private wasUp = false;

  constructor() {
    super();
    new PlaceKeeper(this);
    this.whileConnected(() => this.services.changed.on(() => this.requestUpdate()));
    this.whileConnected(() => this.services.navigation.changed.on(() => this.requestUpdate()));
  }

  protected override render() {
    const { connection, navigation } = this.services;
    const start = () => this.services.act({ type: 'start-engine' });
    this.wasUp ||= connection === 'up';
    if (!this.wasUp) {
      const explanation = 'Nothing is being recorded. Your history is safe on disk.';
      const action = button('Start engine', start, 'primary');
      const down = emptyState('debug-disconnect', 'The engine is not running', explanation, action);
      return html`<main class="column">${connection === 'down' ? down : loadingState()}</main>`;
    }
    const page = pageOf(navigation.place);
    const stopped = html`The engine is not running, so nothing is being recorded. This page goes on
    when it is back. ${link('Start engine', start)}`;
    return html`<div class="split">
      <main class="column">
        ${connection === 'down' ? notice('error', stopped) : nothing}
        ${connection === 'connecting' ? notice('info', 'Reconnecting to the engine…') : nothing}
        ${this.status.value ? statusNotices(this.status.value) : nothing} ${this.renderBar(page)}
        ${page.render(navigation.place)}
      </main>
      ${assistantRail(this.services.isAssistantShown)}
    </div>`;
  }

  private renderBar(page: PageDefinition) {
    const { navigation } = this.services;
    const open = (view: string) => {
      const carried = pageOf({ view }).carried?.(navigation.place);
      navigation.go({ ...carried, period: navigation.period, view });
    };
    const isSetUp = SET_UP_PAGES.includes(page);
    const setUpBar = html`<div class="bar">
      ${tabList('Set-up', tabsOf(SET_UP_PAGES), page.view, open)}
    </div>`;
    return html`<nav class="bar top-bar">
        ${tabList('Pages', tabsOf(MAIN_PAGES), page.under ?? page.view, open)}
        ${page.tools?.(navigation.place)}
        <span class="line corner">
          <tp-assistant-toggle></tp-assistant-toggle>
          ${iconButton('settings-gear', 'Connect and Data', () => open('connect'), { pressed: isSetUp })}
        </span>
      </nav>
      ${isSetUp ? setUpBar : nothing}`;
  }
}

/** Brings the page's `<tracepane-app>` to life in whatever host `transport` speaks to. */
export function mountApp(transport: Transport): void {
  new ContextProvider(document.body, {
    context: servicesContext,
    initialValue: new Services(transport),
  });
  customElements.define('tracepane-app', App);
}
