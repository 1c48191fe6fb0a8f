import type { Client } from '../clients';
import { absolute, filesOf, targetOf } from '../clients/tools/target';
import { lineCountsOf, Printer } from '../code/prints';
import type { Checkout } from '../model/checkout';
import { textOf, type Block, type Message, type Reply, type ToolUseBlock } from '../model/message';
import { cutText, firstWords } from '../model/text';
import type { CallKind } from '../model/trace';
import type { WireCall } from '../model/wire';
import { maskSecretShapes } from '../secrets/shapes';
import { asObject, asString } from '../util/json';
import type { CallFacts, ToolUseFacts } from './facts';
import { fingerprintOf } from './labels';

const ERROR_LENGTH = 300;
const SUMMARY_LENGTH = 32_000;
/** In code mode a script names the tools that it calls. */
const MCP_MENTION = /\bmcp__([\w.-]+?)(?:__|(?![\w.-]))/g;

type Outcome = Pick<CallFacts, 'outcome' | 'error'>;

function failure(outcome: Outcome['outcome'], error: string | undefined): Outcome {
  return { outcome, error: error === undefined ? null : firstWords(error, ERROR_LENGTH) };
}

export function outcomeOf(wire: WireCall, reply: Reply | null, kind: CallKind): Outcome {
  if (!wire.end) return { outcome: 'running', error: null };

  const { ending, cause } = wire.end;
  const status = wire.response?.status ?? 0;
  if (ending === 'unreachable') return failure('error', cause);
  if (reply?.error) return failure('error', reply.error.message);
  if (status >= 400) return failure('error', `HTTP ${status}`);
  // A client may hang up as soon as it has read the last event, which is no abort.
  if (ending !== 'complete' && !(ending === 'aborted' && reply?.finished)) {
    return failure(ending, cause);
  }
  // The reply's ending may be in a gap of the record, and a transcript need not have it.
  const mayLackEnding = wire.gaps.length > 0 || !!wire.request.transcript;
  if (kind === 'other' || status !== 200 || reply?.finished || mayLackEnding) {
    return { outcome: 'ok', error: null };
  }
  const isEmpty = wire.responseBytes === 0;
  return failure('error', isEmpty ? 'The reply was empty.' : 'The reply had no ending.');
}

interface ReplySetting {
  client: Client;
  workspace: string | null;
  checkout: Checkout | undefined;
  /** The messages before the reply. Null while it is still arriving, when its edits may be cut short. */
  history: readonly Message[] | null;
}

export function toolUsesIn(blocks: Block[], setting: ReplySetting) {
  const { client, workspace, checkout, history } = setting;
  const folder = checkout?.folder ?? workspace;
  const isInWorktree = checkout && checkout.worktree !== checkout.repository;
  const printer = history && new Printer(history);
  return blocks.flatMap((toolUse, block): ToolUseFacts[] => {
    if (toolUse.type !== 'tool-use' || toolUse.runBy !== 'client') return [];
    const files = filesOf(toolUse, folder);
    const isEdit = printer !== null && files[0]?.action === 'change';
    const prints = isEdit ? printer.printsOf(toolUse) : [];
    for (const print of prints) print.path = absolute(print.path, folder);
    return [
      {
        wireId: toolUse.id,
        name: toolUse.name,
        block,
        target: targetOf(toolUse.input, files, isInWorktree ? checkout.worktree : workspace),
        files,
        ...(prints.length > 0 && { prints }),
        ...(isEdit && { lines: lineCountsOf(toolUse) }),
        spawn: client.spawnOf?.(toolUse) ?? null,
        closing: toolUse.name === client.closingTool,
        inputKey: inputKeyOf(toolUse),
      },
    ];
  });
}

/** A model words the description of a command anew each time. */
function inputKeyOf({ name, input }: ToolUseBlock): string {
  const fields = asObject(input);
  return fingerprintOf(JSON.stringify([name, fields ? { ...fields, description: null } : input]));
}

export function serversUsedIn(blocks: Block[]): string[] {
  return blocks.flatMap((block) => {
    if (block.type !== 'tool-use') return [];
    const named = `${block.namespace ?? ''} ${block.name} ${asString(block.input) ?? ''}`;
    return [...named.matchAll(MCP_MENTION)].map(([, server = '']) => server);
  });
}

export function previewOf(blocks: Block[]): string {
  const said = textOf(blocks.filter((block) => block.type === 'text'));
  return firstWords(said || (blocks.find((block) => block.type === 'reasoning')?.text ?? ''));
}

export function isCompactionBlock(block: Block): boolean {
  return block.type === 'unknown' && block.wireType === 'compaction';
}

export function summaryIn(blocks: Block[], kind: CallKind): string | null {
  const block = blocks.find(isCompactionBlock);
  const written = kind === 'compaction' ? textOf(blocks) : '';
  const text = block?.type === 'unknown' ? asString(asObject(block.raw)?.content) : written;
  return text ? maskSecretShapes(cutText(text, SUMMARY_LENGTH)) : null;
}
