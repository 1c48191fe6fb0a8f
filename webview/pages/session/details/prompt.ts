import './history';
import { html, nothing, type TemplateResult } from 'lit';
import { plural } from '../../../../src/model/format';
import type { ToolDefinition } from '../../../../src/model/message';
import { renderBlocks, renderMessage } from '../../../content/blocks';
import { fold, foldLabel } from '../../../content/fold';
import { jsonTree } from '../../../content/json-tree';
import { longText } from '../../../content/text';
import { groupBy } from '../../../core/collections';
import { verdictTag } from '../../../ui/status';
import type { CallTab } from './call-tab';
import { section } from './parts';
import { replySection, whatIsNew } from './summary';

export const messagesTab: CallTab = {
  id: 'messages',
  label: 'Messages',
  blocksOf: ({ newMessages }) => newMessages.flatMap(({ blocks }) => blocks),
  render: (subject) => {
    const { call, detail, clipping } = subject;
    const history = fold(
      foldLabel('Whole history', plural(detail.messageCount, 'message')),
      () => html`<tp-history .callId=${call.id}></tp-history>`,
    );
    const fresh = html`${detail.newMessages.map(renderMessage)}`;
    return html`${whatIsNew(subject)} ${clipping} ${history}
    ${detail.newMessages.length > 0 ? section('New in this request', fresh) : nothing}
    ${replySection(subject)}`;
  },
};

export const systemTab: CallTab = {
  id: 'system',
  label: 'System',
  blocksOf: ({ system }) => system.flatMap(({ blocks }) => blocks),
  render: ({ detail: { system, settings, missing }, clipping }) => {
    if (system.length === 0 && missing.includes('system prompt')) return nothing;
    const parts = system.map(({ blocks }, index) => {
      const title = `Part ${index + 1} of ${system.length}`;
      return section(system.length > 1 ? title : 'System prompt', renderBlocks(blocks, 'code'));
    });
    return html`${clipping}
    ${parts.length > 0 ? parts : html`<p class="unsure">No system prompt</p>`}
    ${section('Settings', jsonTree(settings))}`;
  },
};

function renderTool({
  name,
  description,
  definition,
  runBy,
  deferred,
}: ToolDefinition): TemplateResult {
  const tags = [runBy === 'server' ? 'server' : '', deferred ? 'deferred' : ''].map(verdictTag);
  return fold(html`${foldLabel(name, description)} ${tags}`, () => {
    const schema = Object.fromEntries(
      Object.entries(definition).filter(([key]) => key !== 'description'),
    );
    return html`<div class="blocks">${longText(description, 'prose')} ${jsonTree(schema, 2)}</div>`;
  });
}

export const toolsTab: CallTab = {
  id: 'tools',
  label: 'Tools',
  render: ({ detail: { tools, missing }, clipping }) => {
    if (tools.length === 0 && missing.includes('tools')) return nothing;
    if (tools.length === 0) return html`<p class="unsure">No tools were offered</p>`;
    const groups = [...groupBy(tools, (tool) => tool.group)].map(([group, members], index) => {
      const label = foldLabel(group ?? 'Built in', plural(members.length, 'tool'));
      return fold(label, () => members.map(renderTool), { opens: index === 0 });
    });
    return html`${clipping}
      <div>${groups}</div>`;
  },
};
