import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Comparison, Pair, Step } from '../../../src/model/comparison';
import { formatCount, formatDuration, plural } from '../../../src/model/format';
import { link } from '../../controls';
import { PanelElement } from '../../core/element';
import { section } from '../../figures/figures-page';
import { icon } from '../../ui/icon';
import { notice } from '../../ui/states';
import { verdictTag } from '../../ui/status';

const ROWS_AT_A_TIME = 300;
const INDENT = 14;

const CHANGES = {
  same: { sign: '', label: 'the same' },
  changed: { sign: '≠', label: 'another target' },
  removed: { sign: '−', label: 'only in A' },
  added: { sign: '+', label: 'only in B' },
};

/** The steps of two sessions side by side. */
@customElement('tp-aligned-steps')
export class AlignedSteps extends PanelElement {
  @property({ attribute: false }) comparison!: Comparison;
  @state() private shown = ROWS_AT_A_TIME;
  @state() private hidesSame = false;

  protected override render() {
    const { steps, omittedSteps } = this.comparison;
    const rows = steps.filter(({ change }) => !this.hidesSame || change !== 'same');
    const counts = Object.entries(CHANGES).flatMap(([kind, { label }]) => {
      const count = steps.filter(({ change }) => change === kind).length;
      return count === 0 ? [] : `${formatCount(count)} ${label}`;
    });
    const toggle = link(this.hidesSame ? 'Show all steps' : 'Show only differences', () => {
      this.hidesSame = !this.hidesSame;
    });
    const more = link(`Show more of ${formatCount(rows.length)}`, () => {
      this.shown += ROWS_AT_A_TIME;
    });
    const omitted = `${plural(omittedSteps, 'later step')} left out, as the sessions are very long.`;
    const body = html`<p class="prose muted">${counts.join(' · ') || 'Neither has any.'}</p>
      <table class="steps" aria-label="Steps">
        <tbody>
          ${rows.slice(0, this.shown).map((pair) => this.renderPair(pair))}
        </tbody>
      </table>
      ${rows.length > this.shown ? html`<p class="prose">${more}</p>` : nothing}
      ${omittedSteps > 0 ? notice('info', omitted) : nothing}`;
    return section('Steps', body, toggle);
  }

  private renderPair({ change, first, second }: Pair<Step>) {
    const { sign, label } = CHANGES[change];
    return html`<tr class=${change}>
      <td>${first && this.renderStep(first, this.comparison.first.id)}</td>
      <td class="sign"><span role="img" aria-label=${label} title=${label}>${sign}</span></td>
      <td>${second && this.renderStep(second, this.comparison.second.id)}</td>
    </tr>`;
  }

  private renderStep(
    { type, id, name, target, depth, status, durationMs }: Step,
    sessionId: string,
  ) {
    const row = type === 'prompt' ? { turnId: id } : { toolCallId: id };
    return html`<button
      class="line step"
      title=${target}
      .style=${`padding-left:${depth * INDENT}px`}
      @click=${() => this.services.navigation.go({ view: 'session', sessionId, ...row })}
    >
      ${type === 'prompt' ? icon('account', 'Prompt') : html`<strong class="ellipsis">${name}</strong>`}
      <span class="grow ellipsis">${target}</span>
      ${status === 'error' ? verdictTag('failed') : nothing}
      <span class="muted from-medium"
        >${durationMs === null ? '' : formatDuration(durationMs)}</span
      >
    </button>`;
  }
}
