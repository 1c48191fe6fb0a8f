import { delimiter, win32 } from 'node:path';
import { quoteForFish, quoteForPowerShell, quoteForSh } from '../util/quoting';
import type { EnvironmentChanges } from './environment';
import { gitBashPath } from './shims/quoting';

export const SHELLS = ['bash', 'fish', 'powershell'] as const;

export type Shell = (typeof SHELLS)[number];

interface Syntax {
  set(name: string, value: string): string;
  unset(name: string): string;
}

/** Git Bash gives a program the PATH of Windows, and needs its own kind back. */
function pathForSh(path: string): string {
  if (process.platform !== 'win32') return path;
  return path.split(delimiter).filter(Boolean).map(gitBashPath).join(':');
}

/** Each line ends in a semicolon, so that an unquoted `eval $(...)` works too. */
const SYNTAX: Record<Shell, Syntax> = {
  bash: {
    set: (name, value) =>
      `export ${name}=${quoteForSh(name === 'PATH' ? pathForSh(value) : value)};`,
    unset: (name) => `unset ${name};`,
  },
  fish: {
    set(name, value) {
      const words = name === 'PATH' ? value.split(delimiter) : [value];
      return `set -gx ${name} ${words.map(quoteForFish).join(' ')};`;
    },
    unset: (name) => `set -e ${name};`,
  },
  powershell: {
    set: (name, value) => `$env:${name} = ${quoteForPowerShell(value)};`,
    unset: (name) => `$env:${name} = $null;`,
  },
};

const VARIABLE_NAME = /^[a-z_]\w*$/i;

/** `path` is the value of `SHELL`. zsh and sh read what bash does. */
export function shellOf(path: string | undefined): Shell {
  if (!path) return process.platform === 'win32' ? 'powershell' : 'bash';
  const { name } = win32.parse(path);
  if (name === 'pwsh' || name === 'powershell') return 'powershell';
  return name === 'fish' ? 'fish' : 'bash';
}

/** The changes that a shell can make: any other name would be code to it. */
export function settable(changes: EnvironmentChanges): [string, string | null][] {
  return Object.entries(changes).filter(([name]) => VARIABLE_NAME.test(name));
}

export function shellScript(shell: Shell, changes: EnvironmentChanges): string {
  const syntax = SYNTAX[shell];
  return settable(changes)
    .map(([name, value]) => (value === null ? syntax.unset(name) : syntax.set(name, value)))
    .join('\n');
}
