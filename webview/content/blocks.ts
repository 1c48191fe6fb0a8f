import './content.css';
import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import {
  searchableText,
  textOf,
  valuesOf,
  type Block,
  type MediaBlock,
  type Message,
} from '../../src/model/message';
import { asObject, type Json } from '../../src/util/json';
import { icon } from '../ui/icon';
import { fold, foldLabel } from './fold';
import { jsonTree } from './json-tree';
import { ContentElement } from './sought';
import { codeText, longText, type TextStyle } from './text';

/** Formats that hold only pixels. SVG can hold more, so it is named and not shown. */
const PICTURE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const SHORT_ARGUMENT = 100;
const AMBIGUOUS_TEXT = /^$|^[\s"]|\s$|\t|^(true|false|null|-?[\d.]+)$/;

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

/** A tool's arguments by name, exactly: a text with all its spaces, anything else as JSON. */
function argumentList(input: Json): TemplateResult {
  if (typeof input === 'string') return longText(input, 'code');
  const entries = Object.entries(asObject(input) ?? {});
  if (entries.length === 0) return codeText(JSON.stringify(input, null, 2), 'json');
  const argument = ([name, value = null]: (typeof entries)[number]) => {
    const isText = typeof value === 'string';
    const line = isText ? value : JSON.stringify(value);
    const isShort = line.length <= SHORT_ARGUMENT && !line.includes('\n');
    const json = () => codeText(JSON.stringify(value, null, isShort ? 0 : 2), 'json');
    // Without its quotes, such a text would look like another one, or like a number.
    const needsQuotes = isShort && isText && AMBIGUOUS_TEXT.test(value);
    return html`<dt>${name}</dt>
      <dd class=${isShort ? 'short' : 'long'}>
        ${isText && !needsQuotes ? longText(value, 'code') : json()}
      </dd>`;
  };
  return html`<dl class="facts">${entries.map(argument)}</dl>`;
}

/** Pasted JSON can be marked only in JSON, so for such a phrase the arguments take that form. */
@customElement('tp-arguments')
export class ArgumentsElement extends ContentElement {
  @property({ attribute: false }) input: Json = null;

  protected override render() {
    const { input, sought } = this;
    const json = sought && !sought.test(valuesOf(input)) ? JSON.stringify(input, null, 2) : '';
    return sought?.test(json) ? codeText(json, 'json') : argumentList(input);
  }
}

export function toolInput(input: Json): TemplateResult {
  return html`<tp-arguments .input=${input}></tp-arguments>`;
}

/** The first argument that is text: for most tools, the file or the command. */
export function inputSummary(input: Json): string {
  if (typeof input === 'string') return input;
  return Object.values(asObject(input) ?? {}).find((value) => typeof value === 'string') ?? '';
}

function renderBlock(block: Block, style: TextStyle, language: string): TemplateResult {
  const text = () => searchableText(block);
  switch (block.type) {
    case 'text':
      if (!block.injected) return longText(block.text, style, language);
      return fold(
        foldLabel('Added by the client', block.text),
        () => longText(block.text, 'code'),
        { text },
      );
    case 'reasoning':
      if (block.text === '')
        return html`<p class="unsure">Reasoning, which the provider keeps hidden</p>`;
      return html`<div class="reasoning">
        ${fold(foldLabel('Reasoning', block.text), () => longText(block.text, 'markdown'), { text })}
      </div>`;
    case 'image':
    case 'document':
      return renderMedia(block);
    case 'tool-use':
      return fold(foldLabel(block.name, inputSummary(block.input)), () => toolInput(block.input), {
        text,
      });
    case 'tool-result': {
      const label = foldLabel(block.isError ? 'Tool error' : 'Tool result', textOf(block.content));
      return fold(label, () => renderBlocks(block.content, 'terminal'), { text });
    }
    case 'unknown':
      return fold(foldLabel(block.wireType), () => jsonTree(block.raw));
  }
}

export function renderBlocks(
  blocks: readonly Block[],
  style: TextStyle,
  language = '',
): TemplateResult {
  if (blocks.length === 0) return html`<p class="unsure">Empty</p>`;
  return html`<div class="blocks">
    ${blocks.map((block) => renderBlock(block, style, language))}
  </div>`;
}

export function renderMessage({ role, blocks }: Pick<Message, 'role' | 'blocks'>): TemplateResult {
  return html`<div class="message">
    <p class="role muted">${role}</p>
    ${renderBlocks(blocks, role === 'assistant' ? 'markdown' : 'prose')}
  </div>`;
}
