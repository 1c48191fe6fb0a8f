import './compare-mark';
import { html, nothing, type TemplateResult } from 'lit';
import type { CallDetail } from '../../../../src/model/api';
import {
  contextText,
  formatBytes,
  formatDuration,
  formatFullTime,
  plural,
} from '../../../../src/model/format';
import { SECOND } from '../../../../src/model/units';
import { renderBlocks } from '../../../content/blocks';
import { link } from '../../../controls';
import { dotted, swatch } from '../../../ui/figures';
import { notice } from '../../../ui/states';
import { missNote } from '../profile/finding-parts';
import { callPhases } from '../timeline/waterfall';
import { agentLabel, callName, lengthOf } from '../trace';
import { costArithmetic } from './arithmetic';
import type { CallTab, CallView } from './call-tab';
import { facts, section } from './parts';
import { rulesSection } from './rules';

/** A rate over a shorter stream than this says more about the network than the model. */
const SHORTEST_RATED_STREAM_MS = 200;

const CHANGES: Record<CallDetail['changed'][number], string> = {
  model: 'the model',
  system: 'the system prompt',
  tools: 'the tools',
  settings: 'the settings',
  history: 'earlier messages',
};

function renderTimings({ call, detail, view }: CallView): TemplateResult {
  if (call.source === 'transcript') return facts([['Started after', formatFullTime(call.start)]]);
  const phases = callPhases(call).map((phase) => ({ ...phase, length: lengthOf(phase, view.now) }));
  const streamMs =
    call.durationMs === null || call.ttftMs === null ? 0 : call.durationMs - call.ttftMs;
  const rate =
    call.usage && streamMs >= SHORTEST_RATED_STREAM_MS && (call.usage.output / streamMs) * SECOND;
  return html`<div class="phases">
      ${phases.map(({ colour, length }) => html`<span class=${colour} .style=${`flex:${length + 1}`}></span>`)}
    </div>
    <p class="actions">
      ${phases.map(({ colour, label, length }) => swatch(colour, `${label} ${formatDuration(length)}`))}
    </p>
    ${facts([
      ['Started', formatFullTime(call.start)],
      ['Headers after', detail.headersMs !== null && formatDuration(detail.headersMs)],
      ['Total', call.durationMs !== null && formatDuration(call.durationMs)],
      ['Output rate', rate && `${Math.round(rate)} tokens a second`],
    ])}`;
}

/** What is new in a request, and the way to see it as a diff. */
export function whatIsNew({ call, detail, services }: CallView): TemplateResult {
  const beforeCallId = call.previousCallId ?? call.retryOf;
  if (!beforeCallId) return html`<p>No earlier call leads to this one.</p>`;
  const changes = detail.changed.map((part) => CHANGES[part]).join(', ');
  const diff = () => services.act({ type: 'diff-requests', beforeCallId, afterCallId: call.id });
  return html`<p>
    ${plural(detail.newMessages.length, 'new message')} of ${detail.messageCount}.
    ${changes ? html`<strong>Changed: ${changes}.</strong>` : 'Nothing else changed.'}
    ${link('Diff with previous request', diff)}
  </p>`;
}

function renderFacts({ call, detail, view }: CallView): TemplateResult {
  const agent = view.trace.agents.get(call.agentId);
  const { retryOf } = call;
  const isFromWire = call.source !== 'transcript';
  return facts([
    ['Agent', agent && link(agentLabel(agent), () => view.select({ agentId: agent.id }))],
    ['Purpose', call.purpose],
    ['Status', dotted([call.status, call.outcome, detail.reply?.stopReason])],
    [
      'Retry of',
      retryOf && link(callName(view.trace, retryOf), () => view.select({ callId: retryOf })),
    ],
    ['Context', contextText(call)],
    ['Upstream', isFromWire && dotted([call.upstream, call.dialect])],
    [
      'Size',
      isFromWire &&
        `${formatBytes(detail.requestBytes)} sent, ${formatBytes(detail.responseBytes)} received`,
    ],
  ]);
}

export function replySection({ detail: { reply } }: CallView): TemplateResult | typeof nothing {
  return reply?.blocks.length ? section('Reply', renderBlocks(reply.blocks, 'markdown')) : nothing;
}

export const summaryTab: CallTab = {
  id: 'summary',
  label: 'Summary',
  blocksOf: ({ reply }) => reply?.blocks ?? [],
  render: (subject) => {
    const { call, detail } = subject;
    return html`${call.error ? notice('error', call.error) : nothing}
    ${detail.problems.map((problem) => notice('warning', problem))} ${rulesSection(subject)}
    ${missNote(subject.view, call.id, subject.services)} ${replySection(subject)}
    ${subject.clipping} ${section('Cost', costArithmetic(subject))}
    ${call.dialect ? section('Since the previous call', whatIsNew(subject)) : nothing}
    ${section('Timing', renderTimings(subject))}
    ${section('Call', html`${renderFacts(subject)} <tp-compare-mark .callId=${call.id}></tp-compare-mark>`)}`;
  },
};
