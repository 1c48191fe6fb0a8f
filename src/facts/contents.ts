import { splitInstructionFiles } from '../clients/instruction-files';
import { withoutElements } from '../clients/prompt-text';
import { filesOf, shortPath, targetOf } from '../clients/tools/target';
import {
  textOf,
  type Block,
  type Message,
  type ToolDefinition,
  type ToolResultBlock,
  type ToolUseBlock,
  type UnknownBlock,
} from '../model/message';
import type { PieceKind } from '../model/profile';
import { estimateText, estimateTokens } from '../model/text';
import type { Tokens } from '../model/units';
import { findSecretShapes } from '../secrets/shapes';
import { asObject, asString } from '../util/json';
import type { BlockFacts, Content, SeenSecret } from './facts';
import { fingerprintOf, labelOf } from './labels';

const MCP_PREFIX = /^mcp__(.+?)(?:__|$)/;
/** Stands in for what is encrypted, until a usage delta says better. */
const OPAQUE_TOKENS: Tokens = 50;
/** Numbers and ids, which differ between two runs of a command that fails in the same way. */
const VARYING = /\b[a-f]{0,16}\d\w*/g;

export interface Surroundings {
  role: Message['role'];
  inSystemPrompt: boolean;
  workspace: string | null;
  /** What the user typed in the block. */
  typed: string;
  /** The tools of the request, among which a search may have loaded a deferred one. */
  tools: readonly ToolDefinition[];
}

function secretsIn(text: string): SeenSecret[] | undefined {
  const shapes = findSecretShapes(text).filter(({ sure }) => sure);
  if (shapes.length === 0) return undefined;
  return shapes.map(({ kind, prefix, start, end }) => ({
    kind,
    masked: structuredClone(`${prefix}********`),
    fingerprint: fingerprintOf(text.slice(start, end)),
  }));
}

function textContent(kind: PieceKind, text: string, name: string | null): Content[] {
  if (text.trim() === '') return [];
  return [{ kind, group: null, name, estimate: estimateText(text), secrets: secretsIn(text) }];
}

export function toolContent({ name, group, definition }: ToolDefinition): Content {
  const isHosted = definition.type === 'mcp' || definition.type === 'mcp_toolset';
  const server = MCP_PREFIX.exec(name)?.[1] ?? MCP_PREFIX.exec(group ?? '')?.[1];
  return {
    kind: 'tools',
    group: labelOf(server ?? group ?? 'built in'),
    name: labelOf(name),
    estimate: estimateText(JSON.stringify(definition)),
    // The provider fetches a hosted server's tools itself, so they are not on the wire.
    server: isHosted ? undefined : server,
  };
}

/** Says what the blocks of one journal are. A result is named after the use that it answers. */
export class Contents {
  private readonly uses = new Map<string, Pick<Content, 'group' | 'name'>>();

  noteUse({ id, group, name }: NonNullable<BlockFacts['use']>): void {
    this.uses.set(id, { group, name });
  }

  of(block: Block, around: Surroundings): Pick<BlockFacts, 'contents' | 'use'> {
    const contents = this.contentsOf(block, around);
    if (block.type !== 'tool-use' || block.id === null) return { contents };
    const { workspace } = around;
    const target = targetOf(block.input, filesOf(block, workspace), workspace);
    const use = { id: block.id, group: labelOf(block.name), name: labelOf(target) || null };
    this.noteUse(use);
    return { contents, use };
  }

  private contentsOf(block: Block, around: Surroundings): Content[] {
    switch (block.type) {
      case 'text':
        return this.text(block.text, around);
      case 'reasoning': {
        const estimate = estimateText(block.text) || OPAQUE_TOKENS;
        // What is shown is a summary at best; the model may be given all that it thought.
        return [{ kind: 'reasoning', group: null, name: null, estimate, opaque: true }];
      }
      case 'image':
      case 'document': {
        const name = labelOf(block.mediaType ?? block.type);
        return [
          { kind: 'image', group: null, name, estimate: estimateTokens([block]), opaque: true },
        ];
      }
      case 'tool-use':
        return [this.toolUse(block)];
      case 'tool-result':
        return this.toolResult(block, around);
      case 'unknown':
        return [unknownContent(block, around)];
    }
  }

  private text(text: string, { role, inSystemPrompt, typed, workspace }: Surroundings): Content[] {
    if (role === 'assistant') return textContent('reply', text, null);
    const { files, rest } = splitInstructionFiles(text.replace(typed, ''));
    const opening = labelOf(rest.replace(/^\s*<system-reminder>/, ''));
    return [
      ...textContent(inSystemPrompt ? 'system' : 'injected', rest, opening),
      ...files.flatMap(({ path, text }) => {
        return textContent('instructions', text, labelOf(shortPath(path, workspace)));
      }),
      ...textContent('user', typed, labelOf(typed)),
    ];
  }

  private toolUse(block: ToolUseBlock): Content {
    const group = labelOf(block.name);
    const input = JSON.stringify(block.input);
    const estimate = estimateText(block.name + input);
    return { kind: 'reply', group, name: null, estimate, secrets: secretsIn(input) };
  }

  private toolResult(block: ToolResultBlock, around: Surroundings): Content[] {
    const { toolUseId, content } = block;
    const use = (toolUseId && this.uses.get(toolUseId)) || {
      group: block.name ?? null,
      name: null,
    };
    const isOwnPiece = (inner: Block) =>
      inner.type === 'image' || inner.type === 'document' || !!loadedTool(inner, around);
    const body = content.filter((inner) => !isOwnPiece(inner));
    const text = textOf(body);
    const own = withoutElements(text, ['system-reminder']);
    const result: Content = {
      kind: 'result',
      ...use,
      estimate: Math.max(1, estimateTokens(body)),
      toolUseId,
      result: { text: fingerprintOf(own), wording: fingerprintOf(own.replace(VARYING, '')) },
      secrets: secretsIn(text),
    };
    const others = content.filter(isOwnPiece).flatMap((inner) => this.contentsOf(inner, around));
    return [
      result,
      ...others.map((it) => (it.kind === 'image' ? { ...it, ...use, toolUseId } : it)),
    ];
  }
}

/** The deferred tool that a search result puts into the context. */
function loadedTool(block: Block, { tools }: Surroundings): ToolDefinition | undefined {
  if (block.type !== 'unknown' || block.wireType !== 'tool_reference') return undefined;
  const name = asString(asObject(block.raw)?.tool_name);
  return tools.find((tool) => tool.deferred && tool.name === name);
}

function unknownContent(block: UnknownBlock, around: Surroundings): Content {
  const loaded = loadedTool(block, around);
  if (loaded) return toolContent(loaded);
  const kind = around.role === 'assistant' ? 'reply' : 'injected';
  const name = labelOf(block.wireType);
  return { kind, group: null, name, estimate: estimateTokens([block]), opaque: true };
}
