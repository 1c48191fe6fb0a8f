import { posix, win32 } from 'node:path';
import type { ToolUseBlock } from '../../model/message';
import { firstWords } from '../../model/text';
import type { FileUse } from '../../model/trace';
import { asArray, asNumber, asObject, asString, type Json } from '../../util/json';
import { literalsOf } from './code-mode';
import { editsOf, firstString, pathOf } from './edits';

const COMMAND_FIELDS = ['command', 'cmd'];
const SUBJECT_FIELDS = ['pattern', 'query', 'url', 'description', 'task_name', 'skill', 'prompt'];
const READING_TOOL = /(^|_)(read|view)/i;

/** A record keeps the paths of the machine that made it, whichever machine reads it. */
function pathsOf(workspace: string): typeof posix {
  return /^([a-z]:|\\\\)/i.test(workspace) ? win32 : posix;
}

export function absolute(path: string, workspace: string | null): string {
  if (workspace === null || pathsOf(workspace).isAbsolute(path)) return path;
  return pathsOf(workspace).join(workspace, path);
}

/** A path as a row shows it: from the workspace, where it lies inside. */
export function shortPath(path: string, workspace: string | null): string {
  const inside = workspace !== null && path.startsWith(workspace + pathsOf(workspace).sep);
  return inside ? path.slice(workspace.length + 1) : path;
}

export function filesOf(toolUse: ToolUseBlock, workspace: string | null): FileUse[] {
  const changed = new Set(editsOf(toolUse.input).map((edit) => absolute(edit.path, workspace)));
  if (changed.size > 0) return [...changed].map((path) => ({ path, line: null, action: 'change' }));

  const fields = asObject(toolUse.input) ?? {};
  const path = pathOf(fields);
  if (!path || !(READING_TOOL.test(toolUse.name) || fields.command === 'view')) return [];
  const line = asNumber(fields.offset) ?? asNumber(fields.start_line) ?? null;
  return [{ path: absolute(path, workspace), line, action: 'read' }];
}

/** The file, command or first words that a tool use acts on. */
export function targetOf(input: Json, files: FileUse[], workspace: string | null): string {
  const paths = files.map(({ path }) => shortPath(path, workspace));
  return firstWords(paths.length > 0 ? paths.join(', ') : subjectOf(input));
}

/** The shell command that a tool use runs. */
export function commandOf(input: Json): string | undefined {
  if (typeof input === 'string') {
    const commands = literalsOf(input).filter(({ property }) => property === 'cmd');
    return commands.map(({ text }) => text).join('; ') || undefined;
  }
  const fields = asObject(input) ?? {};
  const argv = asArray(fields.command).map((word) => asString(word) ?? '');
  return argv.length > 0 ? argv.join(' ') : firstString(fields, COMMAND_FIELDS);
}

function subjectOf(input: Json): string {
  if (typeof input === 'string') return commandOf(input) ?? input;
  const fields = asObject(input) ?? {};
  const named = commandOf(input) ?? firstString(fields, SUBJECT_FIELDS) ?? pathOf(fields);
  const question = asString(asObject(asArray(fields.questions)[0])?.question);
  const names = Object.keys(fields);
  return (
    named ??
    question ??
    firstString(fields, names) ??
    (names.length > 0 ? JSON.stringify(input) : '')
  );
}
