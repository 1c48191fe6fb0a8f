import type { Filter } from '../../filter';
import { certainParts, isJsonPhrase, patternOf } from '../../filter/phrase';
import type { SearchHit, SearchSlice } from '../../model/api';
import { cutText } from '../../model/text';
import type { Ms } from '../../model/units';
import type { Masker } from '../../secrets/masker';
import { listOf, sql } from '../index/database';
import { calls, sessions, toolCalls, type SessionRow } from '../index/schema';
import { readCursor, writeCursor } from './cursor';
import type { History } from './history';
import { passagesOf, textFor, type Passage } from './passages';
import { mayHoldMatches } from './scan';
import { learnSecrets } from './secrets';
import { matchingWork, sessionMatches } from './session';

/** A slice ends with the session that takes it past this, so that hits show as they come. */
const SLICE_TIME: Ms = 150;
const SLICE_HITS = 100;
const SLICE_SESSIONS = 200;
const CONTEXT_LENGTH = 60;

interface SearchOptions {
  /** A passage is masked before it is matched and cut, so a search cannot spell out a secret. */
  masker: Masker;
  signal: AbortSignal;
}

/** Finds the passages that hold every word of the filter, in the calls that meet its other terms. */
export async function searchSlice(
  history: History,
  filter: Filter,
  cursor: string | undefined,
  options: SearchOptions,
): Promise<SearchSlice> {
  const deadline = performance.now() + SLICE_TIME;
  const [startedAt, id, skip] = cursor ? readCursor(cursor) : [Number.MAX_SAFE_INTEGER, '', 0];
  const candidates = mayHoldMatches(filter);
  const ahead = sql`${candidates} AND (startedAt, id) <= (${startedAt}, ${id})`;
  const totalSessions = history.db.number(sql`SELECT count(*) FROM sessions WHERE ${candidates}`);
  const left = history.db.number(sql`SELECT count(*) FROM sessions WHERE ${ahead}`);
  const slice: SearchSlice = {
    hits: [],
    next: null,
    totalSessions: totalSessions ?? 0,
    searchedSessions: (totalSessions ?? 0) - (left ?? 0),
  };

  const rows = sessions.select(
    history.db,
    sql`WHERE ${ahead} ORDER BY startedAt DESC, id DESC LIMIT ${SLICE_SESSIONS + 1}`,
  );
  for (const [at, session] of rows.entries()) {
    const given = session.id === id ? skip : 0;
    const room = SLICE_HITS - slice.hits.length;
    const resume = (count: number) => writeCursor(Date.parse(session.startedAt), session.id, count);
    if (at === SLICE_SESSIONS || room === 0 || (at > 0 && performance.now() > deadline)) {
      return { ...slice, next: resume(0) };
    }
    const hits = (await hitsIn(history, session, filter, options)).slice(given);
    slice.hits.push(...hits.slice(0, room));
    if (hits.length > room) return { ...slice, next: resume(given + room) };
    slice.searchedSessions++;
  }
  return slice;
}

async function hitsIn(
  history: History,
  session: SessionRow,
  filter: Filter,
  options: SearchOptions,
) {
  const { masker, signal } = options;
  const words = filter.flatMap((term) => {
    return term.key === 'text' ? { ...term, pattern: patternOf(term.text) } : [];
  });
  const wanted = words.filter(({ negated }) => !negated);
  const shown = wanted.find(({ text }) => isJsonPhrase(text)) ?? wanted[0];
  if (!shown) return filter.length > 0 ? rowsIn(history, session, filter, options) : [];
  const parts = wanted.flatMap(({ text }) => certainParts(text));
  if (!history.sessions.mayHold(session.id, parts)) return [];

  const others = filter.filter(({ key }) => key !== 'text');
  const work = await matchingWork(history, session.id, others, { scope: 'all', signal });
  const [callIds, toolCallIds] = [new Set(work.callIds), new Set(work.toolCallIds)];

  const hits: SearchHit[] = [];
  await learnSecrets(masker, history, session.id);
  for await (const passage of passagesOf(history, session.id, signal)) {
    const { call, toolCallId } = passage;
    const meetsOthers = toolCallId === null ? callIds.has(call.id) : toolCallIds.has(toolCallId);
    if (!meetsOthers || !shown.pattern.test(textFor(passage, shown.text))) continue;
    const text = textFor(passage, shown.text, masker);
    const match = shown.pattern.exec(text);
    if (match && words.every(({ pattern, negated }) => pattern.test(text) !== negated)) {
      hits.push(toHit(session, { ...passage, text }, match));
    }
  }
  return hits.reverse();
}

/** With no words to look for, the hits are the rows that the same filter leaves in the timeline. */
async function rowsIn(
  history: History,
  session: SessionRow,
  filter: Filter,
  { signal }: SearchOptions,
): Promise<SearchHit[]> {
  const { db } = history;
  const matches = await sessionMatches(history, session.id, filter, { scope: 'all', signal });
  const among = (ids: string[]) => sql`WHERE sessionId = ${session.id} AND id IN ${listOf(ids)}`;
  const said = calls.select(db, among(matches.callIds)).map((call) => {
    const { id: callId, startedAt, error, preview, toolNames } = call;
    const text = error ?? (preview || toolNames.join(', '));
    return { callId, toolCallId: null, startedAt, where: 'reply' as const, text };
  });
  const done = toolCalls.select(db, among(matches.toolCallIds)).map((tool) => {
    const { id: toolCallId, callId, startedAt, name, target } = tool;
    return {
      callId,
      toolCallId,
      startedAt,
      where: 'tool input' as const,
      text: `${name} ${target}`,
    };
  });
  const rows = [...said, ...done].sort((first, second) =>
    second.startedAt.localeCompare(first.startedAt),
  );
  const shared = { sessionId: session.id, sessionTitle: session.title, before: '', match: '' };
  return rows.map(({ text, ...row }) => ({ ...shared, ...row, after: text }));
}

function toHit(session: SessionRow, passage: Passage, match: RegExpExecArray): SearchHit {
  const { text, call, toolCallId, where } = passage;
  const before = text.slice(Math.max(0, match.index - CONTEXT_LENGTH), match.index);
  const after = cutText(text.slice(match.index + match[0].length), 2 * CONTEXT_LENGTH);
  return {
    sessionId: session.id,
    sessionTitle: session.title,
    callId: call.id,
    toolCallId,
    startedAt: call.startedAt,
    where,
    before: before.replace(/^[\udc00-\udfff]/, '').replace(/\s+/g, ' '),
    match: match[0],
    after: after.replace(/\s+/g, ' '),
  };
}
