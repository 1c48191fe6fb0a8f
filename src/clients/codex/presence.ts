import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Presence } from '../../model/presence';
import { DAY, KIB, type Tokens } from '../../model/units';
import { asObject, asString, tryParseJson } from '../../util/json';
import { namesIn, tailOf } from '../presence';
import type { PresenceQuery, PresenceReader, Sighting } from '../presence';
import { codexFolderOf } from './home';

const TAIL_BYTES = 64 * KIB;
const TURN_EVENT =
  /^\{"timestamp":"([^"]+)".{0,80}"payload":\{"type":"(task_started|task_complete|turn_aborted)"/gm;
const WINDOW = /"model_context_window":(\d+)/g;

/** It reports 95% of a model's window, and compacts at 90%. */
const COMPACTS_AT_SHARE = 90 / 95;

/** A thread's id begins with its time, and its file lies under the local date of that. */
function rolloutOf(home: string, identity: string): string | undefined {
  const createdAt = Number.parseInt(identity.replace('-', '').slice(0, 12), 16);
  if (Number.isNaN(createdAt)) return undefined;
  return [0, -DAY, DAY]
    .map((offset) => new Date(createdAt + offset).toISOString().slice(0, 10).split('-'))
    .map((date) => join(home, 'sessions', ...date))
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .find((path) => path.endsWith(`${identity}.jsonl`));
}

function titleIn(index: string, identity: string): string | null {
  const lines = tailOf(index, TAIL_BYTES).split('\n');
  const latest = lines.findLast((line) => line.includes(identity));
  return asString(asObject(tryParseJson(latest ?? ''))?.thread_name) ?? null;
}

function compactsAt(tail: string, { compaction, previous }: PresenceQuery): Tokens | null {
  const window = [...tail.matchAll(WINDOW)].at(-1)?.[1];
  if (!compaction) return null;
  if (window === undefined) return previous?.presence?.compactsAt ?? null;
  return Math.min(Math.round(Number(window) * COMPACTS_AT_SHARE), compaction.limit ?? Infinity);
}

/** It writes when a turn begins and ends, but nothing when it asks for approval. */
function read(query: PresenceQuery): Sighting {
  const { identity, homes, previous } = query;
  const home = codexFolderOf(homes);
  if (!home) return { presence: null, paths: [] };
  const rollout = previous?.paths[0] ?? rolloutOf(home, identity);
  if (rollout === undefined) return { presence: null, paths: [] };

  const index = join(home, 'session_index.jsonl');
  const lock = join(home, 'thread-writer-locks', `${identity}.lock`);
  const isLocked = existsSync(lock);
  const tail = tailOf(rollout, TAIL_BYTES);
  const [, time = '', event = 'task_started'] = [...tail.matchAll(TURN_EVENT)].at(-1) ?? [];
  const isIdle = event !== 'task_started';
  const presence: Presence = {
    activity: isIdle ? 'idle' : 'unknown',
    since: (isIdle && Date.parse(time)) || 0,
    title: titleIn(index, identity),
    finishedTools: [],
    compactsAt: compactsAt(tail, query),
  };
  if (!isLocked && previous?.paths.includes(lock)) presence.activity = 'ended';
  return { presence, paths: [rollout, index, ...(isLocked ? [lock] : [])] };
}

export const codexPresence: PresenceReader = { client: 'Codex', announcesEnd: false, read };
