import { html, type TemplateResult } from 'lit';
import { formatCount, plural } from '../../src/model/format';
import { valuesOf } from '../../src/model/message';
import { isExactNumber } from '../../src/util/exact-json';
import type { Json } from '../../src/util/json';
import { fold } from './fold';
import { longText } from './text';

const INLINE_CHARACTERS = 120;
const PREVIEW_ENTRIES = 4;
const PREVIEW_CHARACTERS = 40;
/** More entries than this are grouped into ranges, as a debugger does. */
const GROUP_SIZE = 100;

type Entry = [key: string, value: Json | undefined];

function isBranch(value: Json | undefined): value is Json & object {
  if (typeof value !== 'object' || value === null) return false;
  return Object.keys(value).length > 0 && !isExactNumber(value);
}

function shortForm(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${plural(value.length, 'item')}]`;
  if (typeof value === 'string') return JSON.stringify(value.slice(0, PREVIEW_CHARACTERS));
  return isBranch(value) ? '{…}' : JSON.stringify(value);
}

function preview(value: Json & object): string {
  if (Array.isArray(value)) return shortForm(value);
  const entries = Object.entries(value);
  const shown = entries
    .slice(0, PREVIEW_ENTRIES)
    .map(([key, item]) => `${key}: ${shortForm(item)}`);
  return `{${shown.join(', ')}${entries.length > PREVIEW_ENTRIES ? ', …' : ''}}`;
}

function renderEntry([key, value]: Entry, depth: number): TemplateResult {
  const name = html`<span class="json-key">${key}:</span>`;
  const text = () => valuesOf(value);
  if (isBranch(value)) {
    const summary = html`${name} <span class="ellipsis muted">${preview(value)}</span>`;
    return fold(summary, () => renderEntries(Object.entries(value), depth - 1), {
      opens: depth > 0,
      text,
    });
  }
  if (typeof value === 'string' && (value.length > INLINE_CHARACTERS || value.includes('\n'))) {
    const start = JSON.stringify(value.slice(0, INLINE_CHARACTERS));
    const summary = html`${name} <span class="ellipsis json-string">${start}</span>`;
    return fold(summary, () => longText(value, 'code'), { text });
  }
  return html`<div class="json-leaf">
    ${name} <span class="json-value json-${typeof value}">${JSON.stringify(value)}</span>
  </div>`;
}

function renderEntries(entries: Entry[], depth: number, offset = 0): TemplateResult[] {
  if (entries.length <= GROUP_SIZE) return entries.map((entry) => renderEntry(entry, depth));
  let size = GROUP_SIZE;
  while (entries.length > size * GROUP_SIZE) size *= GROUP_SIZE;
  return Array.from({ length: Math.ceil(entries.length / size) }, (_, index) => {
    const group = entries.slice(index * size, (index + 1) * size);
    const first = offset + index * size;
    const label = `${formatCount(first)} … ${formatCount(first + group.length - 1)}`;
    return fold(label, () => renderEntries(group, 0, first));
  });
}

/** A value as a tree, unfolded `depth` levels below its top. */
export function jsonTree(value: Json, depth = 0): TemplateResult {
  if (typeof value === 'string') return longText(value, 'code');
  if (!isBranch(value)) {
    return longText(JSON.stringify(value), 'code');
  }
  return html`<div class="json mono">${renderEntries(Object.entries(value), depth)}</div>`;
}
