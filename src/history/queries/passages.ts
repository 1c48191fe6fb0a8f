import { isJsonPhrase } from '../../filter/phrase';
import type { SearchHit } from '../../model/api';
import { searchableText, valuesOf, type Block, type Message } from '../../model/message';
import type { Masker } from '../../secrets/masker';
import { yieldIfDue } from '../../util/yield';
import { sql } from '../index/database';
import { toolCalls, type CallRow } from '../index/schema';
import { Bodies, callsOf, type History } from './history';

/** A stretch of a session's text, under the call that first held it. */
export interface Passage {
  call: CallRow;
  toolCallId: string | null;
  where: SearchHit['where'];
  block: Block;
  text: string;
}

/** All the text of a session, oldest first, each passage once however often it was resent. */
export async function* passagesOf(
  history: History,
  sessionId: string,
  signal: AbortSignal,
): AsyncGenerator<Passage> {
  const bodies = new Bodies(history);
  const toolCallIds = toolCallsByPlace(history, sessionId);
  const seen = new Set<string>();
  const isNew = ({ hash }: Message) => !seen.has(hash) && !!seen.add(hash);

  for (const call of callsOf(history, sessionId)) {
    await yieldIfDue(signal);
    const prompt = await bodies.prompt(call);
    const passage = (block: Block, where: Passage['where'], place: string): Passage => {
      const toolCallId = toolCallIds.get(`${call.id} ${place}`) ?? null;
      return {
        call,
        toolCallId,
        where: whereOf(block) ?? where,
        block,
        text: searchableText(block),
      };
    };
    if (!prompt) {
      const stored = await bodies.stored(call);
      const text = stored.gaps.length > 0 ? '' : stored.requestBody().toString();
      yield passage({ type: 'text', text }, 'prompt', '');
    }
    for (const { blocks } of prompt?.system.filter(isNew) ?? []) {
      yield* blocks.map((block) => passage(block, 'system', ''));
    }
    for (const [at, message] of (prompt?.messages ?? []).entries()) {
      const isEcho = message.role === 'assistant' && call.previousCallId !== null;
      // A prompt that opens a turn was typed anew, even if its words were used before.
      const isRetyped = call.id === call.turnId && at === (prompt?.messages.length ?? 0) - 1;
      if (!(isNew(message) || isRetyped) || isEcho) continue;
      const where = WHERE_BY_ROLE[message.role];
      yield* message.blocks.map((block, index) => passage(block, where, `${at},${index}`));
    }
    const reply = await bodies.reply(call);
    yield* (reply?.blocks ?? []).map((block, index) => passage(block, 'reply', `${index}`));
    if (reply?.error) yield passage({ type: 'text', text: reply.error.message }, 'reply', '');
  }
}

const WHERE_BY_ROLE = { system: 'system', user: 'prompt', assistant: 'reply' } as const;

function toolCallsByPlace({ db }: History, sessionId: string): Map<string, string> {
  const ids = new Map<string, string>();
  for (const row of toolCalls.select(db, sql`WHERE sessionId = ${sessionId}`)) {
    ids.set(`${row.callId} ${row.inputBlock}`, row.id);
    if (row.resultPlace) ids.set(`${row.resultCallId ?? ''} ${row.resultPlace.join(',')}`, row.id);
  }
  return ids;
}

function whereOf(block: Block): Passage['where'] | null {
  if (block.type === 'reasoning') return 'reasoning';
  if (block.type === 'tool-use') return 'tool input';
  return block.type === 'tool-result' ? 'tool result' : null;
}

/**
 * The text in which to look for a phrase. A tool's input is its values, or its JSON for a phrase
 * that is JSON. It is masked while its values still have their names.
 */
export function textFor({ block, text }: Passage, phrase: string, masker?: Masker): string {
  if (block.type !== 'tool-use') return masker?.text(text) ?? text;
  const input = masker?.value(block.input) ?? block.input;
  if (isJsonPhrase(phrase) && typeof input !== 'string') return JSON.stringify(input);
  return input === block.input ? text : valuesOf(input);
}

export function maskedText(passage: Passage, masker: Masker): string {
  return textFor(passage, '', masker);
}
