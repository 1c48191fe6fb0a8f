import type { Client } from '../clients';
import { argumentOf } from '../clients/prompt-text';
import { commandOf, filesOf } from '../clients/tools/target';
import type { ToolUseBlock } from '../model/message';
import type { Owner } from '../model/subjects';
import { labelOf } from './labels';
import { serversUsedIn } from './reply';

/** Some clients have no tool for skills, and load one by reading its file. */
const SKILL_FILE = /\bskills[\\/](?:\.system[\\/])?([\w.-]+)[\\/]SKILL\.md/;
const CHANGE_OF_FOLDER = /^\s*cd \S+ *(?:&&|;) */;

/** Whose a tool use and its result are. A patch or a script may have several owners. */
export function ownersOf(use: ToolUseBlock, client: Client, workspace: string | null): Owner[] {
  const spawn = client.spawnOf?.(use);
  if (spawn) return [{ kind: 'subagent', name: labelOf(spawn.name) }];
  const servers = [...new Set(serversUsedIn([use]))];
  if (servers.length > 0)
    return servers.map((name) => ({ kind: 'mcp-server', name: labelOf(name) }));

  const files = filesOf(use, workspace);
  const command = commandOf(use.input);
  const read = files.find(({ action }) => action === 'read')?.path ?? command;
  const skill = /^(?:activate_)?skill$/i.test(use.name)
    ? (argumentOf(use, 'skill') ?? argumentOf(use, 'name'))
    : SKILL_FILE.exec(read ?? '')?.[1];
  if (skill) return [{ kind: 'skill', name: labelOf(skill) }];
  if (files.length > 0) return files.map(({ path }) => ({ kind: 'file', name: path }));
  if (command) return [{ kind: 'command', name: labelOf(command.replace(CHANGE_OF_FOLDER, '')) }];
  return [{ kind: 'tool', name: labelOf(use.name) }];
}
