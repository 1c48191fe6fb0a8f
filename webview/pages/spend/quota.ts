import '../session/profile/profile.css';
import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { plural } from '../../../src/model/format';
import {
  forecastOf,
  forecastText,
  isCurrent,
  quotaText,
  wholePercents,
  type Forecast,
  type QuotaLimit,
} from '../../../src/model/quota';
import { MINUTE, SECOND } from '../../../src/model/units';
import { link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { section } from '../../figures/figures-page';
import { icon } from '../../ui/icon';
import { whenLoaded } from '../../ui/states';
import { quotaChart } from './quota-chart';

const MAX_SHARES = 8;
/** A key that never came near its limit would show a flat line. */
const LEAST_CHARTED = 0.05;
const UNRECORDED = 'Chats, other machines, deleted sessions, and calls that were not recorded';

function forecastLine(forecast: Forecast) {
  const sign = forecast.runsOut ? icon('warning', undefined, 'tone-warning') : nothing;
  return html`<p class="line forecast">${sign} ${forecastText(forecast)}</p>`;
}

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
    const isSubscription = limit.billing === 'subscription';
    const isCharted = isSubscription || limit.history.some(({ used }) => used >= LEAST_CHARTED);
    const forecast = forecastOf(limit, now);
    return html`<section>
      <h2>${limit.account} · ${limit.name} <span class="muted">${quotaText(limit, now)}</span></h2>
      ${forecast ? forecastLine(forecast) : nothing} ${isCharted ? quotaChart(limit, now) : nothing}
      ${isSubscription && isCurrent(limit, now) ? this.renderShares(limit) : nothing}
    </section>`;
  }

  private renderShares({ shares, unrecorded }: QuotaLimit) {
    const others = shares.slice(MAX_SHARES);
    const rows: { name: unknown; share: number }[] = shares.slice(0, MAX_SHARES).map((share) => {
      const place = { view: 'session', sessionId: share.sessionId, tab: 'cost' };
      return { ...share, name: link(share.title, () => this.services.navigation.go(place)) };
    });
    if (others.length > 0) {
      const share = others.reduce((sum, other) => sum + other.share, 0);
      rows.push({ name: plural(others.length, 'other session'), share });
    }
    if (unrecorded > 0) {
      rows.push({ name: html`<span title=${UNRECORDED}>Not recorded</span>`, share: unrecorded });
    }
    const percents = wholePercents(rows.map(({ share }) => share));
    return html`<h3>Approximate share of this window</h3>
      <ul>
        ${rows.map(
          ({ name }, at) =>
            html`<li class="line">
              <span class="grow share-title">${name}</span
              >${percents[at] ? `${percents[at]}%` : '<1%'}
            </li>`,
        )}
      </ul>`;
  }
}
