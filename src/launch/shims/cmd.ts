import { createHash } from 'node:crypto';
import { BASE_URL_VARIABLES } from '../base-url';
import {
  isBatchFile,
  PROGRAM_ENDINGS,
  SHIM_MARKER,
  systemProgram,
  type Program,
} from './executables';
import { messagesOf, removalsFirst, type ShimPlan } from './plan';
import { escapeForBatch, windowsCommandLine } from './quoting';
import { cliPathOf, NOTICE, type ShimTarget } from './scripts';

/** The files to write into one directory, by name. */
export type Files = Record<string, string>;

/** Short enough for a file's name, whichever characters it holds. */
const NOT_ASCII = /[^\0-~]{1,50}/gu;

/**
 * A batch file in ASCII, since cmd reads one in whichever code page the console has. It does read the
 * names of files as Unicode, so any other text becomes the name of an empty file beside it.
 */
function batchFile(name: string, text: string, head = ''): Files {
  const files: Files = {};
  const loaders = new Set<string>();
  const ascii = text.replace(NOT_ASCII, (piece) => {
    const id = createHash('sha256').update(piece).digest('hex').slice(0, 8);
    files[`text-${id}.${piece}`] = '';
    loaders.add(`for %%F in (text-${id}.*) do set "TRACEPANE_${id}=%%~xF"`);
    return `%TRACEPANE_${id}:~1%`;
  });
  // Outside a subroutine, %~dp0 is wrong for a batch file that was called by a quoted name.
  const loading = ['call :load_text', 'goto main', ':load_text', 'pushd "%~dp0"', ...loaders];
  const start = loaders.size > 0 ? [...loading, 'popd', 'exit /b', ':main', ''].join('\n') : '';
  return { ...files, [name]: (head + start + ascii).replaceAll('\n', '\r\n') };
}

const HEAD = `@echo off
rem ${NOTICE}
setlocal DisableDelayedExpansion
`;

function quote(path: string): string {
  return `"${path.replaceAll('%', '%%')}"`;
}

function stripPrefix([name, provider]: [string, string]): string {
  return `:strip_${provider}
if not defined ${name} goto stripped_${provider}
if not "%${name}:~0,17%"=="http://127.0.0.1:" goto stripped_${provider}
if "%${name}:/c/=%"=="%${name}%" goto stripped_${provider}
if "%${name}:/${provider}/=%"=="%${name}%" goto stripped_${provider}
set "${name}=%${name}:*/${provider}/=%"
goto strip_${provider}
:stripped_${provider}`;
}

/**
 * A batch file gets a cmd of its own, or it could end ours and drop the variables that we set. The
 * `if` keeps cmd from stripping the quotes of a line that begins with one.
 */
const OWN_CMD = '/d /c if 1==1';

/** Finds the command on PATH, past all shims and never in the current directory. */
function findOnPath(command: string): string {
  const tries = PROGRAM_ENDINGS.toReversed().map((ending) => {
    return `if exist "%~1\\${command}${ending}" set "TRACEPANE_FOUND=%~1\\${command}${ending}"`;
  });
  return `set "TRACEPANE_FOUND="
set "TRACEPANE_PATH=%PATH:"=%"
for %%D in ("%TRACEPANE_PATH:;=" "%") do call :look_in "%%~D"
if defined TRACEPANE_FOUND goto found
echo ${command}: command not found 1>&2
exit /b 9009

:look_in
if defined TRACEPANE_FOUND exit /b
if "%~1"=="" exit /b
if exist "%~1\\${SHIM_MARKER}" exit /b
${tries.join('\n')}
exit /b

:found
set TRACEPANE_COMMAND="%TRACEPANE_FOUND%"
if /i "%TRACEPANE_FOUND:~-4%"==".cmd" set TRACEPANE_COMMAND="%ComSpec%" ${OWN_CMD} "%TRACEPANE_FOUND%"`;
}

/**
 * Runs the command with the arguments as they were typed. A `call` on the same line keeps cmd from
 * asking "Terminate batch job?" after Ctrl+C, but after an unpaired quote it would be an argument.
 * The `goto` finds its place even if an update has rewritten this file while the agent ran.
 */
