import '../../subjects/subjects.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { baseName, formatCount, formatWhen } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import type { SetupChange } from '../../../src/model/subjects';
import { DAY, SECOND, toTimestamp } from '../../../src/model/units';
import { outcomeText } from '../../../src/model/what-if-text';
import { link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import type { Services } from '../../core/services';
import { section, type FiguresPage } from '../../figures/figures-page';
import { periodOf, spanOf } from '../../figures/period';
import { dotted } from '../../ui/figures';
import type { ChartMark } from './bar-chart';

const FIRST_SHOWN = 3;
/** Finding a change reads every session around it, so a long period shows those of its end. */
const LONGEST_SPAN = 31 * DAY;

export function setupChangesQuery(page: FiguresPage): Query<SetupChange[]> {
  return new Query(page, {
    key: () => [page.place.period, page.place.workspace],
    load: async (signal) => {
      const { since = '', until } = spanOf(periodOf(page.place).days);
      const earliest = Math.min(Date.now(), until ? Date.parse(until) : Infinity) - LONGEST_SPAN;
      const from = Date.parse(since) > earliest ? since : toTimestamp(earliest);
      const span = { since: from, until, workspace: page.place.workspace };
      return (await page.services.api.get('/api/setup-changes', span, signal)).changes;
    },
    staleOn: (event) => event.type !== 'status',
    restMs: 10 * SECOND,
  });
}

function diffOf({ beforeSessionId, afterSessionId }: SetupChange): Place {
  return { view: 'compare', sessionId: beforeSessionId, otherId: afterSessionId };
}

function titleOf({ edits }: SetupChange): string {
  return edits.map(({ text }) => `${text}.`).join(' ');
}

export function setupMarks(changes: SetupChange[], { navigation }: Services): ChartMark[] {
  return changes.map((change) => ({
    at: change.at,
    label: `${titleOf(change)} ${outcomeText(change)}`,
    open: () => navigation.go(diffOf(change)),
  }));
}

/** Each change of set-up, and whether it helped. */
@customElement('tp-setup-changes')
export class SetupChangesElement extends PanelElement {
  @property({ attribute: false }) changes: SetupChange[] = [];
  @state() private showsAll = false;

  protected override render() {
    const { changes, showsAll } = this;
    const toggle = () => (this.showsAll = !showsAll);
    const more = link(showsAll ? 'Show fewer' : `Show all ${formatCount(changes.length)}`, toggle);
    const items = changes
      .slice(0, showsAll ? undefined : FIRST_SHOWN)
      .map((it) => this.renderChange(it));
    const list = html`<ul class="setup-changes">
      ${items}
    </ul>`;
    return section('Changes of set-up', list, changes.length > FIRST_SHOWN ? more : nothing);
  }

  private renderChange(change: SetupChange) {
    const { at, workspace, client } = change;
    const open = link('Show diff', () => this.services.navigation.go(diffOf(change)));
    return html`<li>
      <p><strong>${titleOf(change)}</strong></p>
      <p>${outcomeText(change)}</p>
      <p class="muted">${dotted([formatWhen(at), baseName(workspace), client, open])}</p>
    </li>`;
  }
}
