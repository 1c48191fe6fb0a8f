import { existsSync } from 'node:fs';
import { requireSession, type History } from '../history/queries/history';
import type { Fate, Fates } from '../model/code';
import { SECOND, type EpochMs } from '../model/units';
import { attribute, type PrintedEdit } from './attribute';
import { playEdits } from './changes';
import { CommittedFile, isNotebook } from './committed-file';
import { repositoryAt } from './cost';
import { addedKeysOf, removedKeysOf, RESOLUTION } from './edits';
import { Git, GitError } from './git';
import type { NetChange } from './net-change';
import { keysOnDisk } from './on-disk';
import { DELETION, hunksIn, printOf } from './prints';
import { keyOf, wordsIn } from './prints/keys';
import type { Project } from './project';

/** Work is committed soon or never, so the first commits after a session are the ones to read. */
const MAX_COMMITS = 200;
const MAX_NEW_FILES = 100;

/** Where a session's lines may be now. */
interface Places {
  /** The files of each commit, the newest first. */
  commits: CommittedFile[][];
  hasMerge: boolean;
  /** The keys of the files that git does not know yet, any of which may be a file under a new name. */
  newFiles: string[][];
}

/** How much of a session's net change is in a commit on any branch, only on disk, or nowhere. */
export async function sessionFates(
  history: History,
  id: string,
  signal: AbortSignal,
): Promise<Fates> {
  const session = requireSession(history, id);
  const folder = session.repository ?? session.workspace;
  try {
    if (folder === null)
      throw new GitError('The session names no folder, so it has no commits to look at.');
    const project = repositoryAt(history.db, folder);
    const git = new Git(project.root, signal);
    const { files } = await playEdits(history, session.id);
    const changed = [...files].flatMap(([path, { net }]) => {
      const name = project.nameOf(path);
      if (name === null || net.isEmpty) return [];
      return { path, name, net, onDisk: keysOnDisk(path) ?? keysOnDisk(project.pathOf(name)) };
    });
    if (changed.length === 0) return { files: {}, notes: [] };

    const mayBeRenamed = changed.some(({ net, onDisk }) => !onDisk && net.change !== 'deleted');
    const names = mayBeRenamed ? [] : changed.map(({ name }) => name);
    const { notes, ...inGit } = await commitsSince(git, Date.parse(session.startedAt), names);
    const places = { ...inGit, newFiles: mayBeRenamed ? await newFilesOf(git, project) : [] };
    if (session.worktrees.some((worktree) => !existsSync(worktree))) {
      notes.push('Its worktree was deleted, so what was not committed there counts as gone.');
    }
    return {
      files: Object.fromEntries(changed.map((file) => [file.path, fatesOf(file, places)])),
      notes,
    };
  } catch (error) {
    if (error instanceof GitError) return { files: {}, notes: [error.message] };
    throw error;
  }
}

async function commitsSince(git: Git, since: EpochMs, files: string[]) {
  const shas = await git.list(['--ignore-missing', '--branches', 'HEAD'], {
    since: since - SECOND,
    files,
  });
  const commits = await git.commits(shas.slice(-MAX_COMMITS));
  const [isShallow] = await git.lines(['rev-parse', '--is-shallow-repository']);
  const notes = [];
  if (shas.length > MAX_COMMITS)
    notes.push(`Only the first ${MAX_COMMITS} commits after it were read.`);
  if (isShallow === 'true')
    notes.push('This is a shallow clone, so older commits could not be read.');
  return {
    commits: commits.map(({ patches }) => patches.map((patch) => new CommittedFile(patch))),
    hasMerge: commits.some(({ parents }) => parents.length > 1),
    notes,
  };
}

async function newFilesOf(git: Git, project: Project): Promise<string[][]> {
  const untracked = await git.names(['ls-files', '-z', '--others', '--exclude-standard']);
  const staged = await git.names([
    'diff',
    '-z',
    '--cached',
    '--name-only',
    '--no-renames',
    '--diff-filter=A',
  ]);
  return [...staged, ...untracked]
    .slice(0, MAX_NEW_FILES)
    .map((name) => keysOnDisk(project.pathOf(name)) ?? []);
}

