import type * as vscode from 'vscode';
import { windowsIntegrationPrefix, type TerminalVariable } from '../../launch';

type Mutator = TerminalVariable & { options: vscode.EnvironmentVariableMutatorOptions };

function mutatorsOf(variable: TerminalVariable): Mutator[] {
  const { name, value, how } = variable;
  const at = (applyAtProcessCreation: boolean, applyAtShellIntegration: boolean) => {
    return { applyAtProcessCreation, applyAtShellIntegration };
  };
  if (name !== 'PATH' || process.platform !== 'win32') {
    return [{ ...variable, options: at(true, how !== 'replace') }];
  }
  // The collection holds one value for each name, and to Windows these two names are one.
  const shimDirectory = value.replace(/;$/, '');
  return [
    { name: 'Path', value, how, options: at(true, false) },
    { name, value: windowsIntegrationPrefix(shimDirectory), how, options: at(false, true) },
  ];
}

/**
 * Makes the collection hold exactly these variables. One that is already right is left untouched,
 * or VS Code would mark every open terminal as stale.
 */
export function syncCollection(
  collection: vscode.EnvironmentVariableCollection,
  variables: readonly TerminalVariable[],
): void {
  const unwanted = new Set<string>();
  collection.forEach((name) => unwanted.add(name));
  for (const { name, value, how, options } of variables.flatMap(mutatorsOf)) {
    unwanted.delete(name);
    collection[how](name, value, options);
  }
  for (const name of unwanted) collection.delete(name);
}
