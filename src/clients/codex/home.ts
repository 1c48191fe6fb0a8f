import { join } from 'node:path';
import type { AgentHomes } from '../../model/transcript-choice';
import { userHomeOf } from '../transcripts/common';

/** Where Codex keeps its state under these variables. */
export function codexFolderOf(homes: AgentHomes): string | undefined {
  const userHome = userHomeOf(homes);
  return homes.CODEX_HOME ?? (userHome && join(userHome, '.codex'));
}
