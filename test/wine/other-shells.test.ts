// Neither PowerShell nor Git Bash works in wine, so their builds for Linux stand in for them.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { windowsIntegrationPrefix } from '../../src/launch';
import { powerShellShim } from '../../src/launch/shims/powershell';
import { outputOf, type Environment } from '../support/agents';
import { provideCodeServer, SHELL_INTEGRATION } from '../support/editor/code-server';
import { Site, type StandInReport } from '../support/launch/site';
import { CACHE } from './windows';

const site = new Site();
const VERSION = '7.6.6';
const PREFIX = join(CACHE, `powershell-${VERSION}`);
const PWSH = join(PREFIX, 'bin', 'pwsh');

beforeAll(async () => {
  await provideCodeServer();
  if (existsSync(PWSH)) return;
  const packages = ['--override-channels', '-c', 'conda-forge', `powershell=${VERSION}`];
  await promisify(execFile)('micromamba', ['create', '-y', '-p', PREFIX, ...packages]);
});

function powerShell(script: string, variables: Environment) {
  const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', ...variables };
  const args = ['-NoProfile', '-File', site.write('typed.ps1', script)];
  return site.sandbox.run({ command: PWSH, args, env });
}

describe('a shim in PowerShell', () => {
  const TYPED = `"two\`nlines" 'rename "a b" to "c d"' 'résumé 日本語' '%PATH% $x' '' a,b $list -p:x 1.10 -- -y --`;

  async function type(lines: string, target = site.shimTarget, own: Environment = {}) {
    site.replaceAgent('tool');
    const shim = site.write('~/ps1/tool.ps1', powerShellShim('tool', target));
    site.write('~/ps1/.tracepane-shims', '{}');
    const PATH = `${dirname(shim)}:${site.sandbox.env.PATH}`;
    const output = outputOf(await powerShell(`$list = 1, 2\n${lines}`, { PATH, ...own }));
    return output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as StandInReport);
  }

  it('gives the arguments that a direct run gets, and leaves the shell as it was', async () => {
    const direct = `& '${site.sandbox.bin}/tool' ${TYPED}`;
    const lines = `${direct}\ntool ${TYPED}\n$LASTEXITCODE\n${direct}\nexit 0`;
    const [before, shimmed, exitCode, after] = await type(lines, undefined, { STAND_IN_EXIT: '7' });

    expect(before.args).toContain('two\nlines');
    expect(shimmed.args).toEqual(before.args);
    expect(shimmed.env.OPENAI_BASE_URL).toContain(site.engine.captureKey);
    expect(exitCode).toBe(7);
    expect(after.env).toEqual(before.env);
  });

  it('passes on piped input', async () => {
    site.replaceAgent('cat-tool', '#!/bin/sh\ncat');
    site.write('~/ps1/cat-tool.ps1', powerShellShim('cat-tool', site.shimTarget));
    expect(await type("'[1]' | cat-tool\n'[2]' | cat-tool -p")).toEqual([[1], [2]]);
  });

  it('runs the agent untouched once Tracepane is uninstalled', async () => {
    const target = { ...site.shimTarget, scriptPath: '/gone/shim.js' };
    const OPENAI_BASE_URL = 'http://127.0.0.1:9/c/key.w/openai/http://127.0.0.1:9/corp';
    const [{ args, env }] = await type('tool -- a,b', target, { OPENAI_BASE_URL });
    expect([args, env.OPENAI_BASE_URL]).toEqual([['--', 'a,b'], 'http://127.0.0.1:9/corp']);
  });
});

describe("VS Code's shell integration on Windows", () => {
  const SHIMS = String.raw`C:\Users\José\AppData\Local\tracepane\Data\shims`;
  // As VS Code hands it over.
  const VSCODE_ENV_PREPEND = `PATH=${windowsIntegrationPrefix(SHIMS).replaceAll(':', '\\x3a')}`;

  it("puts the shims before Git Bash's PATH, and loses nothing", async () => {
    const script = `. '${SHELL_INTEGRATION}/shellIntegration-bash.sh' >/dev/null; echo "$PATH" >&3`;
    const args = ['-c', `exec 3>&1 >/dev/null; ${script}`];
    const { stdout } = await site.sandbox.run({
      command: 'bash',
      args,
      env: { VSCODE_ENV_PREPEND },
    });
    expect(stdout).toBe(
      `/c/Users/José/AppData/Local/tracepane/Data/shims:${site.sandbox.env.PATH}\n`,
    );
  });

  it("puts the scripts and the shims before PowerShell's", async () => {
    const script = `$before = $env:PATH
      . '${SHELL_INTEGRATION}/shellIntegration.ps1'
      ''; $env:PATH.Replace($before, 'REST')`;
    const { stdout } = await powerShell(script, { VSCODE_ENV_PREPEND });
    expect(stdout.trim().split(';').slice(-3)).toEqual([`${SHIMS}\\ps1`, SHIMS, 'REST']);
  });
});
