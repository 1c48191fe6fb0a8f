import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** A new empty directory. Under vitest it is removed when the run ends. */
export function temporaryDirectory(): string {
  const parent = process.env.TRACEPANE_TEST_ROOT ?? tmpdir();
  // Random letters would now and then spell a text that a test looks for. Hex digits spell few.
  const directory = path.join(parent, `tracepane-${randomBytes(5).toString('hex')}`);
  mkdirSync(directory, { mode: 0o700 });
  return realpathSync(directory);
}

function systemEnvironment(home: string): Record<string, string> {
  const nodeDirectory = path.dirname(process.execPath);
  if (process.platform !== 'win32') return { PATH: `${nodeDirectory}:/usr/bin:/bin` };

  const root = process.env.SystemRoot ?? 'C:\\Windows';
  return {
    PATH: `${nodeDirectory};${path.join(root, 'System32')}`,
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
    SystemRoot: root,
    USERPROFILE: home,
    APPDATA: path.join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: path.join(home, 'AppData', 'Local'),
  };
}

/** An environment built from nothing, so that no key, proxy or gateway of this machine gets in. */
export function cleanEnvironment(
  home: string,
  extra: Record<string, string> = {},
): Record<string, string> {
  return { ...systemEnvironment(home), HOME: home, LANG: 'C.UTF-8', DO_NOT_TRACK: '1', ...extra };
}
