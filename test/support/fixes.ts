import { join } from 'node:path';
import { fixerOf } from '../../src/clients/fixers';
import { applyEdit, readContent } from '../../src/fixes/edit';
import type { Fix } from '../../src/model/savings';
import { writeFile, type Sandbox } from './agents';

/** A server whose instructions hold `word`, as a client's settings define it. */
export function mcpServer(word: string, toolCount = 1) {
  const script = join(import.meta.dirname, 'mcp-server.cjs');
  return { command: process.execPath, args: [script, word, String(toolCount)] };
}

/** Makes fixes as the editor does once they are accepted. */
export function makeFixes(client: string, site: Pick<Sandbox, 'workspace' | 'env'>, fixes: Fix[]) {
  for (const fix of fixes) {
    const edit = fixerOf(client)!.editFor(fix, site)!;
    writeFile(edit.file, applyEdit(edit, readContent(edit.file)).after);
  }
}
