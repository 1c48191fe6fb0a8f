import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { firstSet } from '../../launch/environment';
import { homeOf, readText, upToRepositoryRoot, valueAt } from '../../launch/files';
import type { Fix } from '../../model/savings';
import { asObject, type JsonObject } from '../../util/json';
import { CannotFix, isSameServer, type Edit, type Fixer, type Site } from '../fixer';

const CHEAPER = { model: 'gpt-6.1-sol', replaces: /-astra/ };

interface Layer extends Pick<Edit, 'file' | 'reach'> {
  config: JsonObject;
}

function codexHome({ workspace, env }: Site): string {
  return resolve(workspace, firstSet(env.CODEX_HOME) ?? join(homeOf(env), '.codex'));
}

function projectFolders({ workspace }: Site): string[] {
  return upToRepositoryRoot(workspace) ?? [workspace];
}

function layerOf(folder: string, reach: Layer['reach']): Layer {
  const file = join(folder, 'config.toml');
  try {
    return { file, reach, config: parse(readText(file) ?? '') as JsonObject };
  } catch {
    throw new CannotFix(`${file} is not valid TOML. Correct it first.`);
  }
}

function userLayer(site: Site): Layer {
  return layerOf(codexHome(site), 'user');
}

/** The stronger first. Codex reads a project's files only if the user trusts it. */
function projectLayers(site: Site): Layer[] {
  const { projects } = userLayer(site).config;
  const folders = projectFolders(site);
  const isTrusted = folders.some((it) => valueAt(projects, it, 'trust_level') === 'trusted');
  return isTrusted ? folders.map((folder) => layerOf(join(folder, '.codex'), 'project')) : [];
}

/** The user's own file, unless the project's would override it. */
function setting(site: Site, key: string[], value: string | number): Edit {
  const override = projectLayers(site).find(({ config }) => valueAt(config, ...key) !== undefined);
  const { file, reach } = override ?? userLayer(site);
  return { file, reach, settings: [{ key, value }] };
}

/** It goes where the server is defined: anywhere else it would be a server without a command. */
function withoutServer(name: string, site: Site): Edit {
  for (const { file, reach, config } of [...projectLayers(site), userLayer(site)]) {
    const names = Object.keys(asObject(config.mcp_servers) ?? {});
    const known = names.find((each) => isSameServer(each, name));
    if (known === undefined) continue;
    return { file, reach, settings: [{ key: ['mcp_servers', known, 'enabled'], value: false }] };
  }
  throw new CannotFix('No config.toml defines it. Turn it off in the app or plugin that adds it.');
}

function editFor(fix: Fix, site: Site): Edit | null {
  switch (fix.kind) {
    case 'mcp-server':
      return withoutServer(fix.name, site);
    case 'skills': {
      const { file, reach } = userLayer(site);
      const settings = fix.names.map((name) => {
        return { key: ['skills', 'config'], value: { name, enabled: false }, isItem: true };
      });
      return { file, reach, settings };
    }
    case 'subagent-model':
      return setting(site, ['agents', 'default_subagent_model'], fix.model);
    case 'output-cap':
      return setting(site, ['tool_output_token_limit'], fix.tokens);
    case 'compaction':
      return setting(site, ['model_auto_compact_token_limit'], fix.tokens);
    case 'lock-file':
      throw new CannotFix(
        'Codex reads files through the shell, so a denial would stop your package manager too. Ask in AGENTS.md that it is not read.',
      );
    case 'cache-lifetime':
      return null;
  }
}

export const codexFixer: Fixer = {
  client: 'Codex',
  cappedTools: [{ tool: '*', label: 'tools' }],
  cheaperModel: (_agent, model) =>
    CHEAPER.replaces.test(model) ? { agent: 'subagents', model: CHEAPER.model } : null,
  isOwnSkill(name, site) {
    const shared = [...projectFolders(site), homeOf(site.env)].map((it) => join(it, '.agents'));
    return [codexHome(site), ...shared].some((it) => existsSync(join(it, 'skills', name)));
  },
  editFor,
};
