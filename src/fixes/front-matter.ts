import type { Json } from '../util/json';
import { splice, type Format, type Path } from './format';

// Line by line, and not as YAML: clients take descriptions that a YAML parser refuses.

const BLOCK = /^---[ \t]*\r?\n(.*?\n)?(?=---)/s;
const FIELD = /^([\w-]+):[ \t]*(.*?)(?:[ \t]+#.*)?[ \t]*$/dgm;

function blockOf(text: string): string {
  const block = BLOCK.exec(text)?.[0];
  if (block === undefined) throw new Error('It does not begin with a block between --- lines.');
  return block;
}

function fieldsOf(text: string) {
  return [...blockOf(text).matchAll(FIELD)];
}

function fieldAt(text: string, [key]: Path) {
  const field = fieldsOf(text).find(([, name]) => name === key);
  if (!field) throw new Error(`It has no ${key}.`);
  return field;
}

function wordOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The fields at the top of a Markdown file. Values are kept as they are written. */
export const frontMatter: Format = {
  name: 'Markdown with front matter',
  empty: '---\n---\n',
  parse: (text) => Object.fromEntries(fieldsOf(text).map(([, name = '', value]) => [name, value])),
  replace(text, path, value) {
    const [start, end] = fieldAt(text, path).indices?.[2] ?? [0, 0];
    const gap = text[start - 1] === ':' ? ' ' : '';
    return splice(text, start, end, gap + wordOf(value));
  },
  insert(text, [key], value) {
    const end = blockOf(text).length;
    return splice(text, end, end, `${key}: ${wordOf(value)}\n`);
  },
  remove(text, path) {
    const { index, 0: line } = fieldAt(text, path);
    return splice(text, index, index + line.length + 1);
  },
};
