import type { Client } from '../clients';
import { typedTextsOf } from '../clients/typed-text';
import { cacheSettingsOf, implicitTtl } from '../dialects/cache';
import type { Block, Message, Prompt, ToolDefinition } from '../model/message';
import { headerValue, type RequestHead } from '../model/wire';
import { compacted } from '../util/compacted';
import { asObject } from '../util/json';
import { encodeRuns } from '../util/runs';
import { Contents, toolContent } from './contents';
import type { BlockFacts, CacheTerms, ContentTable, ContextFacts } from './facts';
import { fingerprintOf } from './labels';
import { isHeldByServer } from './lineage';
import { isCompactionBlock } from './reply';

/** What the blocks of one call are read against. */
export interface CallSetting {
  client: Client;
  tools: readonly ToolDefinition[];
  workspace: string | null;
}

/** Numbers the content of one journal. A block is read once, however many calls resend it. */
export class ContextReader {
  private readonly contents = new Contents();
  private readonly blockNumbers = new Map<string, number>();
  private readonly messageNumbers = new Map<string, number>();

  constructor(
    private readonly table: ContentTable,
    /** Sees each new block, and says whether it may hold a secret. */
    private readonly noteBlock: (block: Block) => boolean,
  ) {
    for (const [number, { key }] of table.messages.entries()) this.messageNumbers.set(key, number);
    for (const [number, block] of table.blocks.entries()) {
      this.blockNumbers.set(block.key, number);
      this.contents.note(block);
    }
  }

  read(prompt: Prompt, { headers }: RequestHead, setting: CallSetting): ContextFacts {
    const { messages } = prompt;
    const numbers = (list: Message[], inSystemPrompt: boolean) =>
      encodeRuns(list.map((message) => this.messageNumber(message, inSystemPrompt, setting)));
    const loadedTools = prompt.tools.filter(({ deferred }) => !deferred);
    const isHeld = isHeldByServer(prompt);
    const firstSaid = isHeld ? messages.findIndex(({ role }) => role !== 'system') : 0;
    return {
      tools: encodeRuns(loadedTools.map((tool) => this.toolNumber(tool))),
      system: numbers(prompt.system, true),
      preamble: numbers(messages.slice(0, Math.max(0, firstSaid)), true),
      messages: numbers(messages, false),
      firstLiveMessage: firstLiveMessage(prompt),
      isHeldByServer: isHeld,
      terms: cacheTermsOf(prompt),
      hasLongWindow: !!headerValue(headers, 'anthropic-beta')?.includes('context-1m'),
    };
  }

  /** A reply has the numbers that the next request will carry it under. */
  readReply(blocks: Block[], setting: CallSetting): number[] {
    return this.blockNumbersOf({ role: 'assistant', blocks, hash: '' }, false, setting);
  }

  private toolNumber(tool: ToolDefinition): number {
    const key = tool.hash;
    const known = this.blockNumbers.get(key);
    return known ?? this.addBlock({ key, fromModel: false, contents: [toolContent(tool)] });
  }

  private messageNumber(message: Message, inSystemPrompt: boolean, setting: CallSetting): number {
    const key = inSystemPrompt ? `system ${message.hash}` : message.hash;
    let number = this.messageNumbers.get(key);
    if (number === undefined) {
      const blocks = this.blockNumbersOf(message, inSystemPrompt, setting);
      number = this.table.messages.push({ key, blocks }) - 1;
      this.messageNumbers.set(key, number);
    }
    return number;
  }

  private blockNumbersOf(message: Message, inSystemPrompt: boolean, setting: CallSetting) {
    const { role } = message;
    const typedTexts = typedTextsOf(message, setting.client);
    return message.blocks.map((block) => {
      const key = fingerprintOf(JSON.stringify([role, inSystemPrompt, block]));
      const known = this.blockNumbers.get(key);
      if (known !== undefined) return known;
      const mayHoldSecret = this.noteBlock(block);
      const typed = typedTexts.get(block) ?? '';
      const around = { ...setting, role, inSystemPrompt, typed, mayHoldSecret };
      return this.addBlock({
        key,
        fromModel: role === 'assistant',
        ...this.contents.of(block, around),
      });
    });
  }

  private addBlock(read: BlockFacts): number {
    const block = compacted(read);
    const number = this.table.blocks.push(block) - 1;
    this.blockNumbers.set(block.key, number);
    this.contents.note(block);
    return number;
  }
}

/** Anthropic ignores all that comes before its own latest summary. */
function firstLiveMessage({ messages, settings }: Prompt): number {
  if (!asObject(settings.context_management)) return 0;
  const summaryAt = messages.findLastIndex(({ blocks }) => blocks.some(isCompactionBlock));
  return Math.max(0, summaryAt);
}

function cacheTermsOf(prompt: Prompt): CacheTerms {
  const marker = prompt.cacheMarkers.at(-1);
  const markedMessage = marker?.section === 'messages' ? marker.index : -1;
  return {
    lastMarker: marker ? markedMessage : null,
    ttlMs: marker?.ttlMs ?? implicitTtl(prompt),
    settings: cacheSettingsOf(prompt),
  };
}
