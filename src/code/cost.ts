import { existsSync } from 'node:fs';
import { listOf, sql, type Database } from '../history/index/database';
import { without } from '../history/queries/views';
import { SHELL_EDITS_NOTE, type RangeCost, type RangeQuery, type Work } from '../model/code';
import { formatCount } from '../model/format';
import { sumOf } from '../model/shares';
import { SECOND, toTimestamp, type EpochMs } from '../model/units';
import { groupBy } from '../util/group-by';
import { yieldIfDue } from '../util/yield';
import { addedKeysOf, editsWhere, removedKeysOf, type Edit } from './edits';
import { Git, GitError, type Commit } from './git';
import { Holdings, isAfter } from './holdings';
import { Project } from './project';
import { resolveRange, type Range } from './range';
import { turnKeyOf, turnsOfSessions, type PlacedTurn } from './turns';

const MAX_COMMITS = 1000;
/** Of the commits outside a range, which are read so that none of their turns is counted in it. */
const MAX_OTHER_COMMITS = 500;

interface HoldingCommit {
  commit: Commit;
  edits: Edit[];
  /** Those of them that its lines show. The others are known only by their time. */
  shown: Edit[];
}

/** What is at hand while one range is costed. */
interface Reading {
  db: Database;
  git: Git;
  project: Project;
  range: Range;
  notes: string[];
  read: (shas: string[]) => Promise<HoldingCommit[]>;
}

export function repositoryAt(db: Database, folder: string): Project {
  const project = new Project(db, folder);
  if (project.checkout) return project;
  const fault = existsSync(folder)
    ? 'is not in a git repository'
    : 'is not on this machine, or no longer exists';
  throw new GitError(`${folder} ${fault}, so its commits cannot be read.`);
}

/** A turn counts in the first commit that holds any of its edits, so ranges that do not overlap add up. */
export async function rangeCost(
  db: Database,
  query: RangeQuery,
  signal: AbortSignal,
): Promise<RangeCost> {
  const project = repositoryAt(db, query.folder);
  const git = new Git(project.root, signal);
  const range = await resolveRange(git, query);
  const holdings = new Holdings(db, project);
  async function read(shas: string[]): Promise<HoldingCommit[]> {
    const held = [];
    for (const commit of await git.commits(shas.toReversed())) {
      const shown = holdings.editsIn(commit);
      const edits = [...shown, ...holdings.editsBefore(commit)];
      if (commit.parents.length < 2 || edits.length > 0) held.push({ commit, edits, shown });
      await yieldIfDue();
    }
    return held;
  }
  const reading: Reading = { db, git, project, range, notes: [...range.notes], read };

  const inRange = await commitsOfRange(reading);
  const since = await startOfBranchWork(reading);
  const onBranch = sessionsOnBranch(reading, since);
  const sessionIds = new Set([
    ...inRange.flatMap(({ edits }) => edits.map((edit) => edit.sessionId)),
    ...onBranch,
  ]);
  const edits = editsWhere(db, sql`edits.sessionId IN ${listOf(sessionIds)}`);
  const { earlier, others } = await commitsAround(reading, inRange, edits);

  const turns = turnsOfSessions(db, sessionIds);
  const own = [...earlier, ...inRange];
  const owners = ownersOf(turns, [...begunElsewhere(own, others, edits), ...own, ...others], edits);
  const byOwner = groupBy(turns, (turn) => owners.get(turnKeyOf(turn)));
  const commits = inRange.map(({ commit, shown }) => {
    const shared = new Set(shown.map(turnKeyOf).filter((key) => owners.get(key) !== commit));
    const { sha, subject, committedAt } = commit;
    const work = workOf(byOwner.get(commit) ?? []);
    return {
      sha,
      subject,
      committedAt: toTimestamp(committedAt),
      sharedTurnCount: shared.size,
      ...work,
    };
  });
  const isOnBranch = (turn: PlacedTurn) =>
    onBranch.includes(turn.sessionId) &&
    turn.branch === range.branch &&
    Date.parse(turn.startedAt) >= since;
  const uncommitted = workOf(byOwner.get(undefined)?.filter(isOnBranch) ?? []);
  const notes = [...reading.notes, SHELL_EDITS_NOTE];
  return {
    range: range.text,
    branch: range.branch,
    ...sumOf(commits),
    commits,
    uncommitted,
    notes,
  };
}

function workOf(turns: PlacedTurn[]): Work {
  const prompted = turns.filter(({ turnId }) => turnId !== null);
  return { ...sumOf(turns), turns: prompted.map((turn) => without(turn, 'branch')) };
}

/** Oldest first. */
async function commitsOfRange({ git, range, notes, read }: Reading): Promise<HoldingCommit[]> {
  const [shas, [isShallow]] = await Promise.all([
    git.list(range.revisions, { limit: MAX_COMMITS + 1 }),
    git.lines(['rev-parse', '--is-shallow-repository']),
  ]);
  if (shas.length > MAX_COMMITS)
    notes.push(`Only the latest ${formatCount(MAX_COMMITS)} commits are counted.`);
  if (range.branch === null) {
    notes.push(
      'The range ends on a detached HEAD or at no branch, so uncommitted work is left out.',
    );
  }
  const commits = await read(shas.slice(0, MAX_COMMITS));
  if (isShallow !== 'true') return commits;
  notes.push('This is a shallow clone, so its oldest commit and all before it are left out.');
  // Where history is cut off, a commit seems to add every file.
  return commits.filter(({ commit }) => commit.parents.length > 0);
}

