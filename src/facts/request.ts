import { callerOf, productOf, versionOf, type Client, type Reading } from '../clients';
import { identityOf, parentIdentityOf, peerOf } from '../clients/identity';
import { typedTextsOf, userTextsOf } from '../clients/typed-text';
import type { Route } from '../dialects';
import { textOf, type Message, type Prompt } from '../model/message';
import { estimateTokens, firstWords } from '../model/text';
import { upstreamUrlOf, type RequestHead } from '../model/wire';
import type { RequestFacts, ResultFacts, Sender } from './facts';
import { findContinued, lineageOf, tailStart } from './lineage';

function senderOf(head: RequestHead, client: Client): Sender {
  const { headers, origin, transcript } = head;
  if (transcript) {
    const { clientVersion, identity, parentIdentity } = transcript;
    const unlinked = { peer: null, sourceKey: null, isDetached: false };
    return { client: client.name, clientVersion, identity, parentIdentity, ...unlinked };
  }
  const identity = identityOf(headers);
  const isDetached = client.isDetached?.(headers);
  return {
    client: client.name,
    clientVersion: versionOf(headers),
    identity,
    parentIdentity: parentIdentityOf(headers),
    peer: identity === null ? peerOf(head) : null,
    sourceKey:
      isDetached === undefined ? null : JSON.stringify([productOf(headers), origin?.id ?? null]),
    isDetached: isDetached ?? false,
  };
}

/** What a request says with no body to go by. */
export function headFacts(head: RequestHead, route: Route | null): RequestFacts {
  const facts: RequestFacts = {
    kind: 'step',
    isProbe: false,
    workspace: (head.transcript ?? head.origin)?.workspace ?? null,
    historyHash: null,
    continues: null,
    parentKey: null,
    offers: [],
    typed: [],
    firstTyped: null,
    lastTyped: null,
    taskTexts: [],
    results: [],
    ...senderOf(head, callerOf(head)),
  };
  if (route?.generation) return facts;
  const { pathname } = new URL(upstreamUrlOf(head));
  return {
    ...facts,
    kind: 'other',
    purpose: route ? 'token count' : firstWords(`${head.method} ${pathname}`),
    isProbe: !route && (head.method === 'HEAD' || pathname.endsWith('/models')),
  };
}

/** Reads the requests of one journal, given in order of start. */
export class RequestReader {
  workspace: string | null = null;
  private readonly callIdsByKey = new Map<string, string>();
  /** The hashes of the messages whose tool results have been read. */
  private readonly answered = new Set<string>();

  /** Lets later requests find a call. */
  file(callId: string, keys: readonly string[]): void {
    for (const key of keys) this.callIdsByKey.set(key, callId);
  }

  read(head: RequestHead, route: Route | null, prompt: Prompt | null): RequestFacts {
    const facts = headFacts(head, route);
    if (!prompt) return facts;
    const lineage = lineageOf(prompt);
    facts.parentKey = lineage.parentKey;
    if (facts.kind === 'other') return facts;

    const client = callerOf(head);
    const reading = readingOf(head, prompt, client);
    const continued = findContinued(lineage, (key) => this.callIdsByKey.get(key));
    Object.assign(facts, reading);
    facts.historyHash = `${prompt.previousResponseId ?? ''}:${lineage.prefixes.at(-1) ?? ''}`;
    facts.continues = continued?.target ?? null;
    if (reading.kind === 'step' || reading.mayBeContinued) facts.offers = lineage.offers;
    if (reading.kind === 'side') return facts;

    const { messages } = prompt;
    const shared = continued?.shared ?? 0;
    const tailAt = Math.max(shared, tailStart(messages));
    const tail = messages.slice(tailAt);
    const mayHoldPrompt = client.mayHoldPrompt?.(tail) !== false;
    facts.typed = mayHoldPrompt ? tail.flatMap((message) => typedIn(message, client)) : [];
    facts.results = this.resultsOf(messages, shared, tailAt, client);
    if (client.canRewind && facts.typed.length > 0) {
      // An edited history also continues an early call, but holds the later replies too.
      const between = messages.slice(shared, tailAt);
      facts.mayRewind = shared > 0 ? between.every(({ role }) => role !== 'user') : tailAt === 0;
    }
    if (shared > 0) return facts;

    const hasTyped = (message: Message) => typedTextsOf(message, client).size > 0;
    facts.firstTyped = typedIn(messages.find(hasTyped), client)[0] ?? null;
    facts.lastTyped = typedIn(messages.findLast(hasTyped), client).at(-1) ?? null;
    facts.taskTexts = tail.flatMap(userTextsOf).map(({ text }) => text);
    facts.taskTexts.reverse();
    if (this.workspace === null) facts.workspace ??= client.workspaceOf?.(prompt) ?? null;
    return facts;
  }

  /** A rewritten history shares no beginning with the last, but most of its results are old. */
  private resultsOf(messages: Message[], shared: number, tailAt: number, client: Client) {
    const results: ResultFacts[] = [];
    for (const [at, message] of messages.entries()) {
      const isOld = at < shared || (shared === 0 && at < tailAt && this.answered.has(message.hash));
      if (isOld || message.role === 'assistant') continue;
      this.answered.add(message.hash);
      results.push(...resultsIn(message, at, client));
    }
    return results;
  }
}

function readingOf({ headers, transcript }: RequestHead, prompt: Prompt, client: Client): Reading {
  // With no tools to go by, a client would search the whole history for signs of a side call.
  if (transcript?.reading.kind === 'step') return { ...transcript.reading, kind: 'step' };
  const reading = client.read(headers, prompt);
  if (!transcript) return reading;
  const { kind = reading.kind, ...noted } = transcript.reading;
  return { ...(kind === reading.kind && reading), ...noted, kind };
}

function typedIn(message: Message | undefined, client: Client): string[] {
  const texts = message ? [...typedTextsOf(message, client).values()] : [];
  return texts.map((text) => firstWords(text));
}

function resultsIn({ blocks }: Message, messageAt: number, client: Client): ResultFacts[] {
  return blocks.flatMap((block, at): ResultFacts[] => {
    if (block.type !== 'tool-result') return [];
    const text = textOf(block.content);
    return [
      {
        wireId: block.toolUseId,
        name: block.name ?? null,
        place: [messageAt, at],
        isError: block.isError || client.isFailure?.(text) === true,
        ...(client.isDeclined?.(text) && { isDeclined: true }),
        tokens: estimateTokens(block.content),
        spawnedAgent: client.spawnedAgentOf?.(text) ?? null,
      },
    ];
  });
}
