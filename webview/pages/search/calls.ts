import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { CallList, CallListing } from '../../../src/model/api';
import { localZone } from '../../../src/model/calendar';
import { costFigure, tokensFigure, tallyOf } from '../../../src/model/figures';
import { formatDuration, formatWhen, shortModel } from '../../../src/model/format';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { figure } from '../../ui/figures';
import { howToStart } from '../../ui/how-to-start';
import { noMatch } from '../../ui/no-match';
import { Pager } from '../../ui/pager';
import { ruleSign } from '../../ui/rule-sign';
import { whenLoaded } from '../../ui/states';
import { callIcon, callSummary, callVerdict, verdictTag } from '../../ui/status';
import { listTable, rowOpener, type Column } from '../../ui/table';

const PAGE_SIZE = 100;

const COLUMNS: Column<CallListing>[] = [
  {
    label: 'Question',
    cell: (call) =>
      html`<div class="line">
        ${callIcon(call)} ${rowOpener(call.purpose ?? (call.question || call.sessionTitle))}
      </div>`,
  },
  {
    label: 'Answer',
    cell: (call) =>
      html`<div class="line">
        ${ruleSign(call)} ${verdictTag(callVerdict(call))}
        <span class="ellipsis" title=${callSummary(call)}>${callSummary(call)}</span>
      </div>`,
  },
  { label: 'Model', width: 120, from: 'wide', cell: (call) => shortModel(call.model ?? '') },
  { label: 'Started', width: 130, from: 'wide', cell: (call) => formatWhen(call.startedAt) },
  {
    label: 'Time',
    width: 68,
    numeric: true,
    from: 'wide',
    cell: ({ durationMs }) => (durationMs === null ? nothing : formatDuration(durationMs)),
  },
  {
    label: 'Tokens',
    width: 76,
    numeric: true,
    from: 'medium',
    cell: (call) => figure(tokensFigure(tallyOf([call]))),
  },
  { label: 'Cost', width: 104, numeric: true, cell: (call) => figure(costFigure(tallyOf([call]))) },
];

@customElement('tp-calls')
export class CallsElement extends PanelElement {
  @property() q = '';
  private readonly pager = new Pager(this, PAGE_SIZE, () => this.q);
  private readonly list = new Query(this, {
    key: () => [this.q, this.pager.cursor],
    load: (signal) => {
      const params = {
        q: this.q,
        scope: 'summary',
        timeZone: localZone(),
        limit: PAGE_SIZE,
        cursor: this.pager.cursor,
      } as const;
      return this.services.api.get('/api/calls', params, signal);
    },
    staleOn: (event) => event.type !== 'status',
    keepStale: true,
    restMs: 250,
  });

  protected override render() {
    return whenLoaded(this.list, (list) => this.renderList(list));
  }

  private renderList(list: CallList) {
    if (list.total === 0) {
      return this.q
        ? noMatch('call', this.q, this.services.navigation)
        : howToStart('pulse', 'No calls yet', this.services);
    }
    const open = ({ id, sessionId }: CallListing) =>
      this.services.navigation.go({ view: 'session', sessionId, callId: id });
    return html`${listTable('Calls', COLUMNS, list.calls, open)} ${this.pager.render(list)}`;
  }
}
