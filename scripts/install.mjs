import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// This runs on a fresh clone, before any library is there, so it uses only Node.

export const ROOT = join(import.meta.dirname, '..');

/** Runs Node in the foreground, and ends this process too if it fails. */
export async function runNode(args, cwd = ROOT) {
  const [status] = await once(spawn(process.execPath, args, { cwd, stdio: 'inherit' }), 'exit');
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs a folder's locked packages, unless that very lockfile is already installed. */
export async function install(folder) {
  const lockfile = readFileSync(join(ROOT, folder, 'package-lock.json'));
  const wanted = createHash('sha256').update(lockfile).digest('hex');
  const stamp = join(ROOT, folder, 'node_modules', '.installed-lockfile');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  // The npm that started this script, which needs no shell on Windows.
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this through npm: npm start, npm test or npm run setup.');
  const flags = ['--no-save', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
  // That npm's own flags are inherited, and it may be installing globally or only pretending to.
  const here = ['--global=false', '--location=project', '--dry-run=false'];
  await runNode([npm, 'install', ...flags, ...here, '--loglevel=error'], join(ROOT, folder));
  writeFileSync(stamp, wanted);
}
