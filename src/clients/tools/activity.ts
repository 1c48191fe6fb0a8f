import type { FileEdit } from '../../model/api';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { literalsOf } from './code-mode';
import { editsOf, firstString, pathOf } from './edits';

const SHELL_TOOL = /bash|shell|exec|command|terminal/i;
const READING_TOOL = /(^|_)(read|view)/i;
const RANGE_FIELDS = ['offset', 'start_line', 'view_range'];

export interface Task {
  text: string;
  /** As the agent gives it, such as `pending`, `in_progress` or `completed`. */
  status: string;
}

/** What a tool use does, in the terms in which it is best shown. */
export type Activity =
  | { kind: 'edit'; edits: FileEdit[]; isWholeFile: boolean }
  | { kind: 'command'; commands: string[]; description: string | undefined }
  | { kind: 'read'; path: string; isFromTop: boolean }
  | { kind: 'tasks'; tasks: Task[]; explanation: string | undefined }
  | { kind: 'plan'; markdown: string }
  | { kind: 'other' };

function commandsOf(input: Json, fields: JsonObject): string[] {
  if (typeof input === 'string') {
    return literalsOf(input).flatMap(({ property, text }) => (property === 'cmd' ? text : []));
  }
  const argv = asArray(fields.command).map((word) => asString(word) ?? '');
  if (argv.length === 0) return [firstString(fields, ['command', 'cmd']) ?? []].flat();
  const [, flag = '', script] = argv;
  if (script !== undefined && argv.length === 3 && /^-l?c$/.test(flag)) return [script];
  const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
  return [argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(' ')];
}

function tasksOf(fields: JsonObject): Task[] {
  const items = asArray(fields.todos ?? fields.plan).map((item) => asObject(item) ?? {});
  return items.flatMap((item) => {
    const text = firstString(item, ['content', 'step', 'description']);
    return text === undefined ? [] : { text, status: asString(item.status) ?? 'pending' };
  });
}

/** Told by the tool and argument names that the agents share. */
export function activityOf(name: string, input: Json): Activity {
  const fields = asObject(input) ?? {};
  const edits = editsOf(input);
  if (edits.length > 0) {
    return { kind: 'edit', edits, isWholeFile: 'content' in fields || 'file_text' in fields };
  }
  const commands = SHELL_TOOL.test(name) ? commandsOf(input, fields) : [];
  if (commands.length > 0) {
    return { kind: 'command', commands, description: asString(fields.description) };
  }
  const path = pathOf(fields);
  if (path && (READING_TOOL.test(name) || fields.command === 'view')) {
    return { kind: 'read', path, isFromTop: !RANGE_FIELDS.some((field) => fields[field]) };
  }
  const tasks = tasksOf(fields);
  if (tasks.length > 0) return { kind: 'tasks', tasks, explanation: asString(fields.explanation) };
  const markdown = asString(fields.plan);
  return markdown === undefined ? { kind: 'other' } : { kind: 'plan', markdown };
}
