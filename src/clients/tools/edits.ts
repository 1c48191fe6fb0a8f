import type { FileEdit } from '../../model/api';
import { asArray, asNumber, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { literalsOf } from './code-mode';

const PATCH_START = '*** Begin Patch';
const PATCHED_FILE = /^\*\*\* (Add|Update|Delete) File: (.+)/;
const MOVED_FILE = /^\*\*\* Move to: (.+)/;
const PATCH_KINDS: Record<string, FileOperation['kind']> = { Add: 'write', Delete: 'delete' };
const PATH_FIELDS = ['file_path', 'filePath', 'absolute_path', 'notebook_path', 'path'];
const BEFORE_FIELDS = ['old_string', 'oldString', 'old_str'];
const AFTER_FIELDS = ['new_string', 'newString', 'new_str', 'new_source', 'content', 'file_text'];
const EVERY_MATCH_FIELDS = ['replace_all', 'replaceAll', 'allow_multiple'];

export interface FileOperation extends FileEdit {
  /** A `patch` holds whole lines, in hunks that lines of `@@` divide. */
  kind: 'write' | 'replace' | 'replace-all' | 'patch' | 'delete';
  movedTo?: string;
}

export function firstString(fields: JsonObject, names: readonly string[]): string | undefined {
  return names.map((name) => asString(fields[name])).find((value) => value !== undefined);
}

export function pathOf(fields: JsonObject): string | undefined {
  return firstString(fields, PATH_FIELDS);
}

export function editsOf(input: Json): FileEdit[] {
  return operationsOf(input).map(({ path, before, after }) => ({ path, before, after }));
}

/** What a tool's input does to files, told by the argument names that the agents share. */
export function operationsOf(input: Json): FileOperation[] {
  const fields = asObject(input) ?? {};
  const path = pathOf(fields);
  if (path === undefined) return patchesIn(input).flatMap(readPatch);

  const changes = [fields, ...asArray(fields.edits).map((edit) => asObject(edit) ?? {})];
  return changes.flatMap((change) => {
    const after = firstString(change, AFTER_FIELDS);
    if (after === undefined) return [];
    const before = firstString(change, BEFORE_FIELDS) ?? '';
    return { path, before, after, kind: kindOf(change, before) };
  });
}

function kindOf(change: JsonObject, before: string): FileOperation['kind'] {
  if (before === '') return 'write';
  const isEvery = EVERY_MATCH_FIELDS.some((field) => change[field] === true);
  return isEvery || (asNumber(change.expected_replacements) ?? 1) > 1 ? 'replace-all' : 'replace';
}

function patchesIn(input: Json): string[] {
  const values = typeof input === 'string' ? [input] : Object.values(asObject(input) ?? {}).flat();
  const texts = values.map((value) => asString(value) ?? '');
  return texts.flatMap((text) => {
    if (!text.includes(PATCH_START)) return [];
    const standsAlone = text.split('\n').some((line) => line.trim() === PATCH_START);
    return standsAlone ? text : literalsOf(text).map((literal) => literal.text);
  });
}

/** Reads OpenAI's `apply_patch` format. Hunks show only their own lines, as the patch does. */
function readPatch(patch: string): FileOperation[] {
  const edits: FileOperation[] = [];
  for (const line of patch.split(/\r?\n/)) {
    if (line.startsWith('*** End Patch')) break;
    const [, verb = '', path] = PATCHED_FILE.exec(line) ?? [];
    if (path)
      edits.push({ path: path.trim(), before: '', after: '', kind: PATCH_KINDS[verb] ?? 'patch' });
    const edit = edits.at(-1);
    const movedTo = MOVED_FILE.exec(line)?.[1];
    if (edit && movedTo) edit.movedTo = movedTo.trim();
    if (!edit || line.startsWith('***')) continue;

    const text = line.startsWith('@@') ? line : line.slice(1);
    if (!line.startsWith('+')) edit.before += `${text}\n`;
    if (!line.startsWith('-')) edit.after += `${text}\n`;
  }
  return edits;
}