interface FileNow {
  name: string;
  net: NetChange;
  /** The keys of its lines, or null where it is not there. */
  onDisk: string[] | null;
}

function fatesOf(file: FileNow, places: Places): Record<Fate, number> {
  const diffs = file.net.lines.map((lines) =>
    lines.map(({ mark, text }) => ({ mark, text: keyOf(text) })),
  );
  const edit = { print: file.net.change === 'deleted' ? DELETION : printOf(diffs) };
  const counts = { committed: 0, uncommitted: 0, gone: 0 };
  const changedLines = diffs.flat().filter(({ mark }) => mark !== ' ');
  const fate = fateOfUnreadable(edit, file, places);
  if (fate) {
    counts[fate] = Math.max(1, changedLines.filter(({ mark }) => mark === '+').length);
  } else if (addedKeysOf(edit).length > 0) {
    for (const each of fatesOfAdded(edit, file, places)) counts[each]++;
  } else {
    counts[fateOfRemoval(edit, file, places)] = Math.max(1, changedLines.length);
  }
  return counts;
}

/** Where a commit's lines cannot be compared with an edit's, a later commit of the file holds it. */
function fateOfUnreadable(
  edit: PrintedEdit,
  { name, onDisk }: FileNow,
  places: Places,
): Fate | null {
  if (places.hasMerge && edit.print.includes(RESOLUTION)) return 'committed';
  if (places.commits.flat().some((file) => file.name === name && file.isOpaque)) return 'committed';
  return isNotebook(name) && onDisk ? 'uncommitted' : null;
}

function fatesOfAdded(edit: PrintedEdit, { name, onDisk }: FileNow, places: Places): Fate[] {
  const foreign = { ...edit, isForeign: true };
  const inCommits = places.commits.flatMap((files, at) => {
    const claims = files.flatMap((file) => {
      if (file.name === name || file.formerName === name) return file.claims([edit]);
      return file.isNew && !onDisk ? file.claims([foreign]) : [];
    });
    const later = places.commits.slice(0, at);
    return claims.map(({ line, key }) => ({
      line,
      isUndone: later.some((it) => takesOut(it, name, key)),
    }));
  });
  const inFiles = onDisk
    ? attribute(onDisk, [edit])
    : places.newFiles.flatMap((keys) => attribute(keys, [foreign]));
  const present = new Set(inFiles.map((claim) => claim?.line));
  const standing = inCommits.filter(({ line, isUndone }) => !isUndone || present.has(line));
  const committed = new Set(standing.map(({ line }) => line));

  const found = hunksIn(edit.print)
    .flat()
    .flatMap(({ mark, text }, line): (Fate | null)[] => {
      if (mark !== '+') return [];
      // A blank line or a bracket is found only at times, and shares the fate of the line before it.
      if (wordsIn(text) === 0) return [null];
      if (committed.has(line)) return ['committed'];
      return [present.has(line) ? 'uncommitted' : 'gone'];
    });
  let last = found.find((fate) => fate !== null) ?? 'gone';
  return found.map((fate) => (last = fate ?? last));
}

/** Whether a commit removed a line from a file, and did not move it. */
function takesOut(commit: CommittedFile[], name: string, key: string): boolean {
  const isRemoved = commit.some((file) => file.formerName === name && file.removes(key));
  return isRemoved && !commit.some((file) => file.addedKeys.includes(key));
}

function fateOfRemoval(edit: PrintedEdit, { name, onDisk }: FileNow, { commits }: Places): Fate {
  const removed = removedKeysOf(edit);
  const hasWords = edit.print === DELETION || removed.length > 0;
  if (commits.flat().some((file) => file.name === name && (!hasWords || file.removesAs(edit))))
    return 'committed';
  const isBack =
    edit.print === DELETION
      ? onDisk !== null
      : hasWords && removed.every((key) => onDisk?.includes(key));
  return isBack ? 'gone' : 'uncommitted';
}
