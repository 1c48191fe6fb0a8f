import './subjects';
import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { NONE } from '../../../src/model/analytics';
import type { CheckoutKey } from '../../../src/model/checkout';
import type { Place } from '../../../src/model/panel-protocol';
import { Query } from '../../core/query';
import { FiguresPage, questions } from '../../figures/figures-page';
import { selectionOf } from '../../figures/period';
import { whenLoaded } from '../../ui/states';
import { tabList } from '../../ui/tabs';
import { MODEL_COLUMNS, SPEND_COLUMNS, TOOL_COLUMNS } from './columns';
import { ranking } from './ranking';

const TOP_SESSIONS = 50;

/** One way to divide the period's spend. Its `id` is the `tab` of its places. */
interface BreakdownTab {
  id: string;
  label: string;
  render(place: Place): unknown;
}

type Dimension = 'model' | 'session' | 'tool' | 'subagent' | 'client' | 'workspace' | CheckoutKey;

/** A table of the groups that analytics makes `by` one dimension. */
function groupsTab(by: Dimension, label: string, noun: string): BreakdownTab {
  const render = (place: Place) =>
    html`<tp-groups .place=${place} .by=${by} .names=${{ title: label, noun }}></tp-groups>`;
  return { id: by, label, render };
}

const BREAKDOWNS: readonly BreakdownTab[] = [
  groupsTab('model', 'Models', 'Model'),
  {
    id: 'subject',
    label: 'Subjects',
    render: (place) => html`<tp-period-subjects .place=${place}></tp-period-subjects>`,
  },
  groupsTab('session', 'Sessions', 'Session'),
  groupsTab('branch', 'Branches', 'Branch'),
  groupsTab('tool', 'Tools', 'Tool'),
  groupsTab('subagent', 'Subagents', 'Type'),
  groupsTab('client', 'Clients', 'Client'),
  groupsTab('workspace', 'Workspaces', 'Workspace'),
  groupsTab('repository', 'Repositories', 'Repository'),
];

@customElement('tp-groups')
export class GroupsElement extends FiguresPage {
  @property() by: Dimension = 'model';
  @property({ attribute: false }) names = { title: '', noun: '' };

  private readonly table = new Query(this, {
    key: () => [this.place.period, this.place.workspace, this.by],
    load: (signal) => this.load(signal),
    staleOn: (event) => event.type !== 'status',
    restMs: 3000,
  });

  private async load(signal: AbortSignal) {
    const { by } = this;
    const ask = questions(this, selectionOf(this.place), signal);
    const shared = { ...this.names, dimension: by, open: (key: string) => this.open(key) };
    if (by === 'tool') {
      return ranking({ ...shared, breakdown: await ask.tools({ by }), columns: TOOL_COLUMNS });
    }
    const breakdown = await ask.calls(by === 'session' ? { by, limit: TOP_SESSIONS } : { by });
    const columns = by === 'model' ? MODEL_COLUMNS : SPEND_COLUMNS;
    return ranking({ ...shared, breakdown, columns });
  }

  private open(key: string): void {
    const { by } = this;
    const hasPage = by === 'model' || by === 'tool' || (by === 'branch' && key !== NONE);
    if (hasPage) this.showPage({ view: by, [by]: key });
    else if (by === 'session') this.services.navigation.go({ view: 'session', sessionId: key });
    else this.showSessions({ ...selectionOf(this.place), [by]: key });
  }

  protected override render() {
    return whenLoaded(this.table, (table) => table);
  }
}

@customElement('tp-breakdowns')
export class BreakdownsElement extends FiguresPage {
  protected override render() {
    const shown = BREAKDOWNS.find(({ id }) => id === this.place.tab) ?? BREAKDOWNS[0];
    if (!shown) return nothing;
    const choose = (tab: string) => this.services.navigation.update({ tab });
    return html`${tabList('Spend by', BREAKDOWNS, shown.id, choose)}
      <div role="tabpanel" aria-label=${shown.label}>${shown.render(this.place)}</div>`;
  }
}
