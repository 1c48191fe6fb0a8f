import { html, nothing, type TemplateResult } from 'lit';
import { costFigure, tokensFigure, tallyOf } from '../../../src/model/figures';
import { formatCount, formatDuration, plural } from '../../../src/model/format';
import { link } from '../../controls';
import { dotted, figure } from '../../ui/figures';
import { overlaps } from '../trace';
import type { SessionView } from '../view';

/** Totals for what the range and the filter leave. A call that overlaps the range counts whole. */
export function rangeTotals(view: SessionView): TemplateResult {
  const { trace, range, matches } = view;
  const calls = [...trace.calls.values()].filter(
    (call) => overlaps(call, range) && (matches?.callIds.has(call.id) ?? true),
  );
  const tools = [...trace.toolCalls.values()].filter(
    (tool) => overlaps(tool, range) && (matches?.toolCallIds.has(tool.id) ?? true),
  );
  const tally = tallyOf(calls);
  const tokens = tokensFigure(tally);
  const cost = costFigure(tally);
  const outOf = range || matches ? `${formatCount(tally.callCount)} of ` : '';
  const parts = [
    range ? `${formatDuration(range.end - range.start)} range` : '',
    cost.text && figure(cost),
    outOf + plural(trace.session.callCount, 'call'),
    tokens.text && html`${figure(tokens)} tokens`,
    plural(tools.length, 'tool call'),
  ];
  return html`<p class="ellipsis" role="group" aria-label="Totals">${dotted(parts)}</p>
    ${range ? link('Show all', () => view.setRange(null)) : nothing}`;
}
