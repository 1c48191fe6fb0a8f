import type { BlockPlace, Content } from '../facts/facts';
import { COST_KINDS, type Source } from '../model/profile';

export type Section = 'tools' | 'system' | 'messages';

/** One copy of some content, the same object in every call that carries it. */
export interface Piece extends Content {
  /** Counts the session's pieces from 0. */
  index: number;
  /** That of its block, which is equal for the same block in any session. */
  key: string;
  section: Section;
  fromModel: boolean;
  /** The call that first held it, and where in that call's messages. */
  callId: string;
  place: BlockPlace | null;
}

/** Whether one list of pieces begins with all of another. */
export function startsWith(pieces: readonly Piece[], start: readonly Piece[]): boolean {
  return sharedLength(pieces, start) === start.length;
}

export function sharedLength(first: readonly Piece[], second: readonly Piece[]): number {
  const most = Math.min(first.length, second.length);
  let length = 0;
  while (length < most && first[length] === second[length]) length++;
  return length;
}

/** From the general to the particular: "Tool results", "Read", "package-lock.json". */
export function pathOf({ kind, group, name }: Pick<Source, 'kind' | 'group' | 'name'>): string[] {
  return [COST_KINDS[kind], group, name].flatMap((part) => (part ? part : []));
}
