import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { MIB } from '../../model/units';
import type { PackedNode } from '../../util/packed';

const LONGEST_KEY = 64;
/** A value that has been forgotten is only written again. */
const REMEMBERED_VALUES = 200_000;
const RECENT_TEXT_LENGTH = 8 * MIB;
const NODE_LENGTH = 16;

/** Stands for a value that has been packed, so that the value itself can be let go. */
export class Packed {
  constructor(readonly position: number) {}
}

/** Writes JSON as nodes, so that what repeats in it, as a conversation's history does, is there once. */
export class Packer {
  /** About the length of the nodes that wait to be taken. */
  length = 0;

  private nodes: PackedNode[] = [];
  private count = 0;
  private readonly objects = new WeakMap<object, number>();
  private readonly leaves = new LRUCache<string, number>({
    maxSize: REMEMBERED_VALUES,
    sizeCalculation: () => 1,
  });
  /** Saves taking the digest of a history's texts anew for each call. */
  private readonly recentTexts = new LRUCache<string, number>({
    maxSize: RECENT_TEXT_LENGTH,
    sizeCalculation: (_, text) => text.length,
  });

  /** An object is known again by its identity, and any other value by what it is. */
  pack(value: unknown): Packed {
    return new Packed(this.positionOf(value));
  }

  /** The nodes that were added since the last time. */
  take(): PackedNode[] {
    const { nodes } = this;
    [this.nodes, this.length] = [[], 0];
    return nodes;
  }

  private positionOf(value: unknown): number {
    if (value instanceof Packed) return value.position;
    if (typeof value === 'string' && value.length > LONGEST_KEY) {
      const position =
        this.recentTexts.get(value) ?? this.leaf(hash('sha256', value, 'base64'), value);
      this.recentTexts.set(value, position);
      return position;
    }
    if (typeof value !== 'object' || value === null) {
      const leaf = (value ?? null) as PackedNode;
      return this.leaf(JSON.stringify(leaf), leaf);
    }
    const position = this.objects.get(value) ?? this.add(this.membersOf(value));
    this.objects.set(value, position);
    return position;
  }

  private leaf(key: string, value: PackedNode): number {
    const position = this.leaves.get(key) ?? this.add(value);
    this.leaves.set(key, position);
    return position;
  }

  private membersOf(value: object): PackedNode {
    if (Array.isArray(value)) return value.map((item) => this.positionOf(item));
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(fields.map(([name, field]) => [name, this.positionOf(field)]));
  }

  private add(node: PackedNode): number {
    this.nodes.push(node);
    this.length +=
      NODE_LENGTH + (typeof node === 'string' || Array.isArray(node) ? node.length : 0);
    return this.count++;
  }
}