const RUN = `:run
set "TRACEPANE_PAIRED="
>nul echo . %* & set "TRACEPANE_PAIRED=1"
if not defined TRACEPANE_PAIRED goto run_unpaired
%TRACEPANE_COMMAND% %* & call :ended & goto ended
:run_unpaired
%TRACEPANE_COMMAND% %*
:ended
exit /b %errorlevel%`;

/**
 * The plan comes through a file, so that the agent is the console's own child: the editor's
 * executable cannot hand a console on.
 */
export function cmdShim(command: string, target: ShimTarget): Files {
  const [node, script] = [quote(target.nodePath), quote(target.scriptPath)];
  const text = `set "TRACEPANE_COMMAND="
set "TRACEPANE_WHOLE_COMMAND="
if not exist ${node} goto untouched
if not exist ${script} goto untouched

rem Shims that start in the same second draw the same numbers, and only one can make the directory.
:make_plan_directory
set "TRACEPANE_PLAN=%TEMP%\\tracepane-%RANDOM%-%RANDOM%"
md "%TRACEPANE_PLAN%" 2>nul
if not errorlevel 1 goto ask
if exist "%TRACEPANE_PLAN%" goto make_plan_directory
goto untouched

:ask
setlocal
set "ELECTRON_RUN_AS_NODE=1"
set "NODE_OPTIONS="
${node} ${script} cmd ${quote(target.dataDir)} 0 0 ${command} <nul >nul 2>nul %*
endlocal
if exist "%TRACEPANE_PLAN%\\plan.cmd" call "%TRACEPANE_PLAN%\\plan.cmd"
rd /s /q "%TRACEPANE_PLAN%" 2>nul
if defined TRACEPANE_COMMAND goto run
if not defined TRACEPANE_WHOLE_COMMAND goto untouched
%TRACEPANE_WHOLE_COMMAND%
exit /b %errorlevel%

rem Tracepane is gone: take back what it gave this terminal, and run the agent untouched.
:untouched
${Object.entries(BASE_URL_VARIABLES).map(stripPrefix).join('\n')}
${findOnPath(command)}

${RUN}
`;
  return batchFile(`${command}.cmd`, text, HEAD);
}

/** `tracepane` itself, for cmd and PowerShell. */
export function cmdCli(target: ShimTarget): Files {
  const [node, cli] = [quote(target.nodePath), quote(cliPathOf(target))];
  const text = `if not exist ${node} goto gone
if not exist ${cli} goto gone
set "ELECTRON_RUN_AS_NODE=1"
set TRACEPANE_COMMAND=${node} ${cli}
goto run

:gone
${findOnPath('tracepane')}

${RUN}
`;
  return batchFile('tracepane.cmd', text, HEAD);
}

function commandLineOf({ executable, args }: Program): string {
  const start = isBatchFile(executable) ? `"${systemProgram('cmd.exe')}" ${OWN_CMD} ` : '';
  return `${start}"${executable}" ${windowsCommandLine(args)}`;
}

/** Where the shim's own arguments come last, cmd passes them on itself, exactly as they were typed. */
export function cmdPlan(plan: ShimPlan, shimArgs: readonly string[]): Files {
  const start = plan.args.length - shimArgs.length;
  const before = commandLineOf({ ...plan, args: plan.args.slice(0, start) });
  const hasPairedQuotes = before.split('"').length % 2 === 1;
  const comeLast = start >= 0 && shimArgs.every((arg, index) => plan.args[start + index] === arg);
  const command: Record<string, string> =
    comeLast && hasPairedQuotes
      ? { TRACEPANE_COMMAND: before }
      : { TRACEPANE_WHOLE_COMMAND: commandLineOf(plan) };

  const lines = [
    ...removalsFirst({ ...plan.changes, ...command }).map(([name, value]) => {
      return `set ${name}=${escapeForBatch(value ?? '')}`;
    }),
    ...messagesOf(plan).map((message) => `echo ${escapeForBatch(message)} 1>&2`),
  ];
  // A line break would end a line of the batch file and start a command.
  return batchFile('plan.cmd', lines.map((line) => `${line.replace(/[\r\n]+/g, ' ')}\n`).join(''));
}
