import './content.css';
import { html, type TemplateResult } from 'lit';
import { textOf, type Block, type MediaBlock, type Message } from '../../src/model/message';
import { asObject, type Json } from '../../src/util/json';
import { icon } from '../ui/icon';
import { fold, foldLabel } from './fold';
import { jsonTree } from './json-tree';
import { longText, type TextStyle } from './text';

/** Formats that hold only pixels. SVG can hold more, so it is named and not shown. */
const PICTURE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const SHORT_ARGUMENT = 100;

function renderMedia({ type, mediaType, data, reference }: MediaBlock): TemplateResult {
  if (data && mediaType && PICTURE_TYPE.test(mediaType)) {
    return html`<img
      class="picture"
      alt="Image in the conversation"
      src="data:${mediaType};base64,${data}"
    />`;
  }
  return html`<p class="line muted media">
    ${icon('file-media')} <span>${mediaType ?? type} ${reference ?? ''} (not shown)</span>
  </p>`;
}

/** A tool's arguments by name, with commands and file contents as they would read in a file. */
export function toolInput(input: Json): TemplateResult {
  const entries = Object.entries(asObject(input) ?? {});
  if (entries.length === 0) return jsonTree(input, 1);
  const argument = ([name, value = null]: (typeof entries)[number]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const isShort = text.length <= SHORT_ARGUMENT && !text.includes('\n');
    return html`<dt>${name}</dt>
      <dd class=${isShort ? 'mono' : 'long'}>${isShort ? text : jsonTree(value, 1)}</dd>`;
  };
  return html`<dl class="facts">${entries.map(argument)}</dl>`;
}

/** The first argument that is text: for most tools, the file or the command. */
export function inputSummary(input: Json): string {
  if (typeof input === 'string') return input;
  return Object.values(asObject(input) ?? {}).find((value) => typeof value === 'string') ?? '';
}

function renderBlock(block: Block, style: TextStyle): TemplateResult {
  switch (block.type) {
    case 'text':
      if (!block.injected) return longText(block.text, style);
      return fold(foldLabel('Added by the client', block.text), () => longText(block.text, 'code'));
    case 'reasoning':
      if (block.text === '')
        return html`<p class="unsure">Reasoning, which the provider keeps hidden</p>`;
      return html`<div class="reasoning">
        ${fold(foldLabel('Reasoning', block.text), () => longText(block.text, 'markdown'))}
      </div>`;
    case 'image':
    case 'document':
      return renderMedia(block);
    case 'tool-use':
      return fold(foldLabel(block.name, inputSummary(block.input)), () => toolInput(block.input));
    case 'tool-result': {
      const label = foldLabel(block.isError ? 'Tool error' : 'Tool result', textOf(block.content));
      return fold(label, () => renderBlocks(block.content, 'code'));
    }
    case 'unknown':
      return fold(foldLabel(block.wireType), () => jsonTree(block.raw));
  }
}

export function renderBlocks(blocks: readonly Block[], style: TextStyle): TemplateResult {
  if (blocks.length === 0) return html`<p class="unsure">Empty</p>`;
  return html`<div class="blocks">${blocks.map((block) => renderBlock(block, style))}</div>`;
}

export function renderMessage({ role, blocks }: Pick<Message, 'role' | 'blocks'>): TemplateResult {
  return html`<div class="message">
    <p class="role muted">${role}</p>
    ${renderBlocks(blocks, role === 'assistant' ? 'markdown' : 'prose')}
  </div>`;
}
