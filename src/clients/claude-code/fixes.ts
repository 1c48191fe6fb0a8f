import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, readJson, readText, valueAt } from '../../launch/files';
import type { Fix, Reach } from '../../model/savings';
import { asArray, asObject, isSameJson, type Json } from '../../util/json';
import { CannotFix, isSameServer, type Edit, type Fixer, type Setting, type Site } from '../fixer';
import { configDirectory, mainCheckout, settingsLayers } from './launch/settings';

const EXPLORE = 'Explore';
const GENERAL_PURPOSE = 'general-purpose';
const SHELL = 'Bash';
const CHARACTERS_A_TOKEN = 4;
/** It compacts this far short of its window, to leave room for the summary. */
const COMPACTION_MARGIN = 33_000;

/** Settings get the alias, which also holds on a cloud. It is priced as the model it stands for. */
const HAIKU = { alias: 'haiku', model: 'claude-haiku-5-5', replaces: /sonnet|opus|fable|mythos/ };
const SONNET = { alias: 'sonnet', model: 'claude-sonnet-5-6', replaces: /opus|fable|mythos/ };

/**
 * No setting moves the built-in Explore alone, but a definition of that name takes its place.
 * Like the built-in, this one cannot edit and is not sent CLAUDE.md.
 */
const EXPLORE_DEFINITION = `---
name: Explore
description: Finds files, code and facts in the project without changing anything. Use it when the answer means looking through many files. Say how thorough it should be.
disallowedTools: Agent, Edit, Write, NotebookEdit, ExitPlanMode
omitClaudeMd: true
---

You search a codebase for another agent. Only read: never create, change or delete a file, and run
no command that does.

Search widely first, several searches at a time, and then read only the parts that matter. Be as
thorough as the task asks. Answer briefly, with the absolute path and line of each thing that you
found, and say what you looked for and did not find.
`;

function invocationAt({ workspace, env }: Site) {
  return { args: [], env, cwd: workspace };
}

function layersAt(site: Site) {
  return settingsLayers(invocationAt(site), []);
}

/** The stronger first. */
function foldersAt(site: Site): { folder: string; reach: Reach }[] {
  return [
    { folder: join(site.workspace, '.claude'), reach: 'project' },
    { folder: configDirectory(invocationAt(site)), reach: 'user' },
  ];
}

