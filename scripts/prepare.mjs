import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { install, ROOT, runNode } from './install.mjs';

// npm runs this before it packs, and in its own clone when it installs from a git URL.

/**
 * For `npm install --global GIT_URL`, the npm that prepares the clone inherits `--global`. It
 * installs no dependency, and puts a link to the clone, which is about to be deleted, where the
 * package is to be unpacked (github.com/npm/cli/issues/3692).
 */
function undoGlobalLink() {
  const { _PACOTE_NO_PREPARE_: isClone, npm_config_global_prefix: prefix } = process.env;
  if (!isClone || !prefix) return;
  const target = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/tracepane');
  if (!existsSync(target) || !lstatSync(target).isSymbolicLink()) return;
  if (realpathSync(target) !== realpathSync(ROOT)) return;
  rmSync(target);
  mkdirSync(target);
}

undoGlobalLink();
if (!existsSync(join(ROOT, 'node_modules/esbuild'))) await install('.');
await runNode(['esbuild.mjs']);
