import { html, nothing, type TemplateResult } from 'lit';
import type { Hunk, SetupDifference, TextDifference } from '../../../src/model/comparison';
import { plural } from '../../../src/model/format';
import type { SetupEdit } from '../../../src/model/subjects';
import { section } from '../../figures/figures-page';

const SIGNS = { same: ' ', removed: '−', added: '+' };
/** A diff of up to this many lines starts unfolded. */
const SHORT_LINES = 30;
const CHANGES = { removed: 'only in A', added: 'only in B', changed: 'changed' };

function remark(text: string): TemplateResult {
  return html`<p class="prose muted">${text}</p>`;
}

function renderHunks(hunks: Hunk[]): TemplateResult[] {
  const renderLine = ({ change, text }: Hunk[number]) =>
    html`<div class=${change}><span>${SIGNS[change]}</span><span>${text}</span></div>`;
  return hunks.map((hunk) => html`<div class="hunk mono">${hunk.map(renderLine)}</div>`);
}

function renderText({ name, change, hunks }: TextDifference): TemplateResult {
  const isShort = hunks.flat().length <= SHORT_LINES && change === 'changed';
  return html`<details class="tool-difference" ?open=${isShort}>
    <summary>${name} <span class="tag">${CHANGES[change]}</span></summary>
    ${renderHunks(hunks)}
  </details>`;
}

/** A text's diff cannot show a change of model, of cache lifetime or of version. */
export function editsSection(edits: SetupEdit[]): TemplateResult | typeof nothing {
  if (edits.length === 0) return nothing;
  const sentences = edits.map(({ text }) => html`<p class="prose">${text}.</p>`);
  return section('Set-up, from A to B', sentences);
}

export function setupSections(setup: SetupDifference | null): TemplateResult[] {
  if (!setup) {
    const why = 'They cannot be compared, because the text of a first request is not stored.';
    return [section('System prompt and tools', remark(why))];
  }
  const { system, instructions, listings, tools, sameToolCount } = setup;
  const same = remark('The same in both.');
  const sameTools = remark(`${plural(sameToolCount, 'tool')} the same in both.`);
  return [
    section('Instruction files', instructions.length > 0 ? instructions.map(renderText) : same),
    section('System prompt', system.length > 0 ? renderHunks(system) : same),
    section('Tools', [sameTools, ...tools.map(renderText)]),
    ...(listings.length > 0
      ? [section('Skills, subagents, servers and hooks', listings.map(renderText))]
      : []),
  ];
}
