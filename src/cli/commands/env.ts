import { Command, Option } from 'commander';
import { dataDirectory, type PathFlags } from '../../config/paths';
import type { CaptureMode } from '../../launch';
import { shellOf, SHELLS, shellScript, type Shell } from '../../launch/shell-script';
import { setUpShell } from '../../launch/shell-setup';
import { addPowerShellShims } from '../../launch/shims/powershell';
import { environmentWith, withPathOptions } from '../options';

const USAGE = `
Use it like this:
  bash, zsh   eval "$(tracepane env)"
  fish        tracepane env --shell fish | source
  PowerShell  tracepane env --shell powershell | Out-String | Invoke-Expression`;

async function printEnvironment(flags: PathFlags & { shell?: Shell; capture: CaptureMode }) {
  const { changes, notes, shimDirectory } = await setUpShell({
    mode: flags.capture,
    env: environmentWith(flags),
    cwd: process.cwd(),
    dataDir: await dataDirectory(process.env, flags),
    distDir: __dirname,
  });
  for (const note of notes) console.error(note);
  const shell = flags.shell ?? shellOf(process.env.SHELL);
  console.log(shellScript(shell, changes));
  if (shell === 'powershell' && process.platform === 'win32' && shimDirectory !== null) {
    console.log(addPowerShellShims(shimDirectory));
  }
}

export function envCommand(): Command {
  const shell = new Option('--shell <shell>', 'the syntax to print, if not that of $SHELL');
  const capture = new Option('--capture <what>', '"all" adds base URLs, "off" undoes it');
  return withPathOptions(new Command('env'))
    .summary('print the variables that capture a shell')
    .description(
      "Print what gives a shell the variables and shims of the editor's terminals, starting the " +
        'engine if need be.',
    )
    .addOption(shell.choices(SHELLS))
    .addOption(capture.choices(['agents', 'all', 'off']).default('agents'))
    .addHelpText('after', USAGE)
    .action(printEnvironment);
}
