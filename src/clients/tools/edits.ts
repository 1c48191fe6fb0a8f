import type { FileEdit } from '../../model/api';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { literalsOf } from './code-mode';

const PATCH_START = '*** Begin Patch';
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/;
const PATH_FIELDS = ['file_path', 'filePath', 'absolute_path', 'notebook_path', 'path'];
const BEFORE_FIELDS = ['old_string', 'oldString', 'old_str'];
const AFTER_FIELDS = ['new_string', 'newString', 'new_str', 'new_source', 'content', 'file_text'];

export function firstString(fields: JsonObject, names: readonly string[]): string | undefined {
  return names.map((name) => asString(fields[name])).find((value) => value !== undefined);
}

export function pathOf(fields: JsonObject): string | undefined {
  return firstString(fields, PATH_FIELDS);
}

/** What a tool's input does to files, told by the argument names that the agents share. */
export function editsOf(input: Json): FileEdit[] {
  const fields = asObject(input) ?? {};
  const path = pathOf(fields);
  if (path === undefined) return patchesIn(input).flatMap(readPatch);

  const changes = [fields, ...asArray(fields.edits).map((edit) => asObject(edit) ?? {})];
  return changes.flatMap((change) => {
    const after = firstString(change, AFTER_FIELDS);
    if (after === undefined) return [];
    return { path, before: firstString(change, BEFORE_FIELDS) ?? '', after };
  });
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
function readPatch(patch: string): FileEdit[] {
  const edits: FileEdit[] = [];
  for (const line of patch.split(/\r?\n/)) {
    if (line.startsWith('*** End Patch')) break;
    const path = PATCHED_FILE.exec(line)?.[1];
    if (path) edits.push({ path: path.trim(), before: '', after: '' });
    const edit = edits.at(-1);
    if (!edit || line.startsWith('***')) continue;

    const text = line.startsWith('@@') ? line : line.slice(1);
    if (!line.startsWith('+')) edit.before += `${text}\n`;
    if (!line.startsWith('-')) edit.after += `${text}\n`;
  }
  return edits;
}
