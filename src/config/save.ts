import { existsSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { Document, isCollection, isNode, isScalar, isSeq } from 'yaml';
import type { SettingChange } from '../model/settings';
import { messageOf } from '../util/errors';
import { ConfigError } from './error';
import { checkLayer } from './layers';
import { configSchema } from './schema';
import { fileLayer } from './sources';
import { readYamlFile } from './yaml-file';

/** It may come to hold an access token. */
const NEW_FILE_MODE = 0o600;

/** Makes sure of a map or list at `keys`. A key with nothing after it keeps its comments. */
function ensureCollection(document: Document, keys: string[], empty: object): void {
  const present = document.getIn(keys, true);
  if (isCollection(present)) return;
  if (isNode(present) && !isScalar(present)) {
    throw new ConfigError(`${keys.join('.')} is an alias in the file, so change it there by hand.`);
  }
  const collection = document.createNode(empty);
  if (isScalar(present)) {
    const comments = [present.commentBefore, present.comment].filter(Boolean);
    collection.commentBefore = comments.join('\n') || null;
  }
  document.setIn(keys, collection);
}

/** Whether two entries of `figuresOnly` name one folder, as `~/a` and its expansion do. */
export function isSameFolder(first: unknown, second: unknown): boolean {
  const folders = configSchema.shape.figuresOnly.parse([first, second]);
  return folders[0] === folders[1];
}

function setFiguresOnly(document: Document, folder: string, on: boolean): void {
  checkLayer({ figuresOnly: [folder] }, () => 'figuresOnly');
  ensureCollection(document, ['figuresOnly'], []);
  const list = document.get('figuresOnly');
  if (!isSeq(list)) return;
  const others = list.items.filter((item) => !(isScalar(item) && isSameFolder(item.value, folder)));
  if (!on) list.items = others;
  else if (others.length === list.items.length) list.add(document.createNode(folder));
}

/** A model has one price, so it leaves the other table. Its name may be in any letter case there. */
function setPrice(document: Document, { model, price }: SettingChange & { key: 'price' }): void {
  const chosen = price === null ? null : typeof price === 'string' ? 'priceAs' : 'overrides';
  const { pricing } = (document.toJS() ?? {}) as { pricing?: Record<string, object | null> | null };
  for (const table of ['priceAs', 'overrides']) {
    const names = Object.keys(pricing?.[table] ?? {});
    const listed = names.find((name) => name.toLowerCase() === model.toLowerCase());
    if (table === chosen) {
      ensureCollection(document, ['pricing'], {});
      ensureCollection(document, ['pricing', table], {});
      const value = typeof price === 'string' ? price : document.createNode(price, { flow: true });
      document.setIn(['pricing', table, listed ?? model], value);
    } else if (listed !== undefined) document.deleteIn(['pricing', table, listed]);
  }
}

function apply(document: Document, change: SettingChange): void {
  if (!isCollection(document.contents)) ensureCollection(document, [], {});
  if (change.key === 'figuresOnly') setFiguresOnly(document, change.folder, change.on);
  else if (change.key === 'price') setPrice(document, change);
  else document.set(change.key, change.value);
}

/**
 * Changes one setting in the file, and keeps its other keys, comments and line endings. Throws a
 * `ConfigError`, with the file untouched, if it is not valid before or would not be after.
 */
export function saveSetting(file: string, change: SettingChange): void {
  const exists = existsSync(file);
  if (exists) fileLayer(file);
  const document = exists ? readYamlFile(file).document : new Document();
  apply(document, change);
  checkLayer(document.toJS(), (keys) => keys.join('.'));

  const lineEnd = exists && readFileSync(file).includes('\r') ? '\r\n' : '\n';
  const text = document
    .toString({ lineWidth: 0, flowCollectionPadding: false })
    .replace(/\r?\n/g, lineEnd);
  try {
    writeFileSync(file, text, exists ? {} : { mode: NEW_FILE_MODE });
  } catch (error) {
    throw new ConfigError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
