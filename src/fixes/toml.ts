import { parse, stringify } from 'smol-toml';
import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import { isSameJson, type Json, type JsonObject } from '../util/json';
import { nested, splice, type Format, type Path } from './format';

/** Comments that are about the whole file: those set apart from what follows, or `#:schema`. */
const FILE_HEADER = /^(#.*\n)+(?=\n)|^(#:.*\n)+/;

type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** A table, or a key with its value, and its path from the top. */
interface Entry {
  path: Path;
  node: AST.TOMLTable | AST.TOMLKeyValue;
}

function entriesIn(holder: Holder, above: Path): Entry[] {
  return holder.body.flatMap((node): Entry[] => {
    if (node.type === 'TOMLTable') {
      return [{ path: node.resolvedKey, node }, ...entriesIn(node, node.resolvedKey)];
    }
    const path = [...above, ...getStaticTOMLValue(node.key)];
    const inner = node.value.type === 'TOMLInlineTable' ? entriesIn(node.value, path) : [];
    return [{ path, node }, ...inner];
  });
}

function entriesOf(text: string): Entry[] {
  return entriesIn(parseTOML(text).body[0], []);
}

function nodeAt(text: string, path: Path): Entry['node'] | undefined {
  return entriesOf(text).find((entry) => isSameJson(entry.path, path))?.node;
}

function valueText(value: Json): string {
  return stringify({ value }).trim().replace('value = ', '');
}

function assignment(path: Path, value: Json): string {
  const keys = path.map(String).map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key)));
  return `${keys.join('.')} = ${valueText(value)}`;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end === -1 ? text.length : end;
}

/** Below the line's own comment, and above any that heads the next table. */
function insertBelow(text: string, node: AST.TOMLNode, line: string): string {
  const end = lineEnd(text, node.range[1]);
  return splice(text, end, end, `\n${line}`);
}

function insert(text: string, path: Path, value: Json): string {
  const parent = path.slice(0, -1);
  const table = nodeAt(text, parent);
  if (table?.type === 'TOMLTable')
    return insertBelow(text, table, assignment(path.slice(-1), value));

  // Among the keys that it belongs with, which may be dotted or inside braces.
  const sibling = entriesOf(text).findLast((entry) => {
    return entry.node.type === 'TOMLKeyValue' && isSameJson(entry.path.slice(0, -1), parent);
  })?.node;
  if (sibling?.type === 'TOMLKeyValue') {
    const entry = assignment(path.slice(-sibling.key.keys.length), value);
    if (sibling.parent.type !== 'TOMLInlineTable') return insertBelow(text, sibling, entry);
    return splice(text, sibling.range[1], sibling.range[1], `, ${entry}`);
  }

  const addition = `${stringify(nested(path, value)).trim()}\n`;
  if (text === '') return addition;
  if (parent.length > 0) return `${text}\n${addition}`;
  const header = FILE_HEADER.exec(text)?.[0];
  return header ? splice(text, header.length, header.length, addition) : `${addition}\n${text}`;
}

function remove(text: string, path: Path): string {
  const node = nodeAt(text, path);
  if (!node) return text;
  const [start, end] = node.range;
  const above = path.slice(0, -1);
  // A table that has tables below it needs no header of its own.
  const isLastKey = node.parent.type === 'TOMLTable' && node.parent.body.length === 1;
  const isImplied = entriesOf(text).some((it) => {
    return it.node.type === 'TOMLTable' && isSameJson(it.path.slice(0, -1), above);
  });
  if (isLastKey && isImplied) return remove(text, above);
  if (node.parent.type === 'TOMLInlineTable') {
    return splice(text, text.slice(0, start).replace(/,\s*$/, '').length, end);
  }
  const before = text.slice(0, text.lastIndexOf('\n', start) + 1);
  const after = text.slice(lineEnd(text, end));
  // The blank line that set it apart goes with it.
  if (before === '') return after.replace(/^\n\n?/, '');
  if (node.type === 'TOMLTable') return before.slice(0, -1) + after.slice(1);
  return before.slice(0, -1) + after;
}

export const toml: Format = {
  name: 'TOML',
  empty: '',
  parse: (text) => parse(text) as JsonObject,
  replace(text, path, value) {
    const node = nodeAt(text, path);
    return node?.type === 'TOMLKeyValue'
      ? splice(text, ...node.value.range, valueText(value))
      : text;
  },
  insert,
  remove,
};
