import { claudeCodePresence } from './claude-code/presence';
import { codexPresence } from './codex/presence';
import type { PresenceReader } from './presence';

/** Apart from the list of clients, which the panel imports too, since these read files. */
export const PRESENCE_READERS: readonly PresenceReader[] = [claudeCodePresence, codexPresence];
