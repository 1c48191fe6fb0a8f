import { execFile } from 'node:child_process';
import { parsePatch, type StructuredPatch } from 'diff';
import { MIB, MINUTE, SECOND, type EpochMs } from '../model/units';
import { codeOf } from '../util/errors';

const MAX_OUTPUT_BYTES = 128 * MIB;

/** Nothing that a repository configures is run, nothing is fetched, and large files count as binary. */
const SETTINGS = [
  'core.fsmonitor=false',
  'core.bigFileThreshold=1m',
  'log.showSignature=false',
  'log.showRoot=true',
  'diff.suppressBlankEmpty=false',
  'protocol.allow=never',
].flatMap((setting) => ['-c', setting]);

const PATCH_OPTIONS = [
  '--patch',
  '--unified=3',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-notes',
  '--no-relative',
  '--ignore-submodules',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];

/** Git cannot answer, for a reason that the user can read. */
export class GitError extends Error {}

export interface Commit {
  sha: string;
  subject: string;
  committedAt: EpochMs;
  parents: string[];
  /** For a merge, which has no patches: when the later of its parents was committed. */
  begunAt?: EpochMs;
  patches: StructuredPatch[];
}

/** Reads one repository with the git executable. It writes nothing, and uses no shell. */
export class Git {
  constructor(
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {}

  async lines(args: string[], input: string[] = []): Promise<string[]> {
    return (await this.run(args, input)).split('\n').filter(Boolean);
  }

  /** For a command that was given `-z`. */
  async names(args: string[]): Promise<string[]> {
    return (await this.run(args, [])).split('\0').filter(Boolean);
  }

  /** The hashes of commits, newest first. With files, those that touch any. */
  list(revisions: string[], options: { since?: EpochMs; files?: string[]; limit?: number } = {}) {
    const { since, files = [], limit = -1 } = options;
    const age = since === undefined ? [] : [`--max-age=${Math.floor(since / SECOND)}`];
    const order = ['--topo-order', '--full-history', `--max-count=${limit}`];
    const paths = files.length === 0 ? [] : ['--', ...files.filter((file) => !file.includes('\n'))];
    return this.lines(['rev-list', ...order, ...age, ...revisions, '--stdin'], paths);
  }

  /** In the order given. */
  async commits(shas: string[]): Promise<Commit[]> {
    if (shas.length === 0) return [];
    const format = '--format=%x00%H %ct %P%n%s';
    const output = await this.run(
      ['log', '--no-walk=unsorted', format, ...PATCH_OPTIONS, '--stdin'],
      shas,
    );
    const commits = output.split(/^\0/m).slice(1).map(readCommit);
    const merges = commits.filter(({ parents }) => parents.length > 1);
    const times = await this.timesOf(merges.flatMap(({ parents }) => parents));
    for (const merge of merges) {
      merge.begunAt = Math.max(...merge.parents.map((sha) => times.get(sha) ?? 0));
    }
    return commits;
  }

  /** When each was committed, by its whole hash. */
  async timesOf(shas: string[]): Promise<Map<string, EpochMs>> {
    if (shas.length === 0) return new Map();
    const lines = await this.lines(['rev-list', '--no-walk', '--timestamp', '--stdin'], shas);
    return new Map(lines.map((line) => [line.split(' ')[1] ?? '', parseInt(line) * SECOND]));
  }

  private run(args: string[], input: string[]): Promise<string> {
    // The folder is no working directory, where Windows would look for the program first.
    const command = ['-C', this.folder, '--literal-pathspecs', ...SETTINGS, ...args];
    const { signal } = this;
    const options = {
      env: environment(),
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: MINUTE,
      windowsHide: true,
      signal,
    };
    return new Promise((resolve, reject) => {
      const child = execFile('git', command, options, (error, output, complaint) => {
        if (error) reject(signal.aborted ? error : new GitError(causeOf(error, complaint)));
        else resolve(output);
      });
      // Git may end without reading its input, and the callback then has the cause.
      child.stdin?.on('error', () => undefined).end(input.map((line) => `${line}\n`).join(''));
    });
  }
}

/** An engine that a git hook started must not go on reading that hook's repository. */
function environment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH)/.test(name),
  );
  return { ...Object.fromEntries(kept), GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' };
}

function causeOf(error: Error & { killed?: boolean }, complaint: string): string {
  if (codeOf(error) === 'ENOENT') return 'Git is not installed, or not on the PATH.';
  if (codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' || error.killed) {
    return 'These commits are too large to read at once. Choose a shorter range.';
  }
  const [first = ''] = complaint.trim().split('\n');
  return `Git could not answer: ${first.replace(/^(fatal|error): /, '') || error.message}`;
}

function readCommit(text: string): Commit {
  const [head = '', subject = ''] = text.split('\n', 2);
  const [sha = '', seconds, ...parents] = head.trim().split(' ');
  const patch = text.slice(head.length + subject.length + 2);
  const patches = patch.trim() === '' ? [] : parsePatch(patch);
  return {
    sha,
    subject,
    committedAt: Number(seconds) * SECOND,
    parents,
    patches,
  };
}