/** All work on a branch is the range's own, except on the default branch, which outlives any range. */
async function startOfBranchWork({ git, range }: Reading): Promise<EpochMs> {
  const bases = basesOf(range);
  if (!range.isOfDefaultBranch || bases.length === 0) return 0;
  return Math.max(...(await git.timesOf(bases)).values());
}

function basesOf({ revisions }: Range): string[] {
  return revisions.filter((revision) => revision.startsWith('^')).map((base) => base.slice(1));
}

function sessionsOnBranch({ db, project, range }: Reading, since: EpochMs): string[] {
  return db.texts(sql`
    SELECT sessions.id FROM sessions, json_each(sessions.branches) branch
    WHERE repository = ${project.checkout?.repository ?? null} AND branch.value = ${range.branch}
      AND lastActiveAt >= ${since}`);
}

/** The commits outside the range that may hold these edits: those that lead to it, and all others. */
async function commitsAround(reading: Reading, inRange: HoldingCommit[], edits: Edit[]) {
  const { git, project, range, notes, read } = reading;
  const files = [...new Set(edits.flatMap(({ path }) => project.nameOf(path) ?? []))];
  const since = edits[0]?.at;
  if (since === undefined || files.length === 0) return { earlier: [], others: [] };

  const tips = range.revisions.filter((revision) => !revision.startsWith('^'));
  const options = { since: since - SECOND, files, limit: inRange.length + MAX_OTHER_COMMITS + 1 };
  const known = new Set(inRange.map(({ commit }) => commit.sha));
  const unread = async (revisions: string[]) => {
    const shas = (await git.list(revisions, options)).filter((sha) => !known.has(sha));
    if (shas.length > MAX_OTHER_COMMITS && !notes.includes(FAR_APART)) notes.push(FAR_APART);
    return read(shas.slice(0, MAX_OTHER_COMMITS));
  };
  const earlier = await unread(tips);
  if (editsBeforeAnyHeld([...earlier, ...inRange], edits).size === 0)
    return { earlier, others: [] };
  return { earlier, others: await unread(['--branches', 'HEAD', '--not', ...tips]) };
}

const FAR_APART = `Only ${MAX_OTHER_COMMITS} commits outside the range were checked, so older ones may hold some of these turns.`;

function editKeyOf({ sessionId, toolCallId, path }: Edit): string {
  return `${sessionId} ${toolCallId} ${path}`;
}

/** The keys of each turn's edits, up to the first that one of these commits holds. */
function editsBeforeAnyHeld(commits: HoldingCommit[], edits: Edit[]): Set<string> {
  const held = new Set(commits.flatMap((commit) => commit.edits.map(editKeyOf)));
  const leading = [...groupBy(edits, turnKeyOf).values()].flatMap((ofTurn) => {
    const keys = ofTurn.map(editKeyOf);
    const first = keys.findIndex((key) => held.has(key));
    return first === -1 ? keys : keys.slice(0, first);
  });
  return new Set(leading);
}

/**
 * A turn that was split between branches goes with its earliest edit, whichever branch is asked
 * about. A mere copy of a commit, as a squash leaves, takes nothing from the range.
 */
function begunElsewhere(own: HoldingCommit[], others: HoldingCommit[], edits: Edit[]) {
  const leading = editsBeforeAnyHeld(own, edits);
  return others.map((other) => {
    return { ...other, edits: other.shown.filter((edit) => leading.has(editKeyOf(edit))) };
  });
}

/** By turn, the commit that counts it. The commits come in the order of their right to it. */
function ownersOf(
  turns: PlacedTurn[],
  commits: HoldingCommit[],
  edits: Edit[],
): Map<string, Commit> {
  const owners = new Map<string, Commit>();
  // A commit from before an edit has the same lines by chance, or a wrong date.
  for (const needsLaterDate of [true, false]) {
    for (const { commit, edits: held } of commits) {
      for (const edit of held) {
        const key = turnKeyOf(edit);
        if (!owners.has(key) && (!needsLaterDate || isAfter(commit, edit))) owners.set(key, commit);
      }
    }
  }

  const editing = turnsWithStandingEdits(edits);
  for (const ofSession of groupBy(turns, ({ sessionId }) => sessionId).values()) {
    let next: Commit | undefined;
    for (const key of ofSession.map(turnKeyOf).reverse()) {
      if (owners.has(key) || editing.has(key)) next = owners.get(key);
      else if (next) owners.set(key, next);
    }
  }
  return owners;
}

/** A turn whose lines its session later wrote over led up to that later turn, as one without edits does. */
function turnsWithStandingEdits(edits: Edit[]): Set<string> {
  const standing = new Set<string>();
  for (const ofFile of groupBy(edits, ({ sessionId, path }) => `${sessionId} ${path}`).values()) {
    const removedLater = new Set<string>();
    for (const edit of ofFile.toReversed()) {
      const added = addedKeysOf(edit);
      if (added.length === 0 || added.some((key) => !removedLater.has(key)))
        standing.add(turnKeyOf(edit));
      for (const key of removedKeysOf(edit)) removedLater.add(key);
    }
  }
  return standing;
}
