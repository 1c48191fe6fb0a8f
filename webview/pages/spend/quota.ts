import '../session/profile/profile.css';
import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { formatShare } from '../../../src/model/format';
import { isCurrent, quotaText, type QuotaLimit, type QuotaShare } from '../../../src/model/quota';
import { DAY, MINUTE, SECOND } from '../../../src/model/units';
import { link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { section } from '../../figures/figures-page';
import { whenLoaded } from '../../ui/states';
import { quotaChart } from './quota-chart';

const MAX_SHARES = 8;
/** A key that never came near its limit would show a flat line. */
const LEAST_CHARTED = 0.05;

/** The limits that providers reported in the last week, and which sessions used them. */
@customElement('tp-quota')
export class QuotaElement extends PanelElement {
  private readonly quota = new Query(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/quota', {}, signal),
    staleOn: ({ type }) => type !== 'status',
    restMs: 3 * SECOND,
  });

  constructor() {
    super();
    this.whileConnected(() => {
      const timer = setInterval(() => this.requestUpdate(), MINUTE);
      return () => clearInterval(timer);
    });
  }

  protected override render() {
    if (this.quota.value?.limits.length === 0) {
      const when =
        'Subscription windows and the limits of API keys appear here once a provider reports them.';
      return section('Limits', html`<p class="prose muted">${when}</p>`);
    }
    return whenLoaded(
      this.quota,
      ({ limits }) =>
        html`<div class="profile" role="group" aria-label="Limits">
          <div class="pair">${limits.map((limit) => this.renderLimit(limit))}</div>
        </div>`,
    );
  }

  private renderLimit(limit: QuotaLimit) {
    const now = Date.now();
    const isCharted =
      limit.billing === 'subscription' || limit.history.some(({ used }) => used >= LEAST_CHARTED);
    const shares = isCurrent(limit, now) ? limit.shares.slice(0, MAX_SHARES) : [];
    return html`<section>
      <h2>${limit.account} · ${limit.name} <span class="muted">${quotaText(limit, now)}</span></h2>
      ${isCharted ? quotaChart(limit, now - 7 * DAY, now) : nothing}
      ${
        shares.length > 0
          ? html`<h3>Approximate share of this window</h3>
              <ul>
                ${shares.map((share) => this.renderShare(share))}
              </ul>`
          : nothing
      }
    </section>`;
  }

  private renderShare({ sessionId, title, share }: QuotaShare) {
    const open = () => this.services.navigation.go({ view: 'session', sessionId, tab: 'cost' });
    return html`<li class="line">
      <span class="grow share-title">${link(title, open)}</span
      >${share < 0.01 ? '<1%' : `~${formatShare(share)}`}
    </li>`;
  }
}
