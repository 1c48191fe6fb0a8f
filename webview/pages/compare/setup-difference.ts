import { html, type TemplateResult } from 'lit';
import type { Hunk, SetupDifference, TextDifference } from '../../../src/model/comparison';
import { plural } from '../../../src/model/format';
import { section } from '../../figures/figures-page';

const SIGNS = { same: ' ', removed: '−', added: '+' };
const TOOL_CHANGES = { removed: 'only in A', added: 'only in B', changed: 'changed' };

function remark(text: string): TemplateResult {
  return html`<p class="prose muted">${text}</p>`;
}

function renderHunks(hunks: Hunk[]): TemplateResult[] {
  const renderLine = ({ change, text }: Hunk[number]) =>
    html`<div class=${change}><span>${SIGNS[change]}</span><span>${text}</span></div>`;
  return hunks.map((hunk) => html`<div class="hunk mono">${hunk.map(renderLine)}</div>`);
}

function renderTool({ name, change, hunks }: TextDifference): TemplateResult {
  return html`<details class="tool-difference">
    <summary>${name} <span class="tag">${TOOL_CHANGES[change]}</span></summary>
    ${renderHunks(hunks)}
  </details>`;
}

export function setupSections(setup: SetupDifference | null): TemplateResult[] {
  if (!setup) {
    const why = 'They cannot be compared, because the text of a first request is not stored.';
    return [section('System prompt and tools', remark(why))];
  }
  const { system, tools, sameToolCount } = setup;
  const sameTools = remark(`${plural(sameToolCount, 'tool')} the same in both.`);
  return [
    section('System prompt', system.length > 0 ? renderHunks(system) : remark('The same in both.')),
    section('Tools', [sameTools, ...tools.map(renderTool)]),
  ];
}
