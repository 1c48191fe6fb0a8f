import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { asObject, type Json } from '../util/json';
import { nested, splice, type Format, type Path } from './format';

// The library's own `modify` lays out the lines around an edit afresh, so only its tree is used.

function nodeAt(text: string, path: Path): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

function requireNode(text: string, path: Path): Node {
  const node = nodeAt(text, path);
  if (!node) throw new Error(`It has no ${path.join('.')}.`);
  return node;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function indentAt(text: string, { offset }: Node): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function insert(text: string, path: Path, value: Json): string {
  const depth = path.findLastIndex((_, at) => nodeAt(text, path.slice(0, at)));
  const parent = requireNode(text, path.slice(0, depth));
  const [step, ...rest] = path.slice(depth);
  const name = typeof step === 'string' ? `${JSON.stringify(step)}: ` : '';
  const last = parent.children?.at(-1);
  if (last && !text.slice(parent.offset, last.offset).includes('\n')) {
    return splice(
      text,
      endOf(last),
      endOf(last),
      `, ${name}${JSON.stringify(nested(rest, value))}`,
    );
  }

  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, parent);
  const indent = last ? indentAt(text, last) : outer + unit;
  const entry = `\n${name}${JSON.stringify(nested(rest, value), null, unit)}`;
  const lines = entry.replaceAll('\n', `\n${indent}`);
  if (last) return splice(text, endOf(last), endOf(last), `,${lines}`);
  return splice(text, parent.offset + 1, endOf(parent) - 1, `${lines}\n${outer}`);
}

function remove(text: string, path: Path): string {
  const node = requireNode(text, path);
  const entry = node.parent?.type === 'property' ? node.parent : node;
  const parent = requireNode(text, path.slice(0, -1));
  const entries = parent.children ?? [];
  const at = entries.findIndex(({ offset }) => offset === entry.offset);
  const [previous, next] = [entries[at - 1], entries[at + 1]];
  if (previous) return splice(text, endOf(previous), endOf(entry));
  if (next) return splice(text, entry.offset, next.offset);
  return splice(text, parent.offset + 1, endOf(parent) - 1);
}

/** Strict, since Claude Code passes over a whole file of settings for one comment in it. */
export const json: Format = {
  name: 'JSON without comments',
  empty: '{}\n',
  parse(text) {
    const settings = asObject(JSON.parse(text) as Json);
    if (!settings) throw new Error('It is not an object.');
    return settings;
  },
  replace(text, path, value) {
    const node = requireNode(text, path);
    return splice(text, node.offset, endOf(node), JSON.stringify(value));
  },
  insert,
  remove,
};
