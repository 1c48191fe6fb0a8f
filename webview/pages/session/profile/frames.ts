import { baseName } from '../../../../src/model/format';
import { COST_KINDS, type CostKind, type Source } from '../../../../src/model/profile';
import { groupBy } from '../../../../src/util/group-by';
import type { Selection } from '../selection';

/** A node of a flame graph, a treemap or their tables. */
export interface Frame<Item extends Source> {
  /** Its path from the root, so it survives a reload. */
  id: string;
  label: string;
  /** Null above the level of kinds. */
  kind: CostKind | null;
  value: number;
  /** All that lies under it, largest first. */
  items: Item[];
  children: Frame<Item>[];
}

export interface Level {
  key: string;
  label: string;
  kind: CostKind | null;
}

/** Kind, then tool or server, then file. Each tool call is a leaf of its own. */
export function levelsOf({ kind, group, name, toolCallId }: Source): Level[] {
  const levels = [{ key: kind as string, label: COST_KINDS[kind] as string, kind }];
  if (group) levels.push({ key: group, label: group, kind });
  if (name) levels.push({ key: `${name} ${toolCallId ?? ''}`, label: name, kind });
  return levels;
}

export function growFrames<Item extends Source>(
  label: string,
  items: readonly Item[],
  pathOf: (item: Item) => Level[],
  valueOf: (item: Item) => number,
): Frame<Item> {
  type Placed = { item: Item; path: Level[] };
  const grow = (id: string, level: Level, placed: Placed[], depth: number): Frame<Item> => {
    const deeper = placed.filter(({ path }) => path.length > depth);
    const children = [...groupBy(deeper, ({ path }) => path[depth]?.key)].map(([key, group]) => {
      return grow(`${id}\n${key ?? ''}`, group[0].path[depth] ?? level, group, depth + 1);
    });
    return {
      id,
      label: level.label,
      kind: level.kind,
      value: placed.reduce((sum, { item }) => sum + valueOf(item), 0),
      items: placed.map(({ item }) => item),
      children: children.sort((first, second) => second.value - first.value),
    };
  };
  const sorted = items.toSorted((first, second) => valueOf(second) - valueOf(first));
  const placed = sorted.map((item) => ({ item, path: pathOf(item) }));
  return grow('', { key: '', label, kind: null }, placed, 0);
}

/** The frames from the root down to the one with this id, as far as they exist. */
export function pathTo<Item extends Source>(root: Frame<Item>, id: string): Frame<Item>[] {
  const next = root.children.find((child) => `${id}\n`.startsWith(`${child.id}\n`));
  return next ? [root, ...pathTo(next, id)] : [root];
}

/** A tile has little room, and it is the end of a path or of a server's tool that tells it apart. */
export function shortLabel({ label, kind }: Pick<Level, 'label' | 'kind'>): string {
  if (kind === 'tools') return label.replace(/^mcp__.+?__/, '');
  return /^\S+\.\w+$/.test(label) ? baseName(label) : label;
}

export function paintOf(kind: CostKind | null): string {
  return kind === 'output' ? 'output' : `kind-${kind ?? 'none'}`;
}

export function originOf({ callId, toolCallId }: Source): Selection {
  return toolCallId === null ? { callId } : { toolCallId };
}

export function nameOf({ kind, group, name }: Source): string {
  if (kind === 'tools') return `Definition of ${name ?? 'a tool'}`;
  if (kind === 'reply' && group && !name) return `${group} calls`;
  if (kind === 'output' || kind === 'server')
    return [COST_KINDS[kind], group].filter(Boolean).join(': ');
  return [group, name].filter(Boolean).join(' ') || COST_KINDS[kind];
}
