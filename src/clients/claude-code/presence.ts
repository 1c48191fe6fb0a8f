import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Activity, Presence } from '../../model/presence';
import { KIB, MIB, SECOND, type Tokens } from '../../model/units';
import { tryParseJson } from '../../util/json';
import { isAlive, namesIn, tailOf } from '../presence';
import type { PresenceQuery, PresenceReader, Sighting } from '../presence';
import { claudeFolderOf } from './home';

/** `sessions/<pid>.json`, which it rewrites in place at every change and deletes as it exits. */
const liveSession = z.object({
  pid: z.int(),
  sessionId: z.string(),
  status: z.optional(z.string()),
  waitingFor: z.optional(z.string()),
  statusUpdatedAt: z.optional(z.number()),
  name: z.optional(z.string()),
  nameSource: z.optional(z.string()),
  nameSince: z.optional(z.number()),
  /** When `/clear` or `/resume` began this session in the process. */
  sessionSince: z.optional(z.number()),
});

type LiveSession = z.infer<typeof liveSession>;

const TOOL_RESULT = /"tool_use_id":"([\w-]+)"/g;
const LATEST_SUBAGENTS = 8;

// As `/context` gives them.
const LARGE_MODEL = /claude-(opus-4-8|(opus|sonnet)-5)/;
const SMALL_MODEL = /claude-sonnet-4-6/;
const LARGE_WINDOW: Tokens = 400_000;
const SMALL_WINDOW: Tokens = 200_000;
const COMPACTION_BUFFER: Tokens = 33_000;

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Null while a file is half written. Its writer's next step has it read again. */
function liveSessionsIn(folder: string): LiveSession[] | null {
  const sessions: LiveSession[] = [];
  for (const name of namesIn(folder).filter((each) => /^\d+\.json$/.test(each))) {
    const path = join(folder, name);
    const json = tryParseJson(tailOf(path, 64 * KIB));
    if (json === undefined && Date.now() - modifiedAt(path) < SECOND) return null;
    const { data } = liveSession.safeParse(json);
    if (data && isAlive(data.pid)) sessions.push(data);
  }
  return sessions;
}

function activityOf({ status, waitingFor = '' }: LiveSession): Activity {
  if (status === 'busy') return 'working';
  if (status === 'idle') return 'idle';
  if (status !== 'waiting') return 'unknown';
  if (waitingFor === 'input needed') return 'question';
  // A dialog that the user opened, such as that of `/model`, asks nothing of them.
  return /permission|approve|request/.test(waitingFor) ? 'approval' : 'unknown';
}

/** Until it has a title, its name is made from the folder's. */
function titleOf({ name, nameSource, nameSince = 0, sessionSince = 0 }: LiveSession) {
  const isTitle = nameSource === 'user' || (nameSource === 'auto' && nameSince >= sessionSince);
  return isTitle && name ? name : null;
}

function compactsAt({ model, hasLongWindow, compaction }: PresenceQuery): Tokens | null {
  if (!compaction || model === null) return null;
  const isSmall = SMALL_MODEL.test(model) && !hasLongWindow;
  if (isSmall) return Math.min(compaction.limit ?? Infinity, SMALL_WINDOW) - COMPACTION_BUFFER;
  return LARGE_MODEL.test(model) ? (compaction.limit ?? LARGE_WINDOW) - COMPACTION_BUFFER : null;
}

/** The session's transcript without its extension, which is also the folder of its subagents. */
function transcriptOf(home: string, identity: string): string | undefined {
  const projects = join(home, 'projects');
  const candidates = namesIn(projects).map((project) => join(projects, project, identity));
  return candidates.find((path) => existsSync(`${path}.jsonl`));
}

function latestFilesOf(transcript: string): string[] {
  const folder = join(transcript, 'subagents');
  const subagents = namesIn(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => ({ path: join(folder, name), at: modifiedAt(join(folder, name)) }))
    .sort((first, second) => second.at - first.at);
  return [`${transcript}.jsonl`, ...subagents.slice(0, LATEST_SUBAGENTS).map(({ path }) => path)];
}

function finishedToolsIn(file: string): string[] {
  return [...tailOf(file, MIB).matchAll(TOOL_RESULT)].map(([, id = '']) => id);
}

/** It writes its total as it leaves a session, which tells of a run too brief to be seen alive. */
function wasLeft(transcript: string | undefined): boolean {
  const tail = transcript === undefined ? '' : tailOf(`${transcript}.jsonl`, 64 * KIB);
  return tail.lastIndexOf('"type":"cost-state"') > tail.lastIndexOf('"parentUuid":');
}

function read(query: PresenceQuery): Sighting {
  const { identity, homes, previous } = query;
  const home = claudeFolderOf(homes);
  if (home === null) return { presence: null, paths: [] };
  const folder = join(home, 'sessions');
  const sessions = liveSessionsIn(folder);
  if (!sessions) return previous ?? { presence: null, paths: [folder] };

  const live = sessions.find(({ sessionId }) => sessionId === identity);
  const blank = { since: Date.now(), title: null, finishedTools: [], compactsAt: null };
  if (!live) {
    const hasEnded = previous?.pid !== undefined || wasLeft(transcriptOf(home, identity));
    return { presence: hasEnded ? { ...blank, activity: 'ended' } : null, paths: [folder] };
  }

  const activity = activityOf(live);
  // It does not say which tool asks, but it is the first whose result is not written yet.
  const isWaiting = activity === 'approval' || activity === 'question';
  const transcript = isWaiting ? transcriptOf(home, identity) : undefined;
  const files = transcript === undefined ? [] : latestFilesOf(transcript);
  const unchangedSince = previous?.presence?.activity === activity ? previous.presence.since : null;
  const presence: Presence = {
    activity,
    since: live.statusUpdatedAt ?? unchangedSince ?? blank.since,
    title: titleOf(live),
    finishedTools: files.flatMap(finishedToolsIn),
    compactsAt: compactsAt(query),
  };
  return { presence, paths: [folder, ...files], pid: live.pid };
}

export const claudeCodePresence: PresenceReader = {
  client: 'Claude Code',
  announcesEnd: true,
  read,
};
