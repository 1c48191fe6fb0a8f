// Apart from `index.ts`, since these read files and the panel loads that list.

import { claudeCodeFixer } from './claude-code/fixes';
import { codexFixer } from './codex/fixes';
import type { Fixer } from './fixer';

const FIXERS: readonly Fixer[] = [claudeCodeFixer, codexFixer];

export function fixerOf(client: string): Fixer | undefined {
  return FIXERS.find((fixer) => fixer.client === client);
}
