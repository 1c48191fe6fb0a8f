import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { firstSet, type Environment } from '../../../launch/environment';
import {
  ancestorsOf,
  entriesOf,
  homeOf,
  readJson,
  readText,
  systemDirectory,
  upToRepositoryRoot,
  valueAt,
} from '../../../launch/files';
import { lastFlag, type Flag } from '../../../launch/flags';
import { CannotCapture, type Invocation } from '../../../launch/launcher';
import type { Compaction } from '../../../model/presence';
import { asObject, tryParseJson, type JsonObject } from '../../../util/json';

/** One of the places that Claude Code takes settings from. Their `env` beats the environment. */
export interface SettingsLayer {
  scope: 'global' | 'user' | 'project' | 'local' | 'flag' | 'managed';
  source: string;
  settings: JsonObject;
  env: Record<string, string>;
}

export const INLINE_SETTINGS = '--settings';

const MANAGED_DIRECTORY = systemDirectory({
  linux: '/etc/claude-code',
  macos: '/Library/Application Support/ClaudeCode',
  windows: 'C:\\Program Files\\ClaudeCode',
});

export function configDirectory({ env, cwd }: Invocation): string {
  return resolve(cwd, firstSet(env.CLAUDE_CONFIG_DIR) ?? join(homeOf(env), '.claude'));
}

/** From the weakest to the strongest. */
export function settingsLayers(invocation: Invocation, flags: readonly Flag[]): SettingsLayer[] {
  const { env, cwd } = invocation;
  const chosen = chosenSources(flags);
  const optional = [
    fileLayer('user', join(configDirectory(invocation), 'settings.json')),
    fileLayer('project', join(cwd, '.claude', 'settings.json')),
    ...[cwd, mainCheckout(cwd)].map((directory) => {
      return fileLayer('local', join(directory, '.claude', 'settings.local.json'));
    }),
  ];
  return [
    fileLayer(
      'global',
      resolve(cwd, firstSet(env.CLAUDE_CONFIG_DIR) ?? homeOf(env), '.claude.json'),
    ),
    ...optional.filter((layer) => chosen.includes(layer.scope)),
    ...flagLayer(lastFlag(flags, 'settings')?.value, cwd),
    ...managedFiles(invocation).map((file) => fileLayer('managed', file)),
  ];
}

const COMPACTION_WINDOW = 'CLAUDE_CODE_AUTO_COMPACT_WINDOW';

/** Under any other setting that bears on it, the point is not known. */
export function compactionOf(layers: SettingsLayer[], env: Environment): Compaction | undefined {
  const isTuned = Object.keys(env).some((name) => {
    return name !== COMPACTION_WINDOW && /^(CLAUDE|DISABLE)_.*(COMPACT|_CONTEXT)/.test(name);
  });
  const setting = (name: string) => layers.findLast((it) => name in it.settings)?.settings[name];
  if (isTuned || setting('autoCompactEnabled') === false) return undefined;
  const window = firstSet(env[COMPACTION_WINDOW]) ?? setting('autoCompactWindow');
  if (window === undefined) return {};
  const limit = Number(window);
  return limit >= 100_000 && limit <= 1_000_000 ? { limit } : undefined;
}

/** Whether the user has accepted Claude Code's trust dialog for this folder or one above it. */
export function isTrusted(cwd: string, layers: readonly SettingsLayer[]): boolean {
  const projects = layers.find((layer) => layer.scope === 'global')?.settings.projects;
  const folders = [...(upToRepositoryRoot(cwd) ?? ancestorsOf(cwd)), mainCheckout(cwd)];
  return folders.some((folder) => {
    return valueAt(projects, folder.replaceAll('\\', '/'), 'hasTrustDialogAccepted') === true;
  });
}

function chosenSources(flags: readonly Flag[]): string[] {
  if (lastFlag(flags, 'restricted')) return [];
  const list = lastFlag(flags, 'setting-sources')?.value ?? 'user,project,local';
  return list.split(',').map((name) => name.trim());
}

/** Local settings belong to the repository, and its worktrees share them. */
export function mainCheckout(cwd: string): string {
  const root = upToRepositoryRoot(cwd)?.at(-1) ?? cwd;
  const link = /^gitdir: (.+)[/\\]worktrees[/\\]/.exec(readText(join(root, '.git')) ?? '')?.[1];
  return link === undefined ? root : dirname(resolve(root, link));
}

function managedFiles(invocation: Invocation): string[] {
  const dropIns = join(MANAGED_DIRECTORY, 'managed-settings.d');
  const names = entriesOf(dropIns).map(({ name }) => name);
  return [
    join(MANAGED_DIRECTORY, 'managed-settings.json'),
    ...names.filter((name) => name.endsWith('.json')).map((name) => join(dropIns, name)),
    join(configDirectory(invocation), 'remote-settings.json'),
  ].filter((file) => existsSync(file));
}

function flagLayer(value: string | undefined, cwd: string): SettingsLayer[] {
  if (value === undefined) return [];
  const source = value.trim().startsWith('{') ? INLINE_SETTINGS : resolve(cwd, value);
  const text = source === INLINE_SETTINGS ? value : readText(source);
  const settings = asObject(tryParseJson(text ?? ''));
  if (settings) return [layerOf('flag', source, settings)];
  throw new CannotCapture('What --settings names is not readable JSON.', 'Correct it.');
}

function fileLayer(scope: SettingsLayer['scope'], file: string): SettingsLayer {
  return layerOf(scope, file, readJson(file));
}

function layerOf(scope: SettingsLayer['scope'], source: string, settings: JsonObject) {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(asObject(settings.env) ?? {})) {
    if (value !== undefined && typeof value !== 'object') env[name] = String(value);
  }
  return { scope, source, settings, env };
}
