import type { Filter } from '../../filter';
import type { SearchHit, SearchSlice } from '../../model/api';
import { cutText } from '../../model/text';
import type { Ms } from '../../model/units';
import type { Masker } from '../../secrets/masker';
import { sql } from '../index/database';
import { sessions, type SessionRow } from '../index/schema';
import { readCursor, writeCursor } from './cursor';
import { callFilter } from './filter-sql';
import type { History } from './history';
import { maskedText, passagesOf, type Passage } from './passages';
import { mayHoldMatches, scanJournals } from './scan';
import { secretsOf } from './secrets';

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
    return term.key === 'text' ? { pattern: patternOf(term.text), negated: term.negated } : [];
  });
  const shown = words.find(({ negated }) => !negated)?.pattern;
  const phrases = filter.flatMap((term) => (term.key === 'text' && !term.negated ? term.text : []));
  if (!shown || !history.sessions.mayHold(session.id, phrases)) return [];

  const others = filter.filter(({ key }) => key !== 'text');
  const within = sql`sessions.id = ${session.id}`;
  const scanned = await scanJournals(history, others, within, { scope: 'all', signal });
  const callIds = new Set(
    history.db.texts(sql`
      SELECT calls.id FROM sessions JOIN calls ON calls.sessionId = sessions.id
      WHERE ${within} AND ${callFilter(others, scanned)}`),
  );

  const hits: SearchHit[] = [];
  let knowsSecrets = !masker.isOn;
  for await (const passage of passagesOf(history, session.id, signal)) {
    if (!callIds.has(passage.call.id) || !shown.test(passage.text)) continue;
    if (!knowsSecrets) masker.know(await secretsOf(history, session.id, signal));
    knowsSecrets = true;
    const text = maskedText(passage, masker);
    const match = shown.exec(text);
    if (match && words.every(({ pattern, negated }) => pattern.test(text) !== negated)) {
      hits.push(toHit(session, { ...passage, text }, match));
    }
  }
  return hits.reverse();
}

function patternOf(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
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
