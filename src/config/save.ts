import { existsSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { Document, isCollection, isMap, isNode, isScalar, isSeq } from 'yaml';
import type { SettingChange } from '../model/settings';
import { messageOf } from '../util/errors';
import { ConfigError } from './error';
import { checkLayer } from './layers';
import { configSchema } from './schema';
import { fileLayer } from './sources';
import { readYamlFile } from './yaml-file';

/** It may come to hold an access token. */
const NEW_FILE_MODE = 0o600;
const BOM = '\ufeff';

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

/** The entry of a model in a table of prices, where its name may be in any letter case. */
function entryOf(document: Document, table: string, model: string) {
  const map = document.getIn(['pricing', table]);
  if (!isMap(map)) return undefined;
  const pair = map.items.find(({ key }) => String(key).toLowerCase() === model.toLowerCase());
  return pair && { map, pair };
}

/** A model has one price, so its entry moves from the other table, and takes its comments along. */
function setPrice(document: Document, { model, price }: SettingChange & { key: 'price' }): void {
  const [chosen, other] =
    typeof price === 'string' ? ['priceAs', 'overrides'] : ['overrides', 'priceAs'];
  const [own, moved] = [entryOf(document, chosen, model), entryOf(document, other, model)];
  // The parser gives the comment above a first entry to its table.
  if (price !== null && moved && moved.map.items[0] === moved.pair && isNode(moved.pair.key)) {
    moved.pair.key.commentBefore ??= moved.map.commentBefore;
    moved.map.commentBefore = null;
  }
  moved?.map.delete(moved.pair.key);
  if (price === null) {
    own?.map.delete(own.pair.key);
    return;
  }
  ensureCollection(document, ['pricing'], {});
  ensureCollection(document, ['pricing', chosen], {});
  const { key = model, value: old } = (own ?? moved)?.pair ?? {};
  const value = document.createNode(price, { flow: true });
  if (isNode(old)) value.comment = old.comment;
  document.setIn(['pricing', chosen, key], value);
}

function apply(document: Document, change: SettingChange): void {
  if (!isCollection(document.contents)) ensureCollection(document, [], {});
  if (change.key === 'figuresOnly') setFiguresOnly(document, change.folder, change.on);
  else if (change.key === 'price') setPrice(document, change);
  else document.set(change.key, change.value);
}

/** With the original's indentation, line ends and mark, and its own spacing in each line that stays. */
function laidOutAs(original: string, document: Document): string {
  const indent = /^ +(?=[^\s#-])/m.exec(original)?.[0].length ?? 2;
  const indentSeq = !/^-\s/m.test(original);
  const written = document.toString({
    indent,
    indentSeq,
    lineWidth: 0,
    flowCollectionPadding: false,
  });
  const plain = (line: string) => line.replace(/(?<=[{[]) +| +(?=[}\]#])|(?<=:) +/g, '');
  const spaced = new Map(original.split(/\r?\n/).map((line) => [plain(line), line]));
  const kept = written
    .split(/\r?\n/)
    .map((line) => (/["']/.test(line) ? line : (spaced.get(plain(line)) ?? line)));
  const mark = original.startsWith(BOM) ? BOM : '';
  return mark + kept.join(original.includes('\r') ? '\r\n' : '\n');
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

  const text = laidOutAs(exists ? readFileSync(file, 'utf8') : '', document);
  try {
    writeFileSync(file, text, exists ? {} : { mode: NEW_FILE_MODE });
  } catch (error) {
    throw new ConfigError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
