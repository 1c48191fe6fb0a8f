import { html, nothing, type TemplateResult } from 'lit';
import { fullnessOf, requestText, stateOf, waitText } from '../../../src/model/attention';
import {
  cachedShare,
  costFigure,
  lengthOfSession,
  tallyOf,
  tokensFigure,
} from '../../../src/model/figures';
import { baseName, formatDuration, formatUsd, plural } from '../../../src/model/format';
import { missingNote, sourceLabel, sourceNotes } from '../../../src/model/source-text';
import type { Session } from '../../../src/model/trace';
import { fold, foldLabel } from '../../content/fold';
import { button, iconButton, link } from '../../controls';
import type { Services } from '../../core/services';
import { dotted, figure } from '../../ui/figures';
import { icon } from '../../ui/icon';
import { notice } from '../../ui/states';
import { sessionStatusIcon } from '../../ui/status';
import { exportButton } from '../../ui/transfer-buttons';
import { sessionActions } from '../sessions/actions';
import type { Trace } from './trace';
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

function branchOf({ branches }: Session) {
  const [latest, more] = [branches.at(-1), branches.length > 1 ? ` +${branches.length - 1}` : ''];
  if (latest === undefined) return nothing;
  return html`<span class="branch muted" title=${branches.join('\n')}
    ><span class="ellipsis">${latest}${more}</span> ·</span
  >`;
}

/** What stays beside the title however narrow the panel is. */
function mainFigures(session: Session): TemplateResult {
  const cost = costFigure(session);
  const fullness = session.status === 'ok' ? null : fullnessOf(session);
  const parts = [
    cost.text &&
      html`<strong data-figure="session-cost" data-usd=${session.costUsd ?? nothing}
        >${figure(cost)}</strong
      >`,
    fullness !== null &&
      html`<span title="The context holds ${fullness.explanation}">${fullness.share} full</span>`,
  ];
  return html`<p class="main-figures">${dotted(parts)}</p>`;
}

function otherFacts({ trace, now }: SessionView): TemplateResult {
  const { session } = trace;
  const { workspace, unknownUsageCalls } = session;
  const tokens = tokensFigure(session);
  const runningMs = session.status === 'running' ? now - Date.parse(session.startedAt) : 0;
  const parts = [
    tokens.text && html`${figure(tokens)} tokens`,
    cachedShare(session.usage),
    formatDuration(Math.max(lengthOfSession(session), runningMs)),
    unknownUsageCalls > 0 &&
      html`<span class="unsure">${plural(unknownUsageCalls, 'call')} without usage</span>`,
    session.client,
    workspace !== null && html`<span title=${workspace}>${baseName(workspace)}</span>`,
    stateOf(session),
  ];
  return html`<p class="muted origin">${dotted(parts)}</p>`;
}

/** Undefined where this window does not have the session's terminal. */
function terminalOpener({ originId }: Session, services: Services): (() => void) | undefined {
  if (originId === null || !services.facts.terminalOriginIds.includes(originId)) return undefined;
  return () => services.act({ type: 'reveal-terminal', originId });
}

function attentionLine({ trace, now }: SessionView, services: Services) {
  const { attention } = trace.session;
  if (!attention || services.facts.inFile) return nothing;
  const request = requestText(attention, trace.toolCalls.get(attention.toolCallId ?? ''));
  const goToTerminal = terminalOpener(trace.session, services);
  return html`<div class="line attention">
    ${icon('bell-dot', undefined, 'tone-warning')}
    <p class="grow">
      <span class="ellipsis" role="status" title=${request}>${request}</span
      ><span>, ${waitText(attention, now)}</span>
    </p>
    ${goToTerminal ? button('Go to terminal', goToTerminal, 'primary') : nothing}
  </div>`;
}

function sourceLine(session: Session) {
  const label = sourceLabel(session);
  if (label === null) return nothing;
  const summary = foldLabel(
    `${label}.`,
    missingNote(session.missing) ?? 'It has no timings or headers.',
  );
  return html`<div class="source">
    ${fold(summary, () => html`<p>${sourceNotes(session).join(' ')}</p>`)}
  </div>`;
}

/** One line. Where that is too short for all of it, the rest opens from a button. */
export function sessionHeader(view: SessionView, services: Services): TemplateResult {
  const { session } = view.trace;
  const goToTerminal = terminalOpener(session, services);
  return html`<header class="session-header">
      <div class="line title">
        ${backButton(services)} ${sessionStatusIcon(session)}
        <h1 class="ellipsis" dir="auto" title=${session.title}>${session.title}</h1>
        ${branchOf(session)} ${mainFigures(session)}
        <button
          class="icon-button more"
          popovertarget="session-more"
          aria-label="More"
          title="More"
        >
          ${icon('ellipsis')}
        </button>
        <div id="session-more" popover>
          ${otherFacts(view)}
          <span class="line">
            ${goToTerminal ? iconButton('terminal', 'Reveal terminal', goToTerminal) : nothing}
            ${sessionActions(session, services)}
            ${exportButton(services, { session: session.id }, session.title)}
          </span>
        </div>
      </div>
      ${attentionLine(view, services)} ${sourceLine(session)}
    </header>
    ${unpricedNotices(view.trace, services)} ${session.gaps.map((gap) => notice('warning', gap))}`;
}
