import './profile.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { amountFigure, rankOf, sumAmounts } from '../../../../src/model/amount';
import { costFigure } from '../../../../src/model/figures';
import { formatCount, formatShare, formatTokens, plural } from '../../../../src/model/format';
import { COST_KINDS, type Charge } from '../../../../src/model/profile';
import { SECOND } from '../../../../src/model/units';
import { link } from '../../../controls';
import { memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { swatch } from '../../../ui/figures';
import { emptyState, notice, whenLoaded } from '../../../ui/states';
import { listTable, rowOpener, type Column } from '../../../ui/table';
import { agentLabel, type Trace } from '../trace';
import type { SessionTab, SessionView } from '../view';
import { flameGraph } from './flame-graph';
import { growFrames, levelsOf, nameOf, originOf, paintOf, pathTo, type Frame } from './frames';

const MAX_ROWS = 100;

type Row = Charge & { id: string };

function agentName({ agents }: Pick<Trace, 'agents'>, id: string): string {
  const agent = agents.get(id);
  return agent ? agentLabel(agent) : 'main';
}

/** With no price to go by, tokens billed still say what weighs most. */
function grow(charges: Charge[], agents: Trace['agents']) {
  const isPriced = charges.some((charge) => rankOf(charge) > 0);
  const valueOf = (charge: Charge) => (isPriced ? rankOf(charge) : charge.billedTokens);
  const pathOf = (charge: Charge) => [
    { key: charge.agentId, label: agentName({ agents }, charge.agentId), kind: null },
    ...levelsOf(charge),
  ];
  const figureOf = (items: Charge[]) =>
    isPriced
      ? amountFigure(sumAmounts(items)).text || 'unpriced'
      : `${formatTokens(items.reduce((sum, item) => sum + item.billedTokens, 0))} tokens`;
  return { root: growFrames('Session', charges, pathOf, valueOf), isPriced, figureOf };
}

type Graph = ReturnType<typeof grow>;

function story(charge: Charge, { figureOf }: Graph): string {
  const when = charge.toolCallId === null ? '' : ` at step ${charge.step}`;
  return `${nameOf(charge)}${when} cost ${figureOf([charge])} over ${plural(charge.callCount, 'call')}`;
}

function describe(frame: Frame<Charge>, graph: Graph): string {
  const [only, second] = frame.items;
  if (only && !second) return story(only, graph);
  const share = graph.root.value > 0 ? formatShare(frame.value / graph.root.value) : '';
  return `${frame.label}: ${graph.figureOf(frame.items)}, ${share} of the session`;
}

/** Where the session's dollars went: by agent, kind, tool and file. */
@customElement('tp-cost')
export class CostElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @state() private zoomedId = '';
  @state() private pointed: Frame<Charge> | undefined;
  private readonly grow = memo(grow);

  private readonly profile = new Query(this, {
    key: () => [this.view.trace.session.id],
    load: (signal) =>
      this.services.api.get(
        '/api/sessions/:id/profile',
        { id: this.view.trace.session.id },
        signal,
      ),
    version: () => this.view.trace.revision,
    restMs: SECOND,
  });

  private choose(frame: Frame<Charge>): void {
    const [costliest] = frame.items;
    if (frame.children.length > 0) this.zoomedId = frame.id;
    else if (costliest) this.view.select(originOf(costliest));
  }

  protected override render() {
    return whenLoaded(this.profile, ({ attribution }) =>
      attribution.length === 0
        ? emptyState(
            'flame',
            'No cost to explain',
            'No call of this session has reported its usage.',
          )
        : this.renderGraph(this.grow(attribution, this.view.trace.agents)),
    );
  }

  private renderGraph(graph: Graph) {
    const path = pathTo(graph.root, this.zoomedId);
    const zoomed = path.at(-1) ?? graph.root;
    const { notes, text: total } = costFigure(this.view.trace.session);
    const caveats = graph.isPriced ? notes : [...notes, 'Widths show tokens billed'];
    return html`${caveats.length > 0 ? notice('info', `${caveats.join('. ')}.`) : nothing}
      <div class="scroll profile">
        <section>
          <h2>
            Where the money went
            <span class="muted"
              >Each piece is paid for by every call that carries it. The split is an estimate.</span
            >
          </h2>
          ${flameGraph(path, {
            figureOf: (frame) => (frame === graph.root ? total : graph.figureOf(frame.items)),
            describe: (frame) => describe(frame, graph),
            choose: (frame) => this.choose(frame),
            point: (frame) => (this.pointed = frame),
          })}
          <p class="caption">
            ${this.pointed ? describe(this.pointed, graph) : this.renderCostliest(zoomed, graph)}
          </p>
        </section>
        ${this.renderTable(zoomed, graph)}
      </div>`;
  }

  private renderCostliest({ items }: Frame<Charge>, graph: Graph) {
    const costliest = items.find(({ toolCallId }) => toolCallId !== null);
    if (!costliest) return nothing;
    return html`Costliest tool call:
    ${link(story(costliest, graph), () => this.view.select(originOf(costliest)))}`;
  }

  private renderTable({ items, label }: Frame<Charge>, graph: Graph) {
    const { trace } = this.view;
    const columns: Column<Row>[] = [
      {
        label: 'Source',
        cell: (row) =>
          html`<span class="line">${swatch(paintOf(row.kind), '')}${rowOpener(nameOf(row))}</span>`,
      },
      { label: 'Kind', cell: (row) => COST_KINDS[row.kind], width: 130, from: 'wide' },
      { label: 'Agent', cell: (row) => agentName(trace, row.agentId), width: 140, from: 'wide' },
      { label: 'Step', cell: (row) => row.step, width: 50, numeric: true, from: 'medium' },
      {
        label: 'Tokens',
        cell: (row) => formatTokens(row.tokens),
        width: 70,
        numeric: true,
        from: 'medium',
      },
      { label: 'Calls', cell: (row) => formatCount(row.callCount), width: 56, numeric: true },
      {
        label: graph.isPriced ? 'Cost' : 'Billed',
        cell: (row) => graph.figureOf([row]),
        width: 104,
        numeric: true,
      },
    ];
    const rows = items.slice(0, MAX_ROWS).map((charge, at) => ({ ...charge, id: String(at) }));
    const rest = items.slice(MAX_ROWS);
    return html`${listTable(`Costliest in ${label}`, columns, rows, (row) => this.view.select(originOf(row)))}
    ${rest.length > 0 ? html`<p class="caption foot">${plural(rest.length, 'smaller source')}: ${graph.figureOf(rest)}. Choose a frame to see its own.</p>` : nothing}`;
  }
}

export const costTab: SessionTab = {
  id: 'cost',
  label: 'Cost',
  render: (view) => html`<tp-cost class="column" .view=${view}></tp-cost>`,
};
