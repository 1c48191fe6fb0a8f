import './profile.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { compactionPointOf } from '../../../../src/model/attention';
import { contextText, formatTokens } from '../../../../src/model/format';
import type { ContextPiece, ContextProfile } from '../../../../src/model/profile';
import { SECOND } from '../../../../src/model/units';
import { dropdown, link } from '../../../controls';
import { memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { Size } from '../../../core/size';
import { dotted } from '../../../ui/figures';
import { emptyState, whenLoaded } from '../../../ui/states';
import { agentLabel, storyOf } from '../trace';
import type { SessionTab, SessionView } from '../view';
import { compactionView } from './compaction';
import { growFrames, levelsOf, originOf, pathTo, type Frame } from './frames';
import { growthChart } from './growth-chart';
import { makeUpTable } from './make-up-table';
import { contextTreemap } from './treemap';

/** The gutters and the scroll bar. */
const MARGINS = 34;

type MakeUp = NonNullable<ContextProfile['makeUp']>;

function grow({ pieces }: MakeUp): Frame<ContextPiece> {
  return growFrames('Context', pieces, levelsOf, ({ tokens }) => tokens);
}

/** What fills a call's context, how that grew, and what compactions took from it. */
@customElement('tp-context')
export class ContextElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @state() private opened: ReadonlySet<string> = new Set();
  private startedOn: string | undefined;
  private readonly size = new Size(this);
  private readonly grow = memo(grow);

  private readonly context = new Query(this, {
    key: () => [this.view.trace.session.id, this.callId],
    load: (signal) => {
      const params = { id: this.view.trace.session.id, call: this.callId };
      return this.services.api.get('/api/sessions/:id/context', params, signal);
    },
    version: () => this.view.trace.revision,
    keepStale: true,
    restMs: SECOND,
  });

  override connectedCallback(): void {
    const selected = this.view.trace.calls.get(this.view.selection.callId ?? '');
    if (selected && selected.kind !== 'other') this.startedOn = selected.id;
    super.connectedCallback();
  }

  /** Not the selection, since going to where a piece came from must not change the context shown. */
  private get callId(): string | undefined {
    const { step = '' } = this.services.navigation.place;
    return this.view.trace.calls.has(step) ? step : this.startedOn;
  }

  private showStep(step: string | undefined): void {
    this.services.navigation.update({ step });
  }

  private choose(frame: Frame<ContextPiece>, root: Frame<ContextPiece>): void {
    const opened = new Set([...this.opened, ...pathTo(root, frame.id).map(({ id }) => id)]);
    if (this.opened.has(frame.id)) opened.delete(frame.id);
    this.opened = opened;
    const [piece] = frame.items;
    if (piece && frame.children.length === 0) this.view.select(originOf(piece));
  }

  protected override render() {
    return whenLoaded(this.context, (context) =>
      context.makeUp
        ? this.renderContext(context, context.makeUp)
        : emptyState('layers', 'No context to show', 'This session has made no model call.'),
    );
  }

  private renderContext({ steps, compactions }: ContextProfile, makeUp: MakeUp) {
    const root = this.grow(makeUp);
    const choose = (frame: Frame<ContextPiece>) => this.choose(frame, root);
    const own = steps.filter(({ agentId }) => agentId === makeUp.agentId);
    const compacted = new Set(compactions.map(({ callId }) => callId));
    return html`<div class="scroll profile">
      <section>
        <div class="line">
          <h2 class="grow">Context over the session</h2>
          ${this.renderAgentChoice(makeUp.agentId)}
        </div>
        ${growthChart(own, this.callId ?? makeUp.callId, compacted, (id) => this.showStep(id))}
      </section>
      <section>
        <h2>Step ${makeUp.step} <span class="muted">${this.renderFacts(makeUp)}</span></h2>
        ${contextTreemap(root, Math.max(0, this.size.width - MARGINS), choose)}
      </section>
      ${makeUpTable(root, this.opened, choose)}
      ${compactions.map((compaction) => compactionView(compaction, this.view))}
    </div>`;
  }

  private renderFacts({ callId, tokens, reported }: MakeUp) {
    const call = this.view.trace.calls.get(callId);
    return dotted([
      call?.purpose ?? (call?.kind === 'compaction' && 'compaction'),
      reported && call
        ? contextText(
            { ...call, contextTokens: tokens },
            compactionPointOf(call, this.view.trace.session),
          )
        : `about ${formatTokens(tokens)} tokens, not reported`,
      'the parts are estimates',
      link('Show call', () => this.view.select({ callId })),
    ]);
  }

  private renderAgentChoice(agentId: string) {
    const { trace } = this.view;
    if (trace.agents.size < 2) return nothing;
    const choices = [...trace.agents.values()].map((agent) => ({
      value: agent.id,
      label: agentLabel(agent),
    }));
    return dropdown('Agent', choices, agentId, (id) =>
      this.showStep(storyOf(trace, id).at(-1)?.id),
    );
  }
}

export const contextTab: SessionTab = {
  id: 'context',
  label: 'Context',
  render: (view) => html`<tp-context class="column" .view=${view}></tp-context>`,
};
