import type { Tool } from '../../dialects/writer';
import type { Operation } from '../content/actions';
import { tool, type Invocation } from './persona';

type ToolNames = Record<Operation['kind'], string>;

interface FieldNames {
  path: string;
  before: string;
  after: string;
}

const SNAKE_CASE: FieldNames = { path: 'file_path', before: 'old_string', after: 'new_string' };

/** Most clients have the same four tools, under names of their own. */
export function toolbox(names: ToolNames, { path, before, after } = SNAKE_CASE) {
  const tools: Tool[] = [
    tool(names.read, 'Reads lines of a file.', [path, 'offset', 'limit']),
    tool(names.search, 'Finds a pattern in the files of the workspace.', ['pattern']),
    tool(names.edit, 'Replaces one passage of a file.', [path, before, after]),
    tool(names.shell, 'Runs a command in the workspace.', ['command'], 5000),
  ];

  function invoke(operation: Operation): Invocation {
    const name = names[operation.kind];
    switch (operation.kind) {
      case 'read': {
        const { offset, limit } = operation;
        return { name, input: { [path]: operation.path, offset, limit } };
      }
      case 'search':
        return { name, input: { pattern: operation.pattern } };
      case 'edit': {
        const change = { [before]: operation.before, [after]: operation.after };
        return { name, input: { [path]: operation.path, ...change } };
      }
      case 'shell':
        return { name, input: { command: operation.command } };
    }
  }

  return { tools, invoke };
}
