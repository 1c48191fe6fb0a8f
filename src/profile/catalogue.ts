import type { BlockFacts, BlockPlace, Content, ContentTable } from '../facts/facts';
import type { Piece, Section } from './piece';

/** A block or a tool. A prompt may hold it more than once, and each copy has pieces of its own. */
interface Entry {
  block: BlockFacts;
  copies: Piece[][];
  /** How many copies the context numbered `usedIn` holds so far. */
  used: number;
  usedIn: number;
}

/** Every piece of one session, whichever of its journals numbered it. */
export class Catalogue {
  readonly pieces: Piece[] = [];
  private readonly entries = new Map<string, Entry>();
  /** By the first piece of each copy. */
  private readonly owners = new Map<Piece, Entry>();
  private table: ContentTable = { blocks: [], messages: [] };
  private context = { number: 0, callId: '' };

  /** Starts a call's context. Its parts are then asked for in the order that they are cached. */
  begin(callId: string, table: ContentTable): void {
    this.context = { number: this.context.number + 1, callId };
    this.table = table;
  }

  /** Blocks that stand in no message of the request: its tools, or its reply. */
  blocks(section: Section, numbers: readonly number[]): Piece[] {
    return numbers.flatMap((number) => this.nextCopy(this.table.blocks[number], section, null));
  }

  messages(section: Section, numbers: readonly number[], from = 0): Piece[] {
    const { blocks, messages } = this.table;
    const pieces: Piece[] = [];
    numbers.forEach((number, at) => {
      if (at < from) return;
      messages[number]?.blocks.forEach((block, place) => {
        for (const piece of this.nextCopy(blocks[block], section, [at, place])) pieces.push(piece);
      });
    });
    return pieces;
  }

  /** Counts in the history that the server holds for a request, so that new copies stay new. */
  inherit(pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      const entry = this.owners.get(piece);
      if (entry) this.countCopy(entry);
    }
  }

  /** Stands for tokens that were billed and that no recorded request shows. */
  unseen(name: string, owner = this.context.callId, section: Section = 'messages'): Piece[] {
    const content: Content = { kind: 'unseen', group: null, name, estimate: 1, opaque: true };
    const block = { key: `unseen ${owner}`, fromModel: false, contents: [content] };
    return this.nextCopy(block, section, null);
  }

  private countCopy(entry: Entry): number {
    if (entry.usedIn !== this.context.number) entry.used = 0;
    entry.usedIn = this.context.number;
    return entry.used++;
  }

  private nextCopy(block: BlockFacts | undefined, section: Section, place: BlockPlace | null) {
    if (!block) return [];
    let entry = this.entries.get(block.key);
    if (!entry) {
      entry = { block, copies: [], used: 0, usedIn: 0 };
      this.entries.set(block.key, entry);
    }
    return (entry.copies[this.countCopy(entry)] ??= this.createCopy(entry, section, place));
  }

  private createCopy(entry: Entry, section: Section, place: BlockPlace | null): Piece[] {
    const { key, fromModel, contents } = entry.block;
    const origin = { key, section, place, fromModel, callId: this.context.callId };
    const copy = contents.map((content, at): Piece => {
      return { index: this.pieces.length + at, ...origin, ...content };
    });
    this.pieces.push(...copy);
    if (copy[0]) this.owners.set(copy[0], entry);
    return copy;
  }
}
