import { html, nothing, type TemplateResult } from 'lit';
import { cachedShare, costFigure, tokensFigure, tallyOf } from '../../../src/model/figures';
import { baseName, formatDuration, formatUsd, plural } from '../../../src/model/format';
import type { Totals } from '../../../src/model/usage';
import { iconButton, link } from '../../controls';
import type { Services } from '../../core/services';
import { dotted, figure } from '../../ui/figures';
import { notice } from '../../ui/states';
import { sessionStatusIcon, sessionStatusLabel } from '../../ui/status';
import { exportButton } from '../../ui/transfer-buttons';
import { sessionActions } from '../sessions/actions';
import { lengthOf, spanOf, type Trace } from './trace';
import type { SessionView } from './view';

export function backButton({ navigation }: Services): TemplateResult {
  return iconButton('arrow-left', 'Back', () => navigation.back());
}

export function priceAsLink(model: string, services: Services): TemplateResult {
  return link('Price As...', () => services.act({ type: 'price-as', model }));
}

function unpricedNotices({ calls }: Trace, services: Services): TemplateResult[] {
  const unpriced = [...calls.values()].filter((call) => call.usage && call.costUsd === null);
  return [...new Set(unpriced.map((call) => call.model))].map((model) => {
    const { callCount, estimatedUsd } = tallyOf(unpriced.filter((call) => call.model === model));
    const estimate = estimatedUsd === null ? '' : `, estimated at ${formatUsd(estimatedUsd)}`;
    const text = `The cost leaves out ${plural(callCount, 'call')} to ${model ?? 'an unnamed model'}, which has no price${estimate}.`;
    return notice('warning', html`${text} ${model ? priceAsLink(model, services) : nothing}`);
  });
}

function renderFigures({ trace, now }: SessionView, tally: Totals): TemplateResult {
  const tokens = tokensFigure(tally);
  const unknown = plural(tally.unknownUsageCalls, 'call');
  const span = spanOf([...trace.calls.values(), ...trace.toolCalls.values()]);
  const cost = costFigure(tally);
  const parts = [
    cost.text &&
      html`<strong data-figure="session-cost" data-usd=${tally.costUsd ?? nothing}
        >${figure(cost)}</strong
      >`,
    tokens.text && html`${figure(tokens)} tokens`,
    cachedShare(tally.usage),
    formatDuration(lengthOf(span, now)),
    tally.unknownUsageCalls > 0 && html`<span class="unsure">${unknown} without usage</span>`,
  ];
  return html`<p>${dotted(parts)}</p>`;
}

export function sessionHeader(view: SessionView, services: Services): TemplateResult {
  const { session } = view.trace;
  const { originId, workspace } = session;
  const origin = [sessionStatusLabel(session.status), session.client, baseName(workspace ?? '')];
  const terminal =
    originId !== null && services.facts.terminalOriginIds.includes(originId)
      ? iconButton('terminal', 'Reveal terminal', () =>
          services.act({ type: 'reveal-terminal', originId }),
        )
      : nothing;
  return html`<header class="session-header">
      <div class="line title">
        ${backButton(services)}
        <h1 class="ellipsis" title=${session.title}>${session.title}</h1>
        ${terminal} ${sessionActions(session, services)}
        ${exportButton(services, { session: session.id }, session.title)}
      </div>
      <p class="line muted origin">
        ${sessionStatusIcon(session.status)}
        <span class="ellipsis" title=${workspace ?? nothing}>${dotted(origin)}</span>
      </p>
      ${renderFigures(view, session)}
    </header>
    ${unpricedNotices(view.trace, services)} ${session.gaps.map((gap) => notice('warning', gap))}`;
}
