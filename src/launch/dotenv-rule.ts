import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { BASE_URL_NAMES, isGateway, withoutPrefix } from './base-url';
import type { BaseUrlVariable, LeftAlone } from './base-url';
import { firstSet, type Environment } from './environment';
import { entriesOf, readText, upToRepositoryRoot } from './files';

/** A `.env` file that names an endpoint, which our variable would override. */
export type DotenvConflict = LeftAlone;

/** For each of our variables, the names of the endpoints that it beats in some SDK. */
const OVERRIDDEN: Record<BaseUrlVariable, string[]> = {
  ANTHROPIC_BASE_URL: ['ANTHROPIC_BASE_URL'],
  OPENAI_BASE_URL: ['OPENAI_BASE_URL', 'OPENAI_API_BASE', 'AZURE_OPENAI_ENDPOINT'],
  GOOGLE_GEMINI_BASE_URL: ['GOOGLE_GEMINI_BASE_URL'],
};

const DOTENV_FILE = /^\.env(\..+)?$/;
const TEMPLATE = /\.(example|sample|template|dist)$/;
const NOT_THE_PROJECT = /^(\..*|node_modules|venv|__pycache__|vendor|target)$/;

/** Bounds the wait in a huge folder. The nearest directories are read first. */
const MAX_DIRECTORIES = 2000;

/** Searches each folder, what is below it, and what is above it within its repository. */
export function findDotenvConflicts(folders: readonly string[]): DotenvConflict[] {
  const files = folders.flatMap((folder) => [...filesBelow(folder), ...filesAbove(folder)]);
  return [...new Set(files)].flatMap(conflictsIn);
}

/** dotenv never overrides the environment, so a file is moot where the user set the variable. */
export function conflictFor(
  variable: BaseUrlVariable,
  env: Environment,
  conflicts: readonly DotenvConflict[],
): DotenvConflict | undefined {
  if (withoutPrefix(env[variable]) !== undefined) return undefined;
  return conflicts.find((conflict) => conflict.variable === variable);
}

function conflictsIn(file: string): DotenvConflict[] {
  const values = parse(readText(file) ?? '');
  return BASE_URL_NAMES.flatMap((variable) => {
    const name = OVERRIDDEN[variable].find((each) => isGateway(variable, firstSet(values[each])));
    if (name === undefined) return [];
    const explanation =
      `${file} sets ${name}, so Tracepane leaves ${variable} alone: its value would win over ` +
      `the file's, and send this project's key to the wrong vendor.`;
    return [{ variable, file, explanation }];
  });
}

function filesBelow(folder: string): string[] {
  const files: string[] = [];
  const queue = [folder];
  for (const directory of queue) {
    const entries = entriesOf(directory);
    files.push(...dotenvFiles(directory, entries));
    const children = entries
      .filter((entry) => entry.isDirectory() && !NOT_THE_PROJECT.test(entry.name))
      .slice(0, MAX_DIRECTORIES - queue.length);
    queue.push(...children.map((entry) => join(directory, entry.name)));
  }
  return files;
}

function filesAbove(folder: string): string[] {
  const above = upToRepositoryRoot(folder)?.slice(1) ?? [];
  return above.flatMap((directory) => dotenvFiles(directory, entriesOf(directory)));
}

function dotenvFiles(directory: string, entries: Dirent[]): string[] {
  return entries
    .filter(({ name }) => DOTENV_FILE.test(name) && !TEMPLATE.test(name))
    .map(({ name }) => join(directory, name));
}
