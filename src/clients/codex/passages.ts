import type { Owner } from '../../model/subjects';
import { named, type Passage } from '../passages';

function deferredNamespace(line: string): Owner | undefined {
  const [, mcp, name] = /^- (mcp__)?([\w.-]+): /.exec(line) ?? [];
  if (name === undefined) return undefined;
  return mcp ? { kind: 'mcp-server', name } : { kind: 'client', name: 'Built-in tools' };
}

export const passages: Passage[] = [
  { opening: /^### Available skills$/, entry: named('skill', /^- ([\w:.-]+): /) },
  { opening: /^Deferred tool namespaces:$/, entry: deferredNamespace },
  {
    opening: /^<name>([\w:.-]+)<\/name>$/,
    owner: ([, name = '']) => ({ kind: 'skill', name }),
    isUse: true,
  },
  { opening: /^(?:<\/(?:skills_instructions|tools|skill)>|### How to use skills)/ },
];

export function definitionsOf({ kind, name }: Owner) {
  if (kind === 'mcp-server')
    return [{ file: '.codex/config.toml', mention: `mcp_servers.${name}` }];
  const folders = kind === 'skill' ? ['.agents', '.codex'] : [];
  return folders.map((folder) => ({ file: `${folder}/skills/${name}/SKILL.md` }));
}
