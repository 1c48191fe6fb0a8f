import { html, nothing, type TemplateResult } from 'lit';
import { amountFigure } from '../../../../src/model/amount';
import { formatTokens, formatWhen, plural } from '../../../../src/model/format';
import type { Compaction } from '../../../../src/model/profile';
import { link } from '../../../controls';
import { dotted, figure, swatch } from '../../../ui/figures';
import type { SessionView } from '../view';
import { nameOf, originOf, paintOf } from './frames';

const MAX_DROPPED = 200;

function sizeText(tokens: number | null): string {
  return tokens === null ? 'unknown' : formatTokens(tokens);
}

function renderDropped({ dropped, tokensAfter }: Compaction, view: SessionView) {
  if (dropped.length === 0) {
    return html`<p class="muted">
      ${tokensAfter === null ? 'The next step will show it.' : 'Nothing.'}
    </p>`;
  }
  const rest = dropped.length - MAX_DROPPED;
  return html`<ul class="well">
    ${dropped.slice(0, MAX_DROPPED).map(
      (piece) =>
        html`<li class="line">
          ${swatch(paintOf(piece.kind), '')}
          <button
            class="grow ellipsis"
            title=${nameOf(piece)}
            @click=${() => view.select(originOf(piece))}
          >
            ${nameOf(piece)}
          </button>
          <span class="muted">${formatTokens(piece.tokens)}</span>
        </li>`,
    )}
    ${rest > 0 ? html`<li class="muted">and ${plural(rest, 'smaller piece')}</li>` : nothing}
  </ul>`;
}

/** What a compaction dropped, beside the summary that replaced it. */
export function compactionView(compaction: Compaction, view: SessionView): TemplateResult {
  const { at, callId, agentId, tokensBefore, tokensAfter, summary } = compaction;
  const cost = amountFigure(compaction);
  const facts = dotted([
    link(formatWhen(at), () => view.select({ callId })),
    view.trace.agents.get(agentId)?.name,
    `${sizeText(tokensBefore)} → ${sizeText(tokensAfter)} tokens`,
    cost.text ? figure(cost) : 'cost unknown',
  ]);
  return html`<section class="compaction-view">
    <h2>Compaction <span class="muted">${facts}</span></h2>
    <div class="pair">
      <div>
        <h3>Dropped</h3>
        ${renderDropped(compaction, view)}
      </div>
      <div>
        <h3>Summary that replaced it</h3>
        ${
          summary === null
            ? html`<p class="muted">It is encrypted, or was not recorded.</p>`
            : html`<div
                class="well summary"
                tabindex="0"
                role="group"
                aria-label="Summary"
                .textContent=${summary}
              ></div>`
        }
      </div>
    </div>
  </section>`;
}
