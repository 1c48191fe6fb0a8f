import { callerOf } from '../../clients';
import { newMessagesOf, tailStart } from '../../facts/lineage';
import type { Conversation, ConversationEntry } from '../../model/api';
import type { Message } from '../../model/message';
import { Narrator } from '../../trace/conversation';
import { yieldIfDue } from '../../util/yield';
import { listOf, sql } from '../index/database';
import { agents, calls, toolCalls, type CallRow, type ToolCallRow } from '../index/schema';
import { BadCursorError } from './cursor';
import { Bodies, findCall, NotFoundError, requireSession, type History } from './history';
import { resultOf } from './tool-call';

export interface ConversationQuery {
  /** The main agent, unless given. */
  agent?: string;
  limit: number;
  cursor?: string;
}

export async function conversationOf(
  history: History,
  id: string,
  query: ConversationQuery,
): Promise<Omit<Conversation, 'clipped'>> {
  const { db } = history;
  const sessionId = requireSession(history, id).id;
  const which = query.agent === undefined ? sql`parentId IS NULL` : sql`id = ${query.agent}`;
  const [agent] = agents.select(
    db,
    sql`WHERE sessionId = ${sessionId} AND ${which} ORDER BY startedAt LIMIT 1`,
  );
  if (!agent) throw new NotFoundError(`The session has no agent "${query.agent ?? 'main'}".`);

  const stepIds = db.texts(sql`
    SELECT id FROM calls WHERE sessionId = ${sessionId} AND agentId = ${agent.id}
      AND kind IN ('step', 'compaction') ORDER BY startedAt, rowid`);
  const start = query.cursor === undefined ? 0 : stepIds.indexOf(query.cursor);
  if (start < 0) throw new BadCursorError();
  const page = listOf(stepIds.slice(start, start + query.limit));
  const tools = toolCalls.select(db, sql`WHERE sessionId = ${sessionId} AND callId IN ${page}`);

  const teller = {
    history,
    bodies: new Bodies(history),
    tools,
    stepIds,
    isSubagent: !!agent.parentId,
  };
  const entries: ConversationEntry[] = [];
  for (const call of calls.select(db, sql`WHERE id IN ${page} ORDER BY startedAt, rowid`)) {
    await yieldIfDue();
    entries.push(...(await tell(call, teller)));
  }
  return { entries, total: stepIds.length, next: stepIds[start + query.limit] ?? null };
}

interface Teller {
  history: History;
  bodies: Bodies;
  tools: ToolCallRow[];
  stepIds: string[];
  isSubagent: boolean;
}

async function tell(call: CallRow, teller: Teller): Promise<ConversationEntry[]> {
  const { history, bodies, tools } = teller;
  const narrator = new Narrator(call.id, callerOf((await bodies.stored(call)).request));
  const said = (await bodies.reply(call))?.blocks ?? [];
  if (call.kind === 'compaction') {
    narrator.tellCompaction(said);
    return narrator.entries;
  }
  if (call.retryOf === null) narrator.tellMessages(await untoldMessages(call, teller));
  for (const [at, block] of said.entries()) {
    const tool = tools.find(({ callId, inputBlock }) => callId === call.id && inputBlock === at);
    if (tool && block.type === 'tool-use') {
      const result = await resultOf(history, bodies, tool);
      narrator.tellTool(block, tool.id, result, tool.status === 'error');
    } else {
      narrator.tellSaid(block);
    }
  }
  return narrator.entries;
}

async function untoldMessages(call: CallRow, teller: Teller): Promise<Message[]> {
  const prompt = await teller.bodies.prompt(call);
  if (!prompt) return [];
  const previous = await teller.bodies.prompt(findCall(teller.history, call.previousCallId));
  const tail = prompt.messages.slice(tailStart(prompt.messages));
  // A subagent's earlier history is its parent's, told there.
  if (!previous) return teller.isSubagent ? tail : prompt.messages;

  // Replies were told when they arrived, and so were the prompts of a history that was rewritten.
  const isRewritten = teller.stepIds[teller.stepIds.indexOf(call.id) - 1] !== call.previousCallId;
  return newMessagesOf(prompt, previous).filter(
    (message) => message.role !== 'assistant' && (!isRewritten || tail.includes(message)),
  );
}
