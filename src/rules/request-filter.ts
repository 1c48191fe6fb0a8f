import { clientOf, isSubscription } from '../clients';
import { parseFilter, type Term } from '../filter';
import { textOf, type Block, type Prompt } from '../model/message';
import type { RuledCall } from './call';

/** What a request adds to the conversation: the blocks that follow the last reply. */
function newBlocks({ messages }: Prompt): Block[] {
  const start = messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  return messages.slice(start).flatMap(({ blocks }) => blocks);
}

/** The tools whose results a request brings. */
function answeredTools(prompt: Prompt): string[] {
  const uses = prompt.messages.flatMap(({ blocks }) => blocks.filter((b) => b.type === 'tool-use'));
  return newBlocks(prompt)
    .filter((block) => block.type === 'tool-result')
    .map(({ name, toolUseId }) => name ?? uses.findLast(({ id }) => id === toolUseId)?.name ?? '');
}

/** The texts that a term of this key is looked for in. */
function valuesOf(key: Term['key'], call: RuledCall): string[] {
  const { headers, origin, url } = call.head;
  switch (key) {
    case 'text':
      return call.prompt ? [textOf(newBlocks(call.prompt))] : [];
    case 'tool':
      return call.prompt ? answeredTools(call.prompt) : [];
    case 'model':
      return [call.model ?? ''];
    case 'client':
      return [clientOf(headers).name];
    case 'workspace':
      return [
        origin?.workspace ?? (call.prompt && clientOf(headers).workspaceOf?.(call.prompt)) ?? '',
      ];
    case 'header':
      return headers.map(([name, value]) => `${name}=${value}`);
    case 'upstream':
      return [new URL(url).host];
    case 'billing':
      return [isSubscription(headers) ? 'subscription' : 'metered'];
    default:
      return [];
  }
}

/** Whether a request meets a filter that the configuration has accepted. */
export function meetsFilter(call: RuledCall, query: string): boolean {
  return parseFilter(query).every((term) => {
    const wanted = 'word' in term ? term.word : 'text' in term ? term.text : '';
    const isMet = valuesOf(term.key, call).some((value) => value.toLowerCase().includes(wanted));
    return isMet !== term.negated;
  });
}
