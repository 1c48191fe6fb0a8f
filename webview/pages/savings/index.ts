import '../../figures/figures.css';
import './savings.css';
import { html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { amountFigure } from '../../../src/model/amount';
import { baseName, formatShare } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import {
  actualFigure,
  basisOf,
  folderlessNote,
  monthlyFigure,
  quotaText,
  type AcceptedFix,
  type Saving,
  type Savings,
} from '../../../src/model/savings';
import { SECOND } from '../../../src/model/units';
import { button, link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { section } from '../../figures/figures-page';
import { chosenSpan, scopeOf } from '../../figures/period';
import { dotted, figure } from '../../ui/figures';
import { howToStart } from '../../ui/how-to-start';
import { emptyState, whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';

const USUAL_PERIOD = '30d';
const ALL_DAYS = 36_500;

interface Shown extends Savings {
  /** Null for all of them. */
  workspace: string | null;
}

/** The few changes worth making, largest first, each with its evidence and its fix. */
@customElement('tp-savings')
export class SavingsElement extends PanelElement {
  @property({ attribute: false }) place!: Place;

  private readonly found: Query<Shown> = new Query(this, {
    key: () => [this.place.workspace, this.place.period, this.services.facts.workspace],
    load: (signal) => this.load(signal),
    version: () => JSON.stringify(this.services.facts.acceptedFixes),
    staleOn: ({ type }) => type !== 'status',
    restMs: 2 * SECOND,
    yields: true,
  });

  constructor() {
    super();
    this.whileConnected(() => this.services.changed.on(() => this.requestUpdate()));
  }

  /** Until the user chooses, it is about the window's own folder, if an agent has run there. */
  private async load(signal: AbortSignal): Promise<Shown> {
    const span = this.place.period === 'all' ? { days: ALL_DAYS } : chosenSpan(this.place);
    const ask = async (workspace: string | null) => {
      const found = await this.services.api.get('/api/savings', { workspace, ...span }, signal);
      return { ...found, workspace };
    };
    if (this.place.workspace !== undefined) return ask(this.place.workspace || null);
    const own = await ask(this.services.facts.workspace);
    return own.sessionCount === 0 && own.workspace !== null ? ask(null) : own;
  }

  protected override render() {
    const workspace = this.found.value?.workspace ?? this.place.workspace;
    const place = { ...this.place, workspace, period: this.place.period ?? USUAL_PERIOD };
    return html`<div class="bar">
        <tp-scope class="line" .place=${place} startsAtFolder></tp-scope>
      </div>
      ${whenLoaded(this.found, (found) => this.renderReport(found))}`;
  }

  private renderReport(found: Shown) {
    const { savings, sessionCount, workspace } = found;
    if (sessionCount === 0) {
      const [note] = folderlessNote(found);
      if (note) return emptyState('lightbulb', 'Savings are found by folder', note);
      return howToStart('lightbulb', 'No sessions in this period', this.services);
    }
    const [basis = ''] = basisOf(found);
    const accepted = this.services.facts.acceptedFixes ?? [];
    return html`<div class="scroll">
      <div class="report">
        ${savings.length > 0 ? this.renderSavings(found) : emptyState('pass', 'No change is worth making', basis)}
        ${this.renderAccepted(accepted.filter((fix) => fix.workspace === (workspace ?? fix.workspace)))}
      </div>
    </div>`;
  }

  private renderSavings(found: Shown) {
    const { savings, monthly, saved, actual, workspace } = found;
    const share = formatShare((saved.costUsd ?? 0) / (actual.costUsd ?? Infinity));
    return html`<div class="prose">
        <h2>You could save ${figure(monthlyFigure(monthly))}</h2>
        <p class="muted">
          In this period, the changes below would have saved ${figure(amountFigure(saved))} of
          ${figure(actualFigure(found))}, or ${share}.
        </p>
      </div>
      <ol class="savings" aria-label="Savings">
        ${savings.map((saving) => this.renderSaving(saving, workspace === null))}
      </ol>
      <div class="prose"><p class="muted">${basisOf(found).join(' ')}</p></div>`;
  }

  private renderSaving(saving: Saving, isAmongSeveral: boolean) {
    const { title, monthly, client, workspace, evidence, advice, sessionId } = saving;
    const showSession = () =>
      this.services.navigation.go({ view: 'session', sessionId, tab: 'cost' });
    return html`<li>
      <div class="headline">
        <h3>${title}</h3>
        <strong>${figure(monthlyFigure(monthly))}</strong>
      </div>
      <p class="muted">
        ${dotted([client, isAmongSeveral && baseName(workspace), quotaText(saving)])}
      </p>
      <p>${evidence.join(' ')}</p>
      <p class="muted">${advice}</p>
      <div class="actions">${this.renderAction(saving)} ${link('Show a session', showSession)}</div>
    </li>`;
  }

  private renderAction({ id, workspace, client, title, fix, edit, path }: Saving) {
    const { services } = this;
    if (path !== null) {
      return button(`Open ${baseName(path)}`, () =>
        services.act({ type: 'open-file', path, line: null }),
      );
    }
    if (!fix || !edit) return nothing;
    const offered = { id, workspace, client, title, fix };
    return button(
      'Review fix',
      () => services.act({ type: 'review-fix', offered, edit }),
      'primary',
    );
  }

  private renderAccepted(fixes: AcceptedFix[]) {
    if (fixes.length === 0) return nothing;
    const rows = fixes.map((accepted) => {
      const undo = () => this.services.act({ type: 'undo-fix', accepted });
      return html`<li>
        <div class="headline">
          <span title=${accepted.workspace}>${accepted.title}</span> ${link('Undo', undo)}
        </div>
      </li>`;
    });
    const showEffect = () => this.services.navigation.go({ ...scopeOf(this.place), view: 'spend' });
    const list = html`<ol class="savings">
      ${rows}
    </ol>`;
    return section('Accepted fixes', list, link('Did it help?', showEffect));
  }
}

export const savingsPage: PageDefinition = {
  view: 'savings',
  label: 'Savings',
  carried: scopeOf,
  render: (place) => html`<tp-savings class="column" .place=${place}></tp-savings>`,
};