/** A subagent goes by the name inside its definition, whatever the file is called. */
function definitionOf(agent: string, site: Site): Pick<Edit, 'file' | 'reach'> | undefined {
  const definitions = foldersAt(site).flatMap(({ folder, reach }) => {
    const files = entriesOf(join(folder, 'agents')).filter(({ name }) => name.endsWith('.md'));
    return files.map(({ name }) => ({ file: join(folder, 'agents', name), reach }));
  });
  return definitions.find(({ file }) => {
    return /^name:\s*["']?(.*?)["']?\s*$/m.exec(readText(file) ?? '')?.[1] === agent;
  });
}

/** These beat every other file but an administrator's, and are not shared. */
function inLocalSettings(site: Site, ...settings: Setting[]): Edit {
  const managed = layersAt(site).find(({ scope, settings: own }) => {
    const holds = ({ key, isItem }: Setting) => !isItem && valueAt(own, ...key) !== undefined;
    return scope === 'managed' && settings.some(holds);
  });
  if (managed) throw new CannotFix(`Your organisation sets this in ${managed.source}.`);
  const file = join(mainCheckout(site.workspace), '.claude', 'settings.local.json');
  return { file, reach: 'local', settings };
}

function variable(name: string, value: string): Setting {
  return { key: ['env', name], value };
}

function denial(rule: string): Setting {
  return { key: ['permissions', 'deny'], value: rule, isItem: true };
}

function withoutServer(name: string, site: Site): Setting {
  const global = layersAt(site).find(({ scope }) => scope === 'global')?.settings;
  const folders = [site.workspace, mainCheckout(site.workspace)];
  const lists = [
    global,
    ...folders.map((folder) => valueAt(global, 'projects', folder.replaceAll('\\', '/'))),
    ...folders.map((folder) => readJson(join(folder, '.mcp.json'))),
  ];
  const serverName = lists
    .flatMap((list) => Object.keys(asObject(valueAt(list, 'mcpServers')) ?? {}))
    .find((known) => isSameServer(known, name));
  // Only its tools tell the name of a plugin's or an account's server, so they are what is denied.
  if (serverName === undefined) return denial(`mcp__${name}`);
  return { key: ['deniedMcpServers'], value: { serverName }, isItem: true };
}

function withModel(agent: string, model: string, site: Site): Edit {
  const alias = [HAIKU, SONNET].find((tier) => tier.model === model)?.alias ?? model;
  const settings = [{ key: ['model'], value: alias }];
  const definition = definitionOf(agent, site);
  if (definition) return { ...definition, settings };
  if (agent === GENERAL_PURPOSE) {
    return inLocalSettings(site, variable('CLAUDE_CODE_SUBAGENT_MODEL', alias));
  }
  if (agent !== EXPLORE) throw new CannotFix(`No file defines the subagent ${agent}.`);
  const file = join(configDirectory(invocationAt(site)), 'agents', `${EXPLORE}.md`);
  if (existsSync(file)) throw new CannotFix(`${file} defines a subagent of another name.`);
  return { file, reach: 'user', settings, template: EXPLORE_DEFINITION };
}

function withoutReading(name: string, site: Site): Setting {
  const sandboxes = layersAt(site).map(({ settings }) => valueAt(settings, 'sandbox', 'enabled'));
  if (sandboxes.findLast((isOn) => isOn !== undefined) !== true) return denial(`Read(${name})`);
  throw new CannotFix(
    "In Claude Code's sandbox a deny rule would hide it from your package manager too. Ask in CLAUDE.md that it is not read.",
  );
}

function editFor(fix: Fix, site: Site): Edit {
  switch (fix.kind) {
    case 'mcp-server':
      return inLocalSettings(site, withoutServer(fix.name, site));
    case 'skills': {
      const hide = (name: string) => ({
        key: ['skillOverrides', name],
        value: 'user-invocable-only',
      });
      return inLocalSettings(site, ...fix.names.map(hide));
    }
    case 'subagent-model':
      return withModel(fix.agent, fix.model, site);
    case 'cache-lifetime': {
      const name = fix.agent === 'main' ? 'promptCacheTtl' : 'subagentPromptCacheTtl';
      return inLocalSettings(site, { key: [name], value: fix.ttl });
    }
    case 'lock-file':
      return inLocalSettings(site, withoutReading(fix.name, site));
    case 'output-cap': {
      const ofShell = { key: ['bashOutputMaxChars'], value: fix.tokens * CHARACTERS_A_TOKEN };
      const ofServers = variable('MAX_MCP_OUTPUT_TOKENS', String(fix.tokens));
      return inLocalSettings(site, fix.tool === SHELL ? ofShell : ofServers);
    }
    case 'compaction':
      return inLocalSettings(site, {
        key: ['autoCompactWindow'],
        value: fix.tokens + COMPACTION_MARGIN,
      });
  }
}

/** A rule may name a file from the project's folder, or in any folder. */
function plainRule(item: Json): Json {
  return typeof item === 'string' ? item.replace(/^Read\((\.?\/|\*\*\/)/, 'Read(') : item;
}

/** Lists add up across the files, and of a single value the strongest file's holds. */
function isInForce({ reach, settings }: Edit, site: Site): boolean {
  const layers = reach === 'local' ? layersAt(site) : [];
  return settings.every(({ key, value, isItem }) => {
    const present = layers.map((layer) => valueAt(layer.settings, ...key));
    if (!isItem)
      return isSameJson(
        present.findLast((each) => each !== undefined),
        value,
      );
    return present.flatMap(asArray).some((item) => isSameJson(plainRule(item), value));
  });
}

export const claudeCodeFixer: Fixer = {
  client: 'Claude Code',
  cappedTools: [
    { tool: SHELL, label: 'shell commands' },
    { tool: 'mcp', label: 'MCP tools' },
  ],
  cheaperModel(agent, current, site) {
    const { model, replaces } = agent === EXPLORE ? HAIKU : SONNET;
    if (!replaces.test(current)) return null;
    const canMove = agent === EXPLORE || agent === GENERAL_PURPOSE || definitionOf(agent, site);
    return canMove ? { agent, model } : null;
  },
  isOwnSkill: (name, site) =>
    foldersAt(site).some(({ folder }) => {
      const places = [join(folder, 'skills', name), join(folder, 'commands', `${name}.md`)];
      return places.some((place) => existsSync(place));
    }),
  editFor,
  isInForce,
};
