import { editsOf } from '../../clients/tools/edits';
import type { ToolCallDetail } from '../../model/api';
import type { Block } from '../../model/message';
import { sql } from '../index/database';
import { toolCalls, type ToolCallRow } from '../index/schema';
import {
  Bodies,
  findCall,
  NotFoundError,
  requireCall,
  requireSession,
  type History,
} from './history';
import { toToolCall } from './views';

export async function resultOf(
  history: History,
  bodies: Bodies,
  { resultCallId, resultPlace }: ToolCallRow,
): Promise<Block[] | null> {
  if (!resultPlace) return null;
  const prompt = await bodies.prompt(findCall(history, resultCallId));
  const block = prompt?.messages[resultPlace[0]]?.blocks[resultPlace[1]];
  return block?.type === 'tool-result' ? block.content : null;
}

export async function toolCallDetail(
  history: History,
  sessionId: string,
  id: string,
): Promise<Omit<ToolCallDetail, 'clipped'>> {
  const session = requireSession(history, sessionId);
  const [row] = toolCalls.select(history.db, sql`WHERE sessionId = ${session.id} AND id = ${id}`);
  if (!row) throw new NotFoundError(`The session has no tool call with the id "${id}".`);

  const bodies = new Bodies(history);
  const use = (await bodies.reply(requireCall(history, row.callId)))?.blocks[row.inputBlock];
  const input = use?.type === 'tool-use' ? use.input : null;
  const result = await resultOf(history, bodies, row);
  return { toolCall: toToolCall(row), input, result, edits: editsOf(input) };
}
