import { html, nothing, type TemplateResult } from 'lit';
import { classMap } from 'lit/directives/class-map.js';
import { editsOf } from '../../../../src/clients/tools/edits';
import type { ConversationEntry } from '../../../../src/model/api';
import { costFigure, tallyOf } from '../../../../src/model/figures';
import { formatDuration, formatWhen, relativePath, shortModel } from '../../../../src/model/format';
import { textOf, valuesOf } from '../../../../src/model/message';
import type { Agent, Call, ToolCall } from '../../../../src/model/trace';
import { inputSummary, renderBlocks } from '../../../content/blocks';
import { fold, foldLabel } from '../../../content/fold';
import { toolView } from '../../../content/tool-view';
import { link } from '../../../controls';
import type { Services } from '../../../core/services';
import { figure } from '../../../ui/figures';
import { icon } from '../../../ui/icon';
import { callIcon, callVerdict, toolIcon, toolVerdict, verdictTag } from '../../../ui/status';
import { selectedAgentId, selectionKey } from '../selection';
import { fileActions, missingResult } from '../tool-parts';
import { lineageOf } from '../trace';
import type { SessionView } from '../view';
import { subagentsOf } from './subagents';

const MOST_OPEN_LINES = 30;

interface Context {
  view: SessionView;
  services: Services;
}

type ToolEntry = Extract<ConversationEntry, { type: 'tool' }>;

function toolBody(
  entry: ToolEntry,
  tool: ToolCall | undefined,
  { view, services }: Context,
): TemplateResult {
  const { session } = view.trace;
  const actions = tool && [
    ...fileActions(tool, session, services),
    link('Details', () => view.select({ toolCallId: tool.id })),
  ];
  return html`<div class="blocks">
    ${toolView({ ...entry, isError: tool ? tool.status === 'error' : entry.isError, workspace: session.workspace }, missingResult(tool?.status))}
    <p class="actions">${actions}</p>
  </div>`;
}

/** `outcome` is for one that a tool call spawned: its verdict, and what it gave back. */
function renderSubagent(
  agent: Agent,
  view: SessionView,
  outcome?: { verdict: string; returned: TemplateResult },
): TemplateResult {
  const { trace, selection } = view;
  const holdsSelection = lineageOf(trace, selectedAgentId(trace, selection)).includes(agent);
  const summary = html`${icon('hubot')} ${foldLabel(agent.name, agent.description ?? '')}
  ${verdictTag(outcome?.verdict ?? '')}`;
  const content = () =>
    html`<div class="subagent">
      <tp-thread .view=${view} .agentId=${agent.id}></tp-thread>
      ${outcome?.returned}
    </div>`;
  return fold(summary, content, { opens: holdsSelection && selectionKey(selection) });
}

/** Edits are the work itself, so a short one is open from the start. */
function isShortEdit({ input }: ToolEntry): boolean {
  const texts = editsOf(input).flatMap(({ before, after }) => [before, after]);
  return texts.length > 0 && texts.join('\n').split('\n').length <= MOST_OPEN_LINES;
}

function renderTool(entry: ToolEntry, context: Context): TemplateResult {
  const { trace, selection, matches } = context.view;
  const tool = trace.toolCalls.get(entry.toolCallId ?? '');
  const agents = tool && subagentsOf(trace).byToolCall.get(tool.id);
  const selected = tool !== undefined && tool.id === selection.toolCallId;
  const matched = tool !== undefined && Boolean(matches?.toolCallIds.has(tool.id));
  const target = relativePath(tool?.target ?? inputSummary(entry.input), trace.session.workspace);
  const untracedVerdict = entry.isError ? 'failed' : '';
  const verdict = tool ? toolVerdict(tool, trace.session) : untracedVerdict;
  const summary = html`${tool ? toolIcon(tool, trace.session) : icon('tools')}
  ${foldLabel(entry.name, target)} ${verdictTag(verdict)}`;
  const text = () => `${valuesOf(entry.input)}\n${textOf(entry.result ?? [])}`;
  const body = () => toolBody(entry, tool, context);
  const content =
    tool && agents
      ? agents.map((agent) => {
          const returned = fold(foldLabel('Returned', textOf(entry.result ?? [])), body, {
            opens: selected,
          });
          return renderSubagent(agent, context.view, { verdict: toolVerdict(tool), returned });
        })
      : fold(summary, body, { opens: selected ? 'selected' : isShortEdit(entry), text });
  return html`<div class=${classMap({ entry: true, selected, matched })}>${content}</div>`;
}

function renderEntry(entry: ConversationEntry, step: Call, context: Context): TemplateResult {
  const turn = context.view.trace.turns.get(step.turnId ?? '');
  switch (entry.type) {
    case 'prompt':
      return html`<div class="prompt">
        <p class="line muted">
          ${icon('account', 'Prompt')} ${formatWhen(step.startedAt)}
          ${verdictTag(turn?.rewound ? 'rewound' : '')}
        </p>
        ${renderBlocks(entry.blocks, 'prose')}
      </div>`;
    case 'injected': {
      const blocks = entry.blocks.map((block) => ({ ...block, injected: false }));
      return html`<div class="muted">
        ${fold(foldLabel('Added by the client', textOf(blocks)), () => renderBlocks(blocks, 'code'), { text: () => textOf(blocks) })}
      </div>`;
    }
    case 'compaction':
      return fold(
        foldLabel('Conversation compacted', textOf(entry.blocks)),
        () => renderBlocks(entry.blocks, 'markdown'),
        { text: () => textOf(entry.blocks) },
      );
    case 'reply':
      return renderBlocks(entry.blocks, 'markdown');
    case 'tool':
      return renderTool(entry, context);
  }
}

function stepNote(step: Call, view: SessionView): TemplateResult {
  const time = step.durationMs === null ? '' : ` · ${formatDuration(step.durationMs)}`;
  return html`<button
    class="step-note muted"
    title="${shortModel(step.model ?? '')}${time}. Show details."
    @click=${() => view.select({ callId: step.id })}
  >
    ${step.outcome === 'running' ? callIcon(step) : nothing} ${figure(costFigure(tallyOf([step])))}
    ${icon('info', 'Details of the call')}
  </button>`;
}

/** What one call added to the conversation, with its cost in the margin. */
export function renderStep(
  step: Call,
  entries: ConversationEntry[],
  context: Context,
): TemplateResult {
  const { trace, selection, matches } = context.view;
  const unclaimed = subagentsOf(trace).byStep.get(step.id);
  const selected = step.id === selection.callId && !selection.toolCallId;
  const matched = Boolean(matches?.callIds.has(step.id));
  const verdict = step.outcome === 'running' ? '' : callVerdict(step);
  return html`<div class=${classMap({ step: true, selected, matched })}>
    <div class="blocks">
      ${entries.map((entry) => renderEntry(entry, step, context))}
      ${unclaimed?.map((agent) => renderSubagent(agent, context.view))}
      ${verdict ? html`<p class="line">${verdictTag(verdict)} ${step.error}</p>` : nothing}
    </div>
    ${stepNote(step, context.view)}
  </div>`;
}
