import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { cleanEnvironment, temporaryDirectory } from './environment';
import { madeOnce } from './once';

const ROOT = path.resolve(import.meta.dirname, '../..');
const VSCE = path.join(ROOT, 'node_modules/@vscode/vsce/vsce');

/** Runs vsce on a copy of the project, since it takes ten seconds to walk the installed agents. */
export async function vsce(...args: string[]): Promise<string> {
  const cwd = temporaryDirectory();
  const filter = (file: string) =>
    !['node_modules', '.git', 'output'].includes(path.basename(file));
  cpSync(ROOT, cwd, { recursive: true, filter });
  const options = { cwd, env: cleanEnvironment(temporaryDirectory()) };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [VSCE, ...args], options);
  return stdout + stderr;
}

async function pack(directory: string): Promise<void> {
  const file = path.join(directory, 'tracepane.vsix');
  const printed = await vsce('package', '--no-rewrite-relative-links', '--out', file);
  writeFileSync(path.join(directory, 'printed.txt'), printed);
}

/** `dist` as it is, packed once in a run as `npm run package` packs it, and what vsce printed. */
export async function packedVsix() {
  const directory = await madeOnce('vsix', pack);
  const printed = readFileSync(path.join(directory, 'printed.txt'), 'utf8');
  return { file: path.join(directory, 'tracepane.vsix'), printed };
}
