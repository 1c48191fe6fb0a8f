import { hash } from 'node:crypto';
import { clientOf, isKnownAgent, type Client } from '../../clients';
import type { Route } from '../../dialects';
import { textOf, type Block, type Message, type Prompt } from '../../model/message';
import type { HeaderList } from '../../model/wire';

/** What differs between two runs of the same command: ids, clock times and durations. */
const VOLATILE = new RegExp(
  [
    /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b(?=\d{0,63}[a-f])[\da-f]{6,64}\b/,
    /(?<=chunk[_ ]id\W{1,4})\w+/,
    /(?<=(duration|wall[_ ]time)\w{0,12}\W{1,4})[\d.]+(e-\d+)?/,
    /\b\d{4}-\d\d-\d\d(?!\d)/,
    /(?<!\d)\d\d:\d\d(:\d\d(\.\d+)?)?/,
    /(?<![\w.])\d{1,9}(\.\d{1,9})? ?(ms|s|secs?|seconds?)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** Writes what decides the reply to a request as a list of entries, to compare and to diff. */
export class Transcriber {
  /** A history repeats from call to call, and its entries are then shared. */
  readonly #entries = new Map<string, string[]>();

  /** What kind of call it is. An agent's own instructions and tools vary with the day and place. */
  heading(headers: HeaderList, route: Route, prompt: Prompt): string {
    const { kind, purpose } = clientOf(headers).read(headers, prompt);
    const what = route.generation ? (purpose ?? kind) : 'token count';
    const lines = [`# ${what}, ${route.dialect}${prompt.stream ? ', streamed' : ''}`];
    lines.push(`model: ${prompt.model ?? ''}`);
    if (!isKnownAgent(headers)) {
      lines.push(...prompt.tools.map(({ name }) => `tool: ${name}`));
      lines.push(...prompt.system.map(({ blocks }) => `system: ${textOf(blocks)}`));
    }
    return lines.join('\n');
  }

  messages(headers: HeaderList, messages: readonly Message[]): string[] {
    const client = clientOf(headers);
    const said = isKnownAgent(headers)
      ? messages.filter(({ role }) => role !== 'system')
      : messages;
    return said.flatMap(({ role, blocks, hash: key }) => {
      const entries = this.#entries.get(key) ?? entriesOf(role, blocks, client);
      this.#entries.set(key, entries);
      return entries;
    });
  }
}

/** The results of parallel tools come back in the order that they happened to finish. */
export function entriesOf(role: Message['role'], blocks: Block[], client: Client): string[] {
  const write = (block: Block) => entryOf(role, block, client) ?? [];
  const results = blocks.filter(({ type }) => type === 'tool-result').flatMap(write);
  return [...results.sort(), ...blocks.filter(({ type }) => type !== 'tool-result').flatMap(write)];
}

function entryOf(role: Message['role'], block: Block, client: Client): string | null {
  switch (block.type) {
    case 'text': {
      const text = (role === 'user' ? client.typedText(block.text) : block.text).trim();
      return text === '' || block.injected ? null : `# ${role}\n${text}`;
    }
    case 'tool-use':
      // Its input came from the recording, and a client may write it back in another form.
      return `# call of ${block.name}`;
    case 'tool-result':
      return `# tool ${block.isError ? 'failure' : 'result'}\n${resultText(block.content, client)}`;
    case 'image':
    case 'document':
      return `# ${block.type} ${block.reference ?? hash('sha1', block.data ?? '')}`;
    default:
      return null;
  }
}

function resultText(content: Block[], client: Client): string {
  const text = textOf(content);
  // The subagent's own calls are matched, and the rest of its report is ids and timings.
  if (client.spawnedAgentOf?.(text)) return 'The report of a subagent.';
  return client.typedText(text).replace(VOLATILE, '…');
}
