import type { Owner } from '../../model/subjects';
import { asObject, asString, tryParseJson } from '../../util/json';
import { named, type Passage, type Seen } from '../passages';

const LIST_ENTRY = /^- ([\w:./-]+)(?::\s|:?$)/;

/** A server's instructions may have headings of their own, so only a known server's counts. */
function serverHeading(line: string, { servers }: Seen): Owner | undefined {
  const name = /^## (.+)/.exec(line)?.[1]?.replace(/[^\w-]/g, '_');
  return name && servers.has(name) ? { kind: 'mcp-server', name } : undefined;
}

function deferredTool(line: string): Owner | undefined {
  if (!/^[\w.-]+$/.test(line)) return undefined;
  const server = /^mcp__(.+?)__/.exec(line)?.[1];
  return server ? { kind: 'mcp-server', name: server } : { kind: 'client', name: 'Built-in tools' };
}

/** A plugin's skill is called by a longer name than its folder has. */
function loadedSkill([, folder = '']: string[], { lastOwner }: Seen): Owner {
  const name = folder.split(/[\\/]/).at(-1) ?? folder;
  const isCalled = lastOwner?.kind === 'skill' && lastOwner.name.endsWith(name);
  return { kind: 'skill', name: isCalled ? lastOwner.name : name, path: `${folder}/SKILL.md` };
}

function attachedFile([, input = '']: string[]): Owner | undefined {
  const name = asString(asObject(tryParseJson(input))?.file_path);
  return name === undefined ? undefined : { kind: 'file', name };
}

export const passages: Passage[] = [
  {
    opening: /^([A-Z]\w+)(?::\S+)? hook (?:success|additional context|blocking error|feedback)/,
    owner: ([, name = '']) => ({ kind: 'hook', name }),
  },
  {
    opening: /^(?:The following deferred tools are now available|<available-deferred-tools>)/,
    entry: deferredTool,
  },
  {
    opening: /^(?:Available agent types|New agent types are now available) for the Agent tool/,
    entry: named('subagent', LIST_ENTRY),
  },
  { opening: /^# MCP Server Instructions$/, entry: serverHeading },
  { opening: /^The following skills are available for use/, entry: named('skill', LIST_ENTRY) },
  { opening: /^Base directory for this skill: (.+)/, owner: loadedSkill },
  {
    opening: /^<command-message>([\w:.-]+)/,
    owner: ([, name = '']) => ({ kind: 'skill', name }),
    isUse: true,
  },
  // A file that the user named with @, or that is read again after a compaction.
  {
    opening: /^Called the Read tool with the following input: (.+)/,
    owner: attachedFile,
    isUse: true,
  },
  {
    opening: /^Result of calling the Read tool/,
    owner: (_, { lastOwner }) => (lastOwner?.kind === 'file' ? lastOwner : undefined),
  },
  {
    opening: /^Note: (.+) was modified, either by the user or by a linter/,
    owner: ([, name = '']) => ({ kind: 'file', name }),
  },
  {
    opening: /^(?:# gitStatus$|gitStatus: )/,
    owner: () => ({ kind: 'client', name: 'Git status' }),
  },
  {
    opening:
      /^(?:<\/system-reminder>|# Environment$|Today's date is|<total_tokens>|When you launch multiple agents)/,
  },
];

export function definitionsOf({ kind, name }: Owner) {
  const mentioning = (...files: string[]) => files.map((file) => ({ file, mention: `"${name}"` }));
  switch (kind) {
    case 'skill':
      return [{ file: `.claude/skills/${name}/SKILL.md` }, { file: `.claude/commands/${name}.md` }];
    case 'subagent':
      return [{ file: `.claude/agents/${name}.md` }];
    case 'mcp-server':
      return mentioning('.mcp.json', '.claude.json');
    case 'hook':
      return mentioning('.claude/settings.local.json', '.claude/settings.json');
    default:
      return [];
  }
}
