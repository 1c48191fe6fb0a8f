import { conversationOf } from '../../history/queries/conversation';
import type { ConversationEntry } from '../../model/api';
import { yieldIfDue } from '../../util/yield';
import type { ExportJob } from './job';

/** Few, since each step may hold an image. */
const STEPS_A_PAGE = 10;

/** All of one agent's conversation, oldest first. */
export async function* entriesOf(
  { history, signal }: ExportJob,
  sessionId: string,
  agent: string,
): AsyncGenerator<ConversationEntry> {
  let cursor: string | undefined;
  do {
    const page = await conversationOf(history, sessionId, { agent, cursor, limit: STEPS_A_PAGE });
    yield* page.entries;
    cursor = page.next ?? undefined;
    await yieldIfDue(signal);
  } while (cursor !== undefined);
}
