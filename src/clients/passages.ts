import type { Owner } from '../model/subjects';

/** What earlier texts of the same conversation have shown. */
export interface Seen {
  servers: ReadonlySet<string>;
  /** The owner of the block just before this one. */
  lastOwner: Owner | undefined;
}

/** A kind of text that a client adds to a prompt. It runs from its opening line to the next one. */
export interface Passage {
  opening: RegExp;
  /** Without one, the text is the client's own. */
  owner?(opening: RegExpExecArray, seen: Seen): Owner | undefined;
  /** In a list, the owner of the entry that a line begins, if it begins one. */
  entry?(line: string, seen: Seen): Owner | undefined;
  /** The user called on its owner by name. */
  isUse?: boolean;
}

export interface TextPart {
  text: string;
  owner?: Owner;
  isUse?: boolean;
}

/** An opening or an entry shows within this much of its line. */
const LINE_START = 600;

/** Splits a text that a client wrote by whose it is. The client's own text comes first. */
export function splitByOwner(text: string, passages: readonly Passage[], before: Seen): TextPart[] {
  const own: TextPart = { text: '' };
  const parts = [own];
  const servers = new Set(before.servers);
  const seen = { ...before, servers };
  let part = own;
  let list: Passage | undefined;

  function switchTo(owner: Owner | undefined, isUse?: boolean): void {
    if (owner?.kind === 'mcp-server') servers.add(owner.name);
    const known = parts.find(
      (it) => it.owner?.kind === owner?.kind && it.owner?.name === owner?.name,
    );
    part = known ?? { text: '', owner, isUse };
    if (!known) parts.push(part);
  }

  for (const line of text.split(/(?<=\n)/)) {
    const start = line.slice(0, LINE_START).trimEnd();
    const passage = passages.find(({ opening }) => opening.test(start));
    const opening = passage?.opening.exec(start);
    if (passage && opening) {
      list = passage;
      switchTo(passage.owner?.(opening, seen), passage.isUse);
    } else {
      const entry = list?.entry?.(start, seen);
      if (entry) switchTo(entry);
    }
    part.text += line;
  }
  return parts;
}

/** For a pattern whose first group is the name. */
export function named(kind: Owner['kind'], pattern: RegExp) {
  return (line: string): Owner | undefined => {
    const name = pattern.exec(line)?.[1];
    return name === undefined ? undefined : { kind, name };
  };
}
