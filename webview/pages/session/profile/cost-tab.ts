import '../../../subjects/table';
import '../../../subjects/what-if';
import './profile.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { amountFigure, rankOf, sumAmounts } from '../../../../src/model/amount';
import { costFigure } from '../../../../src/model/figures';
import { formatShare, formatTokens, plural } from '../../../../src/model/format';
import type { Charge, Profile } from '../../../../src/model/profile';
import { SECOND } from '../../../../src/model/units';
import { memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { emptyState, notice, whenLoaded } from '../../../ui/states';
import { agentLabel, type Trace } from '../trace';
import type { SessionTab, SessionView } from '../view';
import { flameGraph } from './flame-graph';
import { growFrames, levelsOf, nameOf, originOf, pathTo, type Frame } from './frames';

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

/** Where the session's dollars went: by subject, and by agent and kind of content. */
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
    return whenLoaded(this.profile, (profile) =>
      profile.subjects.length === 0
        ? emptyState(
            'flame',
            'No cost to explain',
            'No call of this session has reported its usage.',
          )
        : this.renderCost(profile),
    );
  }

  private renderCost({ subjects, attribution }: Profile) {
    const { session, agents } = this.view.trace;
    const graph = this.grow(attribution, agents);
    const { notes, text: total } = costFigure(session);
    const caveats = graph.isPriced ? notes : [...notes, 'Shares and widths show tokens billed'];
    const whatIf = html`<tp-what-if
      .scope=${{ id: session.id }}
      .subjects=${subjects}
    ></tp-what-if>`;
    return html`${caveats.length > 0 ? notice('info', `${caveats.join('. ')}.`) : nothing}
      <div class="scroll profile">
        <section>
          <h2>
            Where the money went
            <span class="muted"
              >Each thing is paid for when it is written, and by every call that carries it. The
              split is an estimate.</span
            >
          </h2>
        </section>
        <tp-subject-table .subjects=${subjects}></tp-subject-table>
        ${this.services.facts.inFile ? nothing : whatIf}
        <section>
          <h2>By agent and kind of content</h2>
          ${flameGraph(pathTo(graph.root, this.zoomedId), {
            figureOf: (frame) => (frame === graph.root ? total : graph.figureOf(frame.items)),
            describe: (frame) => describe(frame, graph),
            choose: (frame) => this.choose(frame),
            point: (frame) => (this.pointed = frame),
          })}
          <p class="caption">${this.pointed ? describe(this.pointed, graph) : nothing}</p>
        </section>
      </div>`;
  }
}

export const costTab: SessionTab = {
  id: 'cost',
  label: 'Cost',
  render: (view) => html`<tp-cost class="column" .view=${view}></tp-cost>`,
};
