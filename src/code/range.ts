import type { RangeQuery } from '../model/code';
import { GitError, type Git } from './git';

const DEFAULT_BRANCHES = ['main', 'master', 'trunk'];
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
}

export async function resolveRange(git: Git, query: RangeQuery): Promise<Range> {
  const defaults = await defaultRefsOf(git);
  const tip = query.branch ?? 'HEAD';
  const text = query.range ?? (await branchRangeOf(git, tip, defaults));
  const [revisions, refs] = await Promise.all([
    parse(git, text),
    parse(git, text, '--symbolic-full-name'),
  ]);
  const tips = refs.filter((ref) => ref.startsWith(HEADS));
  const branch = tips.length === 1 ? (tips[0]?.slice(HEADS.length) ?? null) : null;
  return { text, revisions, branch, isOfDefaultBranch: isDefault(branch, defaults) };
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
  const list = (format: string, refs: string[]) =>
    git.lines(['for-each-ref', `--format=${format}`, ...refs]);
  const [remoteHead] = await list('%(symref)', [`${ORIGIN}HEAD`]);
  const names = remoteHead ? [remoteHead.slice(ORIGIN.length)] : DEFAULT_BRANCHES;
  const wanted = names.flatMap((name) => [HEADS + name, ORIGIN + name]);
  const existing = await list('%(refname)', wanted);
  return wanted.filter((ref) => existing.includes(ref));
}

function isDefault(branch: string | null, defaults: string[]): boolean {
  return branch !== null && defaults.includes(HEADS + branch);
}

/** From whichever copy of the default branch is nearest. The default branch itself has its whole history. */
async function branchRangeOf(git: Git, tip: string, defaults: string[]): Promise<string> {
  const [ref = ''] = await parse(git, tip, '--symbolic-full-name');
  if (defaults.includes(ref)) return tip;
  const bases = await Promise.all(
    defaults.map(async (base) => {
      const [count] = await git.lines(['rev-list', '--count', `${base}..${tip}`, '--']);
      return { name: base.replace(/^refs\/(heads|remotes)\//, ''), count: Number(count) };
    }),
  );
  const [nearest] = bases.sort((first, second) => first.count - second.count);
  return nearest ? `${nearest.name}..${tip}` : tip;
}
