import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { clientOf, type Client, type Spawn } from '../../clients';
import { identityOf } from '../../clients/identity';
import { parseReply } from '../../dialects';
import { textOf, type Prompt } from '../../model/message';
import type { Answer } from '../answer';
import type { RuledCall } from '../call';

const REMEMBERED = { max: 2000 };
const FRONT_MATTER = /^\s*---[^]*?\n---/;

/** The subagents that a reply has started so far. */
type ReadSpawns = () => Promise<Spawn[]>;

function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

async function spawnsIn(call: RuledCall, answer: Answer, chunks: Buffer[]): Promise<Spawn[]> {
  const decoder = call.createDecoder('response', answer.headers);
  const body = await decoder.write(Buffer.concat(chunks));
  decoder.destroy();
  const { blocks } = parseReply('anthropic', {
    status: 200,
    body,
    arrivals: [],
    transport: 'http',
  });
  const client = clientOf(call.head.headers);
  return blocks.flatMap((block) => (block.type === 'tool-use' && client.spawnOf?.(block)) || []);
}

/** Whether a prompt has the instructions in a subagent's file. Undefined where there is no file. */
async function followsDefinition(
  client: Client,
  name: string,
  prompt: Prompt,
): Promise<boolean | undefined> {
  if (!client.subagents || !/^[\w-]+$/.test(name)) return undefined;
  for (const root of [client.workspaceOf?.(prompt) ?? [], homedir()].flat()) {
    const file = path.join(root, client.subagents.definitionOf(name));
    const text = await readFile(file, 'utf8').catch(() => '');
    const instructions = squeezed(text.replace(FRONT_MATTER, ''));
    if (instructions === '') continue;
    return prompt.system.some(({ blocks }) => squeezed(textOf(blocks)).includes(instructions));
  }
  return undefined;
}

/**
 * Tells which subagent is calling. No header names a custom one, but its first
 * message is the task of the tool call that started it, and that passed through here.
 */
export class SubagentNames {
  readonly #byAgent = new LRUCache<string, string>(REMEMBERED);
  readonly #started = new LRUCache<string, Spawn>(REMEMBERED);
  /** A subagent can call before the reply that starts it has ended. */
  readonly #flowing = new Map<ReadSpawns, string | null>();

  /** Notes the subagents that the reply to a call starts. */
  watch(call: RuledCall): void {
    call.alterations.push((answer) => ({ ...answer, body: this.#pass(call, answer) }));
  }

  /** One name where it is certain, and none or several where it is not. */
  async candidates(call: RuledCall, routed: string[]): Promise<string[]> {
    const { headers } = call.head;
    const client = clientOf(headers);
    const agentId = client.subagents?.idOf(headers) ?? '';
    const known = this.#byAgent.get(agentId) ?? client.subagents?.nameOf(headers);
    if (known !== undefined || !call.prompt) return known === undefined ? [] : [known];

    const names = await this.#narrow(
      client,
      await this.#namesByTask(call, call.prompt),
      routed,
      call.prompt,
    );
    if (names.length === 1) this.#byAgent.set(agentId, names[0]);
    return names;
  }

  async *#pass(call: RuledCall, answer: Answer): AsyncGenerator<Buffer> {
    const sessionId = identityOf(call.head.headers);
    const chunks: Buffer[] = [];
    const read = () => spawnsIn(call, answer, chunks);
    this.#flowing.set(read, sessionId);
    try {
      for await (const bytes of answer.body) {
        chunks.push(bytes);
        yield bytes;
      }
    } finally {
      for (const spawn of await read()) {
        this.#started.set(JSON.stringify([sessionId, spawn.name, spawn.task]), spawn);
      }
      this.#flowing.delete(read);
    }
  }

  async #namesByTask(call: RuledCall, { messages }: Prompt): Promise<string[]> {
    const sessionId = identityOf(call.head.headers);
    const first = messages.find(({ role }) => role === 'user');
    const task = first?.blocks.findLast((block) => block.type === 'text')?.text.trim();
    const flowing = [...this.#flowing].filter(([, id]) => id === sessionId);
    const spawns = (await Promise.all(flowing.map(([read]) => read()))).flat();
    for (const [key, spawn] of this.#started) {
      if (key.startsWith(`[${JSON.stringify(sessionId)},`)) spawns.push(spawn);
    }
    return [
      ...new Set(spawns.filter((spawn) => spawn.task?.trim() === task).map(({ name }) => name)),
    ];
  }

  /** Subagents with the same task, or one that started before the rule was on, go by their files. */
  async #narrow(
    client: Client,
    names: string[],
    routed: string[],
    prompt: Prompt,
  ): Promise<string[]> {
    if (names.length === 1) return names;
    const suspects = names.length > 0 ? names : routed;
    const verdicts = await Promise.all(
      suspects.map((name) => followsDefinition(client, name, prompt)),
    );
    const sure = suspects.filter((_, at) => verdicts[at] === true);
    return sure.length > 0 ? sure : names.filter((_, at) => verdicts[at] !== false);
  }
}
