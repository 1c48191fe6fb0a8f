// What an agent starts inherits our proxy and our authority. These give it the user's own variables
// back, so that it neither meets our certificate nor depends on the engine.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asArray, asObject, asString, tryParseJson } from '../util/json';
import { quoteForSh } from '../util/quoting';
import type { Environment, EnvironmentChanges } from './environment';
import { writeIfChanged } from './files';

/** JSON: each variable that we set, with our value and the user's own or null. */
export const RECORD_VARIABLE = 'TRACEPANE_REPLACED';
/** The same as commands for sh, which cannot read JSON. */
const SCRIPT_VARIABLE = 'TRACEPANE_RESTORE';

export const SCRIPT_HEADER = '# Written by Tracepane, which overwrites any change.';
export const RESTORE_COMMAND = `eval "\${${SCRIPT_VARIABLE}-}"`;

/**
 * The first lines of a script that stands before an agent or its child. Debian's sh would drop the
 * variables whose names it cannot use, such as exported functions. In POSIX mode bash reads no
 * startup file, but it must not hand that mode on.
 */
export function scriptStart(): string {
  if (process.platform !== 'linux' || !existsSync('/bin/bash')) return '#!/bin/sh';
  return '#!/bin/bash --posix\n[[ $(declare -p SHELLOPTS) != "declare -rx"* ]] || set +o posix';
}

/** Where npm is set to use bash or zsh, npx has such a shell start the agent itself. */
function restoreUnlessNpx(commandVariable: string): string {
  const running = `\${npm_lifecycle_event-} \${${commandVariable}%% *}`;
  return `[ "${running}" = "npx \${npm_lifecycle_script-npx}" ] || ${RESTORE_COMMAND}`;
}

/** A shell that runs a script may be a wrapper that has yet to start the agent, so it keeps ours. */
const BASH_STARTUP = `${SCRIPT_HEADER}
tracepane_own=$(${RESTORE_COMMAND}; printf %s "\${BASH_ENV-}")
[ "$tracepane_own" != "$BASH_ENV" ] || tracepane_own=
[ -z "\${BASH_EXECUTION_STRING-}" ] || ${restoreUnlessNpx('BASH_EXECUTION_STRING')}
[ ! -r "$tracepane_own" ] || . "$tracepane_own"
unset tracepane_own
`;

const ZSH_STARTUP = `${SCRIPT_HEADER}
tracepane_own=$(${RESTORE_COMMAND}; printf %s "\${ZDOTDIR-}")
[[ $tracepane_own != "$ZDOTDIR" ]] || tracepane_own=
if [[ -n \${ZSH_EXECUTION_STRING-} || -o interactive ]]; then
  ${restoreUnlessNpx('ZSH_EXECUTION_STRING')}
fi
if [[ -n $tracepane_own ]]; then export ZDOTDIR=$tracepane_own; else unset ZDOTDIR; fi
unset tracepane_own
[[ ! -r \${ZDOTDIR:-$HOME}/.zshenv ]] || source "\${ZDOTDIR:-$HOME}/.zshenv"
`;

export function childrenDirectory(dataDir: string): string {
  return join(dataDir, 'children');
}

/** The variables by which bash and zsh restore the user's own before they run a command. */
export function shellStartup(dataDir: string): Record<string, string> {
  const directory = childrenDirectory(dataDir);
  const bashFile = join(directory, 'bash-env');
  writeIfChanged(bashFile, BASH_STARTUP);
  writeIfChanged(join(directory, '.zshenv'), ZSH_STARTUP);
  if (process.platform === 'win32')
    return { BASH_ENV: expandsToItself(bashFile.replaceAll('\\', '/')) };
  return { BASH_ENV: expandsToItself(bashFile), ZDOTDIR: directory };
}

/** bash reads `BASH_ENV` as if it stood between double quotes. */
function expandsToItself(path: string): string {
  return path.replace(/[$`\\]/g, '\\$&');
}

/** Adds to our variables the record of what they replace. */
export function restorable(ours: Record<string, string>, own: Environment): Record<string, string> {
  const entries = Object.entries(ours).map(([name, value]) => {
    return [name, [value, own[name] ?? null]] as const;
  });
  // A value that is no longer ours was set for that child on purpose, such as a sandbox's proxy.
  const commands = entries.map(([name, [value, before]]) => {
    const restore = before === null ? `unset ${name}` : `export ${name}=${quoteForSh(before)}`;
    // Codex can only empty a variable, and the shells of Windows delete one that is empty.
    const patterns = before === null ? `''|${quoteForSh(value)}` : quoteForSh(value);
    return `case \${${name}-} in ${patterns}) ${restore};; esac`;
  });
  return {
    ...ours,
    [RECORD_VARIABLE]: JSON.stringify(Object.fromEntries(entries)),
    [SCRIPT_VARIABLE]: [...commands, `unset ${RECORD_VARIABLE} ${SCRIPT_VARIABLE}`].join('; '),
  };
}

/** What gives the user's own variables back, in an environment that came from a captured agent. */
export function restoration(env: Environment): EnvironmentChanges {
  const record = asObject(tryParseJson(env[RECORD_VARIABLE] ?? ''));
  if (!record) return {};
  const changes: EnvironmentChanges = { [RECORD_VARIABLE]: null, [SCRIPT_VARIABLE]: null };
  for (const [name, values] of Object.entries(record)) {
    const [ours, own] = asArray(values);
    const isEmptied = own === null && env[name] === '';
    if ((env[name] ?? '') === ours || isEmptied) changes[name] = asString(own) ?? null;
  }
  return changes;
}
