import { existsSync } from 'node:fs';
import { configFilePath } from './paths';

/** It becomes a file's name and a word of a script. */
export const COMMAND_NAME = /^\w[\w.+-]*$/;

/**
 * The commands that `config.yaml` and the environment name for a shim. The engine reports a wrong
 * name, and a fault elsewhere in the file must not take a terminal's shims away.
 */
export async function configuredShimCommands(env: NodeJS.ProcessEnv): Promise<string[]> {
  const names = env.TRACEPANE_SHIM_COMMANDS?.split(/[\s,]+/) ?? [];
  names.push(...(await namesInFile(configFilePath(env)).catch(() => [])));
  return names.map((name) => name.trim()).filter((name) => COMMAND_NAME.test(name));
}

async function namesInFile(file: string): Promise<string[]> {
  if (!existsSync(file)) return [];
  const { readYamlFile, textsAt } = await import('./yaml-file');
  return textsAt(readYamlFile(file), 'shimCommands');
}
