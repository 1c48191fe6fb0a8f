import type { Client } from '../clients';
import { splitInstructionFiles, type InstructionFile } from '../clients/instruction-files';
import { splitByOwner } from '../clients/passages';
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
import { sectionsOf } from '../model/sections';
import { SUBJECT_KINDS, type Owner } from '../model/subjects';
import { estimateText, estimateTokens } from '../model/text';
import type { Tokens } from '../model/units';
import { findSecretShapes } from '../secrets/shapes';
import { asObject, asString } from '../util/json';
import type { BlockFacts, Content, SeenSecret } from './facts';
import { fingerprintOf, labelOf } from './labels';
import { ownersOf } from './owners';

const MCP_PREFIX = /^mcp__(.+?)(?:__|$)/;
/** Stands in for what is encrypted, until a usage delta says better. */
const OPAQUE_TOKENS: Tokens = 50;
/** Numbers and ids, which differ between two runs of a command that fails in the same way. */
const VARYING = /\b[a-f]{0,16}\d\w*/g;
const REMINDER = '<system-reminder>';
const OPENING_TAG = /^\s*<system-reminder>/;

export interface Surroundings {
  client: Client;
  role: Message['role'];
  inSystemPrompt: boolean;
  workspace: string | null;
  /** What the user typed in the block. */
  typed: string;
  /** The tools of the request, among which a search may have loaded a deferred one. */
  tools: readonly ToolDefinition[];
  /** False spares the search of each part of the block. */
  mayHoldSecret: boolean;
}

function secretsIn(text: string, { mayHoldSecret }: Surroundings): SeenSecret[] | undefined {
  const shapes = mayHoldSecret ? findSecretShapes(text).filter(({ sure }) => sure) : [];
  if (shapes.length === 0) return undefined;
  return shapes.map(({ kind, prefix, start, end }) => ({
    kind,
    masked: `${prefix}********`,
    fingerprint: fingerprintOf(text.slice(start, end)),
  }));
}

type Described = Pick<Content, 'kind'> & Partial<Content>;

function textContent(text: string, around: Surroundings, described: Described): Content[] {
  if (text.trim() === '') return [];
  const [estimate, secrets] = [estimateText(text), secretsIn(text, around)];
  return [{ group: null, name: null, estimate, secrets, ...described }];
}

function instructionsIn(file: InstructionFile, around: Surroundings): Content[] {
  const { path, preface } = file;
  const name = labelOf(shortPath(path, around.workspace));
  return sectionsOf(file.text).flatMap(({ heading, text }, at) => {
    return textContent(at === 0 ? preface + text : text, around, {
      kind: 'instructions',
      name,
      owner: { kind: 'instructions', name: path, heading: heading && labelOf(heading) },
      fingerprint: fingerprintOf(text.trimEnd()),
    });
  });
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
    owner: server === undefined ? undefined : { kind: 'mcp-server', name: labelOf(server) },
  };
}

/** Says what the blocks of one journal are. A result is named after the use that it answers. */
export class Contents {
  private readonly uses = new Map<string, Pick<Content, 'group' | 'name' | 'owner'>>();
  private readonly servers = new Set<string>();
  private lastOwner: Owner | undefined;

  /** Takes every block in the order of the journal, since later ones are read against it. */
  note({ use, contents }: BlockFacts): void {
    if (use) this.uses.set(use.id, { group: use.group, name: use.name, owner: use.owner });
    for (const { owner } of contents)
      if (owner?.kind === 'mcp-server') this.servers.add(owner.name);
    this.lastOwner = contents.find(({ owner }) => owner)?.owner;
  }

  of(block: Block, around: Surroundings): Pick<BlockFacts, 'contents' | 'use'> {
    const contents = this.contentsOf(block, around);
    if (block.type !== 'tool-use' || block.id === null) return { contents };
    const { workspace } = around;
    const name = labelOf(targetOf(block.input, filesOf(block, workspace), workspace)) || null;
    const use = { id: block.id, group: labelOf(block.name), name, owner: contents[0]?.owner };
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
        return this.toolUse(block, around);
      case 'tool-result':
        return this.toolResult(block, around);
      case 'unknown':
        return [unknownContent(block, around)];
    }
  }

  private text(text: string, around: Surroundings): Content[] {
    const { role, typed } = around;
    if (role === 'assistant') return textContent(text, around, { kind: 'reply' });
    return [
      ...this.clientText(text.replace(typed, ''), around),
      ...textContent(typed, around, { kind: 'user', name: labelOf(typed) }),
    ];
  }

  private clientText(whole: string, around: Surroundings): Content[] {
    const { client, inSystemPrompt, workspace } = around;
    const { files, rest } = splitInstructionFiles(whole);
    const { servers, lastOwner } = this;
    const parts = splitByOwner(rest, client.passages ?? [], { servers, lastOwner });
    const kind = inSystemPrompt ? 'system' : 'injected';
    return [
      ...parts.flatMap(({ text, owner, isUse }) => {
        if (!owner) {
          return textContent(text, around, { kind, name: labelOf(text.replace(OPENING_TAG, '')) });
        }
        const group = owner.kind === 'client' ? null : SUBJECT_KINDS[owner.kind];
        const name = labelOf(shortPath(owner.name, workspace));
        return textContent(text, around, { kind, group, name, owner, isUse });
      }),
      ...files.flatMap((file) => instructionsIn(file, around)),
    ];
  }

  private toolUse(block: ToolUseBlock, around: Surroundings): Content[] {
    const group = labelOf(block.name);
    const input = JSON.stringify(block.input);
    const owners = ownersOf(block, around.client, around.workspace);
    const estimate = Math.ceil(estimateText(block.name + input) / owners.length);
    return owners.map((owner, at) => {
      const secrets = at === 0 ? secretsIn(input, around) : undefined;
      return { kind: 'reply', group, name: null, owner, isUse: true, estimate, secrets };
    });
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
    // Some models get a hook's output or a folder's instructions appended to a result.
    const appended = text.includes(`\n${REMINDER}`)
      ? text.slice(text.indexOf(`\n${REMINDER}`))
      : '';
    const added = appended ? this.clientText(appended, around).filter(({ owner }) => owner) : [];
    const addedTokens = added.reduce((sum, { estimate }) => sum + estimate, 0);
    const hasFailed = block.isError || around.client.isFailure?.(text) === true;
    const wording = hasFailed ? fingerprintOf(own.replace(VARYING, '')) : undefined;
    const result: Content = {
      kind: 'result',
      ...use,
      estimate: Math.max(1, estimateTokens(body) - addedTokens),
      toolUseId,
      result: { text: fingerprintOf(own), wording },
      secrets: secretsIn(text, around),
    };
    const others = content.filter(isOwnPiece).flatMap((inner) => this.contentsOf(inner, around));
    return [
      result,
      ...added.map((it) => ({ ...it, secrets: undefined })),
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
