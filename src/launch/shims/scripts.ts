import { dirname, join } from 'node:path';
import { BASE_URL_VARIABLES } from '../base-url';
import { SHIM_MARKER } from './executables';
import { quoteForSh } from './quoting';

/** How a shim reaches Tracepane. */
export interface ShimTarget {
  dataDir: string;
  /** Node, or the editor's own executable. */
  nodePath: string;
  /** `dist/shim.js`. Once it is gone, as after an uninstall, shims run their agents untouched. */
  scriptPath: string;
}

const NOTICE = 'Written by Tracepane, which overwrites any change.';
const BASE_URLS = Object.entries(BASE_URL_VARIABLES);

/** Asks `shim.js` for a few lines that end in `exec`, and runs them. */
function shAskForPlan({ dataDir, nodePath, scriptPath }: ShimTarget, kind: string, words: string) {
  const [node, script] = [quoteForSh(nodePath), quoteForSh(scriptPath)];
  return `if [ -x ${node} ] && [ -f ${script} ]; then
  tracepane_plan=$(ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= \\
    ${node} ${script} ${kind} ${quoteForSh(dataDir)} "$$" "$PPID" ${words} </dev/null 2>/dev/null) &&
    eval "$tracepane_plan"
fi`;
}

function shStripPrefix([name, provider]: [string, string]): string {
  return `while case $${name} in http://127.0.0.1:*/c/*/${provider}/*) ;; *) false ;; esac; do
  ${name}=\${${name}#*/c/*/${provider}/}
  [ -n "$${name}" ] || unset ${name}
done`;
}

const SH_DROP_SHIMS = `tracepane_rest=$PATH:
PATH=
while [ -n "$tracepane_rest" ]; do
  [ -e "\${tracepane_rest%%:*}/${SHIM_MARKER}" ] || PATH=$PATH\${tracepane_rest%%:*}:
  tracepane_rest=\${tracepane_rest#*:}
done
PATH=\${PATH%:}`;

export function shShim(command: string, target: ShimTarget): string {
  return `#!/bin/sh
# ${NOTICE}
${shAskForPlan(target, 'sh', `${command} "$@"`)}

# Tracepane is gone: take back what it gave this terminal, and run the agent untouched.
${BASE_URLS.map(shStripPrefix).join('\n')}
${SH_DROP_SHIMS}
exec ${command} "$@"
`;
}

/** `tracepane` itself, for those who have only the extension. */
export function shCli({ nodePath, scriptPath }: ShimTarget): string {
  const [node, cli] = [quoteForSh(nodePath), quoteForSh(join(dirname(scriptPath), 'cli.js'))];
  return `#!/bin/sh
# ${NOTICE}
if [ -x ${node} ] && [ -f ${cli} ]; then
  ELECTRON_RUN_AS_NODE=1 exec ${node} ${cli} "$@"
fi
${SH_DROP_SHIMS}
exec tracepane "$@"
`;
}

/** For Claude Code's editor panel, which passes the path of its own executable first. */
export function shPanelWrapper(target: ShimTarget): string {
  return `#!/bin/sh
# ${NOTICE}
${shAskForPlan(target, 'panel', '"$@"')}
exec "$@"
`;
}

function cmdStripPrefix([name, provider]: [string, string]): string {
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
 * The plan comes through a file, so that the agent is the console's own child: the editor's
 * executable cannot hand a console on.
 */
export function cmdShim(command: string, target: ShimTarget): string {
  const quote = (path: string) => `"${path.replaceAll('%', '%%')}"`;
  const [node, script] = [quote(target.nodePath), quote(target.scriptPath)];
  const text = `@echo off
rem ${NOTICE}
setlocal DisableDelayedExpansion
set "TRACEPANE_COMMAND="
if not exist ${node} goto untouched
if not exist ${script} goto untouched
set "TRACEPANE_PLAN=%TEMP%\\tracepane-%RANDOM%-%TIME:~-2%.cmd"
setlocal
set "ELECTRON_RUN_AS_NODE=1"
set "NODE_OPTIONS="
${node} ${script} cmd ${quote(target.dataDir)} 0 0 ${command} %* <nul >"%TRACEPANE_PLAN%" 2>nul
endlocal
if not errorlevel 1 call "%TRACEPANE_PLAN%"
del "%TRACEPANE_PLAN%" 2>nul
if not defined TRACEPANE_COMMAND goto untouched
%TRACEPANE_COMMAND%
exit /b %errorlevel%

:untouched
${BASE_URLS.map(cmdStripPrefix).join('\n')}
for /f "delims=" %%F in ('where $PATH:${command}.exe $PATH:${command}.cmd 2^>nul') do (
  if not defined TRACEPANE_COMMAND if not exist "%%~dpF${SHIM_MARKER}" set "TRACEPANE_COMMAND=%%F"
)
if not defined TRACEPANE_COMMAND echo ${command}: command not found 1>&2 & exit /b 9009
"%TRACEPANE_COMMAND%" %*
exit /b %errorlevel%
`;
  return text.replaceAll('\n', '\r\n');
}
