import type { RangeQuery } from '../model/code';
import { shortSha } from '../model/code-text';
import { GitError, type Git } from './git';

const DEFAULT_BRANCHES = ['main', 'master', 'trunk'];
/** Beside the default branch or in place of it, work often starts from one of these. */
const OTHER_BASES = ['develop', 'development', 'dev'];
const HEADS = 'refs/heads/';
const ORIGIN = 'refs/remotes/origin/';

export interface Range {
  /** As the user would type it. */
  text: string;
  /** Hashes, with a `^` before those whose history is left out. */
  revisions: string[];
  /** The branch at whose tip it ends. */
  branch: string | null;
  isOfDefaultBranch: boolean;
  /** How it was chosen, where that is not plain. */
  notes: string[];
}

export async function resolveRange(git: Git, query: RangeQuery): Promise<Range> {
  const defaults = await defaultRefsOf(git);
  const tip = query.branch ?? 'HEAD';
  const { text, notes } =
    query.range === undefined
      ? await branchRangeOf(git, tip, defaults)
      : { text: query.range, notes: [] };
  const [revisions, refs] = await Promise.all([
    parse(git, text),
    parse(git, text, '--symbolic-full-name'),
  ]);
  const tips = refs.filter((ref) => ref.startsWith(HEADS));
  const branch = tips.length === 1 ? (tips[0]?.slice(HEADS.length) ?? null) : null;
  return { text, revisions, branch, isOfDefaultBranch: isDefault(branch, defaults), notes };
}

async function parse(git: Git, text: string, ...options: string[]): Promise<string[]> {
  const unknown = new GitError(
    text === 'HEAD'
      ? 'This repository has no commit yet.'
      : `Git knows no branch or range "${text}" here. A range looks like main..HEAD.`,
  );
  if (text.startsWith('-') || text.includes('\0')) throw unknown;
  const lines = await git.lines(['rev-parse', ...options, text, '--']).catch((error: unknown) => {
    throw error instanceof GitError ? unknown : error;
  });
  return lines.filter((line) => line !== '--');
}

/** The refs of the default branch that exist, here and on the remote. */
async function defaultRefsOf(git: Git): Promise<string[]> {
  const [remoteHead] = await git.lines(['for-each-ref', '--format=%(symref)', `${ORIGIN}HEAD`]);
  return refsOf(git, remoteHead ? [remoteHead.slice(ORIGIN.length)] : DEFAULT_BRANCHES);
}

async function refsOf(git: Git, names: string[]): Promise<string[]> {
  const wanted = names.flatMap((name) => [HEADS + name, ORIGIN + name]);
  const existing = await git.lines(['for-each-ref', '--format=%(refname)', ...wanted]);
  return wanted.filter((ref) => existing.includes(ref));
}

function isDefault(branch: string | null, defaults: string[]): boolean {
  return branch !== null && defaults.includes(HEADS + branch);
}

function nameOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, '');
}

/** From whichever base is nearest. The default branch itself has its whole history. */
async function branchRangeOf(git: Git, tip: string, defaults: string[]) {
  const [ref = ''] = await parse(git, tip, '--symbolic-full-name');
  if (defaults.includes(ref)) return { text: tip, notes: [] };
  const others = OTHER_BASES.includes(nameOf(ref)) ? [] : await refsOf(git, OTHER_BASES);
  const bases = await Promise.all(
    [...defaults, ...others].map(async (base) => {
      const [count] = await git.lines(['rev-list', '--count', `${base}..${tip}`, '--']);
      return { name: nameOf(base), count: Number(count) };
    }),
  );
  const [nearest] = bases.sort((first, second) => first.count - second.count);
  if (!nearest) return { text: tip, notes: [NO_BASE] };
  const { name, count } = nearest;
  if (count > 0) return { text: `${name}..${tip}`, notes: [] };

  const before = await baseBeforeMerge(git, tip, name);
  if (!before)
    return { text: `${name}..${tip}`, notes: [`${name} already has all of its commits.`] };
  const note = `It was merged into ${name}, so these are the commits that the merge brought in.`;
  return { text: `${shortSha(before)}..${tip}`, notes: [note] };
}

const NO_BASE =
  'No main branch was found, so the whole history is counted. Give a range to count less.';

/** Where a branch stood just before it took in a tip. Nowhere, if that needed no merge commit. */
async function baseBeforeMerge(git: Git, tip: string, base: string): Promise<string | undefined> {
  const since = (...options: string[]) =>
    git.lines(['rev-list', ...options, `${tip}..${base}`, '--']);
  const descendants = new Set(await since('--ancestry-path'));
  const ownLine = (await since('--first-parent', '--parents')).map((line) => line.split(' '));
  const [, before] = ownLine.findLast(([sha = '']) => descendants.has(sha)) ?? [];
  const [tipSha] = await parse(git, tip);
  return before === tipSha ? undefined : before;
}
