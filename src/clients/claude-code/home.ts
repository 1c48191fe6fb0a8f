import { join } from 'node:path';
import type { AgentHomes } from '../../model/transcript-choice';

/** Where Claude Code keeps its state under these variables. */
export function claudeFolderOf(homes: AgentHomes): string | null {
  const home = process.platform === 'win32' ? homes.USERPROFILE : homes.HOME;
  return homes.CLAUDE_CONFIG_DIR ?? (home === undefined ? null : join(home, '.claude'));
}
