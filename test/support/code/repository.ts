import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SECOND, type EpochMs } from '../../../src/model/units';
import { cleanEnvironment, temporaryDirectory } from '../environment';

/** The time of a story, which its agents and its commits share. Without one, commits are made now. */
export interface Clock {
  now: EpochMs;
}

/** A real git repository, or one of its worktrees. */
export class Repository {
  constructor(
    readonly folder: string,
    readonly clock?: Clock,
  ) {}

  /** With `main` checked out, and these files in its first commit. */
  static create(files: Record<string, string>, clock?: Clock, folder = temporaryDirectory()) {
    const repository = new Repository(folder, clock);
    repository.git('init', '--initial-branch=main');
    for (const [name, text] of Object.entries(files)) repository.write(name, text);
    repository.commit('Start');
    return repository;
  }

  git(...args: string[]): string {
    const date = `${Math.ceil((this.clock?.now ?? Date.now()) / SECOND)} +0000`;
    const identity = ['-c', 'user.name=Person', '-c', 'user.email=person@example.com'];
    const env = cleanEnvironment(this.folder, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    const options = {
      cwd: this.folder,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: Infinity,
    } as const;
    return execFileSync('git', [...identity, ...args], options).trim();
  }

  commit(subject: string, ...names: string[]): void {
    this.git('add', '--all', ...names);
    this.git('commit', '--allow-empty', '--message', subject);
  }

  addWorktree(branch: string, folder = path.join(temporaryDirectory(), branch)): Repository {
    this.git('worktree', 'add', '-b', branch, folder);
    return new Repository(folder, this.clock);
  }

  pathOf(name: string): string {
    return path.join(this.folder, name);
  }

  read(name: string): string {
    return readFileSync(this.pathOf(name), 'utf8');
  }

  write(name: string, text: string): void {
    mkdirSync(path.dirname(this.pathOf(name)), { recursive: true });
    writeFileSync(this.pathOf(name), text);
  }
}
