import './aligned-steps';
import './compare.css';
import { html } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Comparison } from '../../../src/model/comparison';
import { formatWhen, shortModel } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import type { Session } from '../../../src/model/trace';
import { workspaceNamer } from '../../../src/model/workspace-names';
import { iconButton, link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { dotted } from '../../ui/figures';
import { whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import { backButton } from '../session/header';
import { sessionsPage } from '../sessions';
import { causesSection } from './causes';
import { deltaTable } from './deltas';
import { editsSection, setupSections } from './setup-difference';

@customElement('tp-comparison')
export class ComparisonElement extends PanelElement {
  @property() firstId = '';
  @property() secondId = '';
  private readonly comparison: Query<Comparison> = new Query(this, {
    key: () => [this.firstId, this.secondId],
    load: (signal) => {
      const params = { id: this.firstId, otherId: this.secondId };
      return this.services.api.get('/api/sessions/:id/compare/:otherId', params, signal);
    },
    staleOn: (event) =>
      'sessionId' in event && [this.firstId, this.secondId].includes(event.sessionId),
    restMs: 2000,
  });

  protected override render() {
    return whenLoaded(
      this.comparison,
      (comparison) =>
        html`<div class="scroll">
          <div class="report">
            <div class="sides">
              ${this.renderSide('A', comparison.first, comparison.second)}
              ${this.renderSide('B', comparison.second, comparison.first)}
            </div>
            ${deltaTable(comparison)} ${causesSection(comparison)} ${editsSection(comparison.edits)}
            ${setupSections(comparison.setup)}
            <tp-aligned-steps .comparison=${comparison}></tp-aligned-steps>
          </div>
        </div>`,
    );
  }

  private renderSide(letter: string, session: Session, other: Session) {
    const { id, title, client, model, workspace, startedAt } = session;
    const open = () => this.services.navigation.go({ view: 'session', sessionId: id });
    const facts = [
      client,
      shortModel(model ?? ''),
      workspace && workspaceNamer([other.workspace ?? ''])(workspace),
      formatWhen(startedAt),
    ];
    return html`<div class="tile">
      <p><span class="badge">${letter}</span> ${link(title, open)}</p>
      <p class="muted">${dotted(facts)}</p>
    </div>`;
  }
}

/** With one session named, it asks for the other. */
@customElement('tp-compare')
export class ComparePage extends PanelElement {
  @property({ attribute: false }) place!: Place;

  protected override render() {
    const { navigation } = this.services;
    const { sessionId = '', otherId } = this.place;
    if (!otherId) {
      const choose = ({ id }: Session) => navigation.update({ otherId: id });
      return html`${this.renderHeader('Choose a session to compare with', sessionsPage.tools?.(this.place))}
        <tp-sessions class="column" .place=${this.place} .onChoose=${choose}></tp-sessions>`;
    }
    const swap = () => navigation.update({ sessionId: otherId, otherId: sessionId });
    const tools = html`${link('Choose another B', () => navigation.update({ otherId: undefined }))}
    ${iconButton('arrow-swap', 'Swap A and B', swap)}`;
    return html`${this.renderHeader('Compare sessions', tools)}
      <tp-comparison class="column" .firstId=${sessionId} .secondId=${otherId}></tp-comparison>`;
  }

  private renderHeader(title: string, tools: unknown) {
    return html`<header class="bar">
      <div class="line page-title">
        ${backButton(this.services)}
        <h1>${title}</h1>
      </div>
      ${tools}
    </header>`;
  }
}

export const comparePage: PageDefinition = {
  view: 'compare',
  under: 'sessions',
  render: (place) => html`<tp-compare class="column" .place=${place}></tp-compare>`,
};
