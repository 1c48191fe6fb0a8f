import MarkdownIt, { type Token } from 'markdown-it';
import { highlight } from './highlight';
import { elementOf, overlay, rangesOf, type Range } from './runs';

const parser = MarkdownIt({ html: false, linkify: false });
const WEB_ADDRESS = /^https?:\/\//i;
const LINE_BREAKING = /^(BR|P|LI|PRE|TD|TH)$/;

function element(tag: string, text = ''): HTMLElement {
  const node = document.createElement(tag);
  node.textContent = text;
  return node;
}

function opening(token: Token): HTMLElement {
  // A reply's headings are no part of the page's outline.
  if (token.type === 'heading_open') return Object.assign(element('p'), { className: 'heading' });
  if (token.hidden) return element('span');
  const node = element(token.tag);
  const start = token.attrGet('start');
  if (start !== null) node.setAttribute('start', String(start));
  if (token.type !== 'link_open') return node;

  const href = String(token.attrGet('href'));
  if (!WEB_ADDRESS.test(href)) return Object.assign(element('span'), { title: href });
  return Object.assign(node, { href, title: href, target: '_blank', rel: 'noreferrer' });
}

function leaf(token: Token): Node | string {
  switch (token.type) {
    case 'inline':
      return build(token.children ?? []);
    case 'code_inline':
      return element('code', token.content);
    case 'fence':
    case 'code_block':
      return elementOf('pre', '', highlight(token.content.trimEnd(), token.info.trim()));
    case 'softbreak':
    case 'hardbreak':
      return element('br');
    case 'hr':
      return element('hr');
    case 'image':
      return element('code', `[image ${token.content}: ${String(token.attrGet('src'))}]`);
    default:
      return token.content;
  }
}

function build(tokens: Token[]): DocumentFragment {
  const root = document.createDocumentFragment();
  const open: ParentNode[] = [];
  for (const token of tokens) {
    const parent = open.at(-1) ?? root;
    if (token.nesting === 1) open.push(parent.appendChild(opening(token)));
    else if (token.nesting === -1) open.pop();
    else parent.append(leaf(token));
  }
  return root;
}

/** Marks the text as it reads, so a phrase may run through emphasis and over a line break. */
function markIn(root: HTMLElement, sought: RegExp): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const starts = new Map<Text, number>();
  let text = '';
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node instanceof Text) starts.set(node, text.length);
    text += node instanceof Text ? node.data : LINE_BREAKING.test(node.nodeName) ? '\n' : '';
  }
  const ranges = rangesOf(text, sought);
  for (const [node, start] of starts) {
    const own = ranges
      .filter(([from, to]) => to > start && from < start + node.length)
      .map(([from, to]): Range => [from - start, to - start]);
    if (own.length === 0) continue;
    node.replaceWith(elementOf('span', '', overlay([{ text: node.data }], own, { isFound: true })));
  }
}

/** Markdown as elements. No HTML is ever parsed, and an image is only named, never loaded. */
export function markdown(text: string, sought: RegExp | null = null): HTMLElement {
  const root = Object.assign(element('div'), { className: 'markdown' });
  root.append(build(parser.parse(text, {})));
  for (const block of root.querySelectorAll(':scope > :is(p, ul, ol, blockquote)'))
    block.setAttribute('dir', 'auto');
  if (sought) markIn(root, sought);
  return root;
}
