import { existsSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';

const standard = envPaths('tracepane', { suffix: '' });

export const STANDARD_CONFIG_FILE = path.join(standard.config, 'config.yaml');

export const STANDARD_DATA_DIR = standard.data;

export interface PathFlags {
  config?: string;
  dataDir?: string;
}

/** The configuration file, absolute. Only the standard one may be missing. */
export function configFilePath(env: NodeJS.ProcessEnv, flags: PathFlags = {}): string {
  return path.resolve(flags.config || env.TRACEPANE_CONFIG || STANDARD_CONFIG_FILE);
}

/**
 * The data directory, absolute. Faults elsewhere in the configuration file do not matter here,
 * because an engine that runs on its last good configuration must still be found.
 */
export async function dataDirectory(
  env: NodeJS.ProcessEnv,
  flags: PathFlags = {},
): Promise<string> {
  const given = flags.dataDir || env.TRACEPANE_DATA_DIR;
  if (given) return path.resolve(given);

  const file = configFilePath(env, flags);
  if (file === STANDARD_CONFIG_FILE && !existsSync(file)) return standard.data;

  // Most people have no file, and their windows and shims need not load a YAML parser.
  const { readYamlFile, resolveFrom } = await import('./yaml-file');
  const configured = readYamlFile(file).document.get('dataDir');
  return typeof configured === 'string' ? resolveFrom(file, configured) : standard.data;
}

/** The demo has an engine and a history of its own, so it never shows in real totals. */
export function demoDirectory(dataDir: string): string {
  return path.join(dataDir, 'demo');
}
