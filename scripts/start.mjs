import { join } from 'node:path';
import { install, ROOT, runNode } from './install.mjs';

const EDITORS = ['code', 'code-insiders', 'codium', 'cursor', 'windsurf'];

await install('.');
await runNode(['esbuild.mjs']);

const { default: which } = await import('which');
const { default: spawn } = await import('cross-spawn');
const editor = EDITORS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
const args = process.argv.slice(2);

if (editor) {
  console.log(`Opening Tracepane in ${editor}. Run "claude" in that window's terminal.`);
  const editorArgs = ['--new-window', `--extensionDevelopmentPath=${ROOT}`, ...args];
  process.exitCode = spawn.sync(editor, editorArgs, { stdio: 'inherit' }).status ?? 1;
} else {
  console.log(`No editor is on PATH (${EDITORS.join(', ')}), so the engine starts on its own.`);
  console.log(
    `Until you install the command, "tracepane" below means: node ${join(ROOT, 'dist/cli.js')}`,
  );
  // In this process, so that a signal to it reaches the engine.
  process.argv = [process.execPath, 'tracepane', 'start', ...args];
  await import('../dist/cli.js');
}
