import type { AgentHomes } from './transcript-choice';
import type { EpochMs, Tokens } from './units';

/**
 * What a live agent says that it does. With `unknown` it lives, and does not say whether it works
 * or waits for the user.
 */
export type Activity = 'working' | 'approval' | 'question' | 'idle' | 'unknown' | 'ended';

/** What a client publishes of a session while it runs, which its traffic does not show. */
export interface Presence {
  activity: Activity;
  since: EpochMs;
  /** The client's name for the session, or the one that the user gave it there. */
  title: string | null;
  /** While it waits: the wire's ids of the latest tool uses that are done. */
  finishedTools: string[];
  compactsAt: Tokens | null;
}

/** An agent compacts by itself, under this limit of the user's if there is one. */
export interface Compaction {
  limit?: Tokens;
}

/** Where live agents publish, and how each living launch is set up. */
export interface PresenceSources {
  homes: AgentHomes[];
  launches: Record<string, { compaction?: Compaction }>;
}
