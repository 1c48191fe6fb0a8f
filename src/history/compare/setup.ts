import { CLIENTS } from '../../clients';
import { splitInstructionFiles } from '../../clients/instruction-files';
import { splitByOwner } from '../../clients/passages';
import { shortPath } from '../../clients/tools/target';
import type { SetupDifference, TextDifference } from '../../model/comparison';
import { textOf, type Prompt } from '../../model/message';
import { SUBJECT_KINDS } from '../../model/subjects';
import type { Session } from '../../model/trace';
import { asYaml } from '../../trace/prompt-text';
import { lineHunks } from './align';

/** The first request of a session's main agent. */
export interface Opening {
  prompt: Prompt;
  session: Session;
}

/** By name. */
type Texts = Map<string, string>;

function append(texts: Texts, name: string, text: string): void {
  texts.set(name, (texts.get(name) ?? '') + text);
}

function toolsOf({ tools }: Prompt): Texts {
  return new Map(
    tools.map(({ name, group, definition }) => [
      group === null || name.includes(group) ? name : `${group}.${name}`,
      asYaml(definition),
    ]),
  );
}

/** Clients put these in the system prompt or among the first messages, as the model suits. */
function textsOf({ prompt, session }: Opening) {
  const passages = CLIENTS.find(({ name }) => name === session.client)?.passages ?? [];
  const servers = new Set(
    prompt.tools.flatMap(({ name }) => /^mcp__(.+?)__/.exec(name)?.[1] ?? []),
  );
  const instructions: Texts = new Map();
  const listings: Texts = new Map();
  const system: string[] = [];
  const firstReply = prompt.messages.findIndex(({ role }) => role === 'assistant');
  const opening = firstReply < 0 ? prompt.messages : prompt.messages.slice(0, firstReply);
  for (const { role, blocks } of [...prompt.system, ...opening]) {
    for (const block of blocks) {
      const { files, rest } = splitInstructionFiles(textOf([block]));
      for (const { path, text } of files)
        append(instructions, shortPath(path, session.workspace), text);
      for (const { owner, text } of splitByOwner(rest, passages, {
        servers,
        lastOwner: undefined,
      })) {
        if (owner?.kind === 'mcp-server') servers.add(owner.name);
        if (!owner && role === 'system') system.push(text);
        if (!owner || owner.kind === 'file') continue;
        const name =
          owner.kind === 'client' ? owner.name : `${SUBJECT_KINDS[owner.kind]} ${owner.name}`;
        append(listings, name, `${text.trimEnd()}\n`);
      }
    }
  }
  return { system: system.join('\n'), instructions, listings, tools: toolsOf(prompt) };
}

function differences(before: Texts, after: Texts): TextDifference[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name): TextDifference | [] => {
    const [was, is] = [before.get(name)?.trimEnd(), after.get(name)?.trimEnd()];
    if (was === is) return [];
    const hunks = lineHunks(was ?? '', is ?? '');
    if (was === undefined) return { name, change: 'added', hunks };
    return { name, change: is === undefined ? 'removed' : 'changed', hunks };
  });
}

export function setupDifference(first: Opening, second: Opening): SetupDifference {
  const [before, after] = [textsOf(first), textsOf(second)];
  const tools = differences(before.tools, after.tools);
  const toolCount = new Set([...before.tools.keys(), ...after.tools.keys()]).size;
  return {
    system: lineHunks(before.system, after.system),
    instructions: differences(before.instructions, after.instructions),
    listings: differences(before.listings, after.listings),
    tools,
    sameToolCount: toolCount - tools.length,
  };
}
