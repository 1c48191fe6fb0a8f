import './profile.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { formatWhen, plural } from '../../../../src/model/format';
import {
  FINDING_KINDS,
  type Finding,
  type FindingKind,
  type Findings,
} from '../../../../src/model/profile';
import { messageOf } from '../../../../src/util/errors';
import { iconButton, link } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { icon } from '../../../ui/icon';
import { emptyState, notice, whenLoaded } from '../../../ui/states';
import type { SessionTab, SessionView } from '../view';
import { diffLink, findingTotals, priceOf } from './finding-parts';

const MAX_LINKS = 4;
const PAGE = 100;

function markOf({ kind, money }: Finding) {
  if (kind === 'credential-sent') return icon('key', 'Risk', 'tone-error');
  if (money === 'lost') return icon('warning', 'Loss', 'tone-warning');
  return money === 'savable'
    ? icon('lightbulb', 'Possible saving', 'tone-info')
    : icon('info', 'Risk', 'tone-info');
}

/** Causes of waste and risk, costliest first, each with its evidence. */
@customElement('tp-findings')
export class FindingsElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @state() private shown = PAGE;
  @state() private problem = '';

  private async setDismissed(kind: FindingKind, isDismissed: boolean): Promise<void> {
    try {
      await this.services.api.send(
        `${isDismissed ? 'PUT' : 'DELETE'} /api/dismissed-findings/:kind`,
        { kind },
      );
      this.problem = '';
      this.view.findings.refresh();
    } catch (error) {
      this.problem = `That was not saved: ${messageOf(error)}`;
    }
  }

  protected override render() {
    return html`${this.problem ? notice('error', this.problem) : nothing}
    ${whenLoaded(this.view.findings, (all) => html`<div class="scroll profile">${this.renderList(all)} ${this.renderDismissed(all)}</div>`)}`;
  }

  private renderList(all: Findings) {
    const { findings, dismissed } = all;
    if (findings.length === 0) {
      const isHiding = dismissed.some(({ count }) => count > 0);
      return emptyState(
        'pass',
        isHiding ? 'Only dismissed findings' : 'No findings',
        isHiding ? nothing : 'Nothing in this session points to waste or risk.',
      );
    }
    const rest = findings.length - this.shown;
    return html`<section>
        <h2>
          ${plural(findings.length, 'finding')} <span class="muted">${findingTotals(all)}</span>
        </h2>
      </section>
      <ol class="findings">
        ${repeat(
          findings.slice(0, this.shown),
          ({ id }) => id,
          (finding) => this.renderFinding(finding),
        )}
      </ol>
      ${rest > 0 ? html`<p class="foot">${link(`Show more (${rest} left)`, () => (this.shown += PAGE))}</p>` : nothing}`;
  }

  private renderFinding(finding: Finding) {
    const { kind, title, evidence, advice } = finding;
    const dismiss = iconButton(
      'eye-closed',
      `Dismiss all: ${FINDING_KINDS[kind]}`,
      () => void this.setDismissed(kind, true),
    );
    return html`<li>
      ${markOf(finding)}
      <div class="grow">
        <div class="headline">
          <h3>${title}</h3>
          <span>${priceOf(finding)}</span>
        </div>
        ${evidence.map((line) => html`<p class="muted">${line}</p>`)}
        <p>${advice}</p>
        <p class="actions">${diffLink(finding, this.services)} ${this.renderLinks(finding)}</p>
      </div>
      ${this.services.readOnly ? nothing : dismiss}
    </li>`;
  }

  /** Of many calls, the first few and the last. */
  private renderLinks({ callIds, toolCallIds }: Finding) {
    const { trace } = this.view;
    const tools = toolCallIds.flatMap((id) => trace.toolCalls.get(id) ?? []);
    const calls = tools.length > 0 ? [] : callIds.flatMap((id) => trace.calls.get(id) ?? []);
    const links = [
      ...tools.map(({ id, name, start }) =>
        link(`${name} at ${formatWhen(start)}`, () => this.view.select({ toolCallId: id })),
      ),
      ...calls.map(({ id, start }) =>
        link(`Call at ${formatWhen(start)}`, () => this.view.select({ callId: id })),
      ),
    ];
    if (links.length <= MAX_LINKS) return links;
    return [
      links[0],
      html`<span class="muted">${links.length - 2} more, up to</span>`,
      links.at(-1),
    ];
  }

  private renderDismissed({ dismissed }: Findings) {
    return dismissed.map(({ kind, count }) => {
      const restore = link('Restore', () => void this.setDismissed(kind, false));
      return html`<p class="foot muted">
        Dismissed: ${FINDING_KINDS[kind]} (${count} here)
        ${this.services.readOnly ? nothing : restore}
      </p>`;
    });
  }
}

export const findingsTab: SessionTab = {
  id: 'findings',
  label: 'Findings',
  badgeOf: ({ findings }) => findings.value?.findings.length,
  render: (view) => html`<tp-findings class="column" .view=${view}></tp-findings>`,
};
