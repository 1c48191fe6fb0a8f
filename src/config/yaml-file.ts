import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { messageOf } from '../util/errors';
import { ConfigError } from './error';

export interface YamlFile {
  document: Document;
  /** `FILE:LINE` of a place in the text. */
  locateOffset(offset: number): string;
  /** `FILE:LINE` of a key, or of the nearest key above it that the file has. */
  locateKey(keys: readonly PropertyKey[]): string;
}

function readText(file: string): string {
  try {
    return legacyHookDecode(readFileSync(file));
  } catch (error) {
    throw new ConfigError(`Cannot read the configuration file: ${messageOf(error)}`);
  }
}

/** The node that names one entry of a map or list, and the node that holds its value. */
function entryOf(parent: unknown, name: PropertyKey): { key: unknown; value: unknown } | undefined {
  if (isMap(parent)) {
    return parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(name));
  }
  const item = isSeq(parent) ? parent.items[Number(name)] : undefined;
  return item === undefined ? undefined : { key: item, value: item };
}

function offsetOf(document: Document, keys: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const name of keys) {
    const entry = entryOf(node, name);
    if (!isNode(entry?.key)) break;
    offset = entry.key.range?.[0] ?? offset;
    node = entry.value;
  }
  return offset;
}

export function readYamlFile(file: string): YamlFile {
  const lineCounter = new LineCounter();
  // A pretty error quotes the line, which may hold a password.
  const document = parseDocument(readText(file), { lineCounter, prettyErrors: false });
  const locateOffset = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  return { document, locateOffset, locateKey: (keys) => locateOffset(offsetOf(document, keys)) };
}

/** The texts in the list under a key of the top level, whatever else is wrong with the file. */
export function textsAt({ document }: YamlFile, key: string): string[] {
  const list = document.get(key);
  const values = isSeq(list) ? list.items.filter(isScalar).map(({ value }) => value) : [];
  return values.filter((value) => typeof value === 'string');
}

/** A path written in a file is taken from that file's directory, and `~` is the home directory. */
export function resolveFrom(file: string, written: string): string {
  return path.resolve(path.dirname(file), written.replace(/^~(?=$|[\\/])/, homedir));
}
