import type { Client } from '../clients';
import { typedTextsOf } from '../clients/typed-text';
import type { ConversationEntry } from '../model/api';
import type { Block, Message, TextBlock, ToolResultBlock, ToolUseBlock } from '../model/message';

type ToolEntry = Extract<ConversationEntry, { type: 'tool' }>;

/** Tells the messages and reply of one call as a reader would: who said what, in order. */
export class Narrator {
  readonly entries: ConversationEntry[] = [];
  private readonly unanswered: { wireId: string | null; entry: ToolEntry }[] = [];

  constructor(
    private readonly callId: string,
    private readonly client: Client,
  ) {}

  /** A result is told with its tool call, so one whose call is not among these is left out. */
  tellMessages(messages: readonly Message[]): void {
    for (const message of messages) {
      const userMaySpeak =
        message.role === 'user' && this.client.mayHoldPrompt?.([message]) !== false;
      const typed = typedTextsOf(message, this.client);
      for (const block of message.blocks) {
        if (message.role === 'assistant') this.tellSaid(block);
        else if (block.type === 'tool-result') this.tellResult(block);
        else if (!userMaySpeak || block.type === 'unknown') this.add('injected', block);
        else if (block.type === 'text') this.tellUserText(block, typed.get(block));
        else this.add('prompt', block);
      }
    }
  }

  tellSaid(block: Block): void {
    if (block.type === 'tool-use' && block.runBy === 'client') {
      this.unanswered.push({ wireId: block.id, entry: this.tellTool(block, null, null) });
    } else {
      this.add('reply', block);
    }
  }

  tellTool(use: ToolUseBlock, toolCallId: string | null, result: Block[] | null, isError = false) {
    const { name, input } = use;
    const { callId } = this;
    const entry: ToolEntry = { type: 'tool', callId, toolCallId, name, input, result, isError };
    this.entries.push(entry);
    return entry;
  }

  tellCompaction(summary: Block[]): void {
    this.entries.push({ type: 'compaction', callId: this.callId, blocks: summary });
  }

  private tellUserText(block: TextBlock, typed = ''): void {
    const injected = block.text.replace(typed, '').trim();
    if (injected !== '') this.add('injected', { type: 'text', text: injected });
    if (typed !== '') this.add('prompt', { type: 'text', text: typed });
  }

  private tellResult(result: ToolResultBlock): void {
    const at = this.unanswered.findIndex(({ wireId, entry }) =>
      wireId && result.toolUseId ? wireId === result.toolUseId : entry.name === result.name,
    );
    const [asked] = at < 0 ? [] : this.unanswered.splice(at, 1);
    if (asked) Object.assign(asked.entry, { result: result.content, isError: result.isError });
  }

  /** Consecutive blocks of one speaker make one entry, whatever messages they came in. */
  private add(type: 'prompt' | 'injected' | 'reply', block: Block): void {
    const last = this.entries.at(-1);
    if (last?.type === type) last.blocks.push(block);
    else this.entries.push({ type, callId: this.callId, blocks: [block] });
  }
}
