import { diffArrays } from 'diff';
import { oneLine } from '../model/format';
import type { Prompt } from '../model/message';
import type { MissCause } from '../model/profile';
import { promptSections } from '../trace/prompt-text';

/** A word, a time or an id. Scripts without spaces go a character at a time. */
const WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_:*-]{1,40}\s*|.\s*/gsu;
/** How far past the first difference the end of it is looked for. */
const SEARCHED_WORDS = 200;
const QUOTED_WORDS = 12;
const CONTEXT_WORDS = 4;
/** Changes with fewer equal words between them are read as one. */
const LEAST_GAP = 3;

function quoted(words: string[]): string {
  const rest = words.length > QUOTED_WORDS ? '…' : '';
  return `“${oneLine(words.slice(0, QUOTED_WORDS).join('')).trim()}${rest}”`;
}

function isSameWord(first = '', second = ''): boolean {
  return first.trimEnd() === second.trimEnd();
}

/** The first stretch in which two texts differ, as a sentence. Null if only their spacing does. */
export function changedWords(before: string, after: string): string | null {
  const [old, now]: [string[], string[]] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  let shared = 0;
  while (shared < old.length && shared < now.length && isSameWord(old[shared], now[shared]))
    shared++;

  const rest = (words: string[]) => words.slice(shared, shared + SEARCHED_WORDS);
  const [removed, added]: [string[], string[]] = [[], []];
  const parts = diffArrays(rest(old), rest(now), { comparator: isSameWord });
  for (const [at, part] of parts.entries()) {
    const isEqual = !part.added && !part.removed;
    if (isEqual && (part.value.length >= LEAST_GAP || at === parts.length - 1)) break;
    if (!part.added) removed.push(...part.value);
    if (!part.removed) added.push(...part.value);
  }
  if (removed.length === 0 && added.length === 0) return null;

  const context = old.slice(Math.max(0, shared - CONTEXT_WORDS), shared);
  const place = shared === 0 ? 'At the start' : `After ${quoted(context)}`;
  if (added.length === 0) return `${place}, ${quoted(removed)} was removed.`;
  if (removed.length === 0) return `${place}, ${quoted(added)} was added.`;
  return `${place}, ${quoted(removed)} became ${quoted(added)}.`;
}

/** Without the line that says what each is. */
function textsOf(prompt: Prompt, part: Partial<Prompt>): string[] {
  const sections = promptSections({ ...prompt, tools: [], system: [], messages: [], ...part });
  return sections.slice(1).map((section) => section.slice(section.indexOf('\n') + 1));
}

function firstChangeIn(old: string[], now: string[]): string | null {
  const at = old.findIndex((text, index) => text !== now[index]);
  return at === -1 ? null : changedWords(old[at] ?? '', now[at] ?? '');
}

export const QUOTED_CAUSES: readonly string[] = [
  'tools-changed',
  'system-changed',
  'history-changed',
] satisfies MissCause[];

/** Quotes what changed in the part of a request that a cache miss is put down to. */
export function quoteChange(cause: string, before: Prompt, after: Prompt): string | null {
  const read = (part: (prompt: Prompt) => Partial<Prompt>) =>
    [textsOf(before, part(before)), textsOf(after, part(after))] as const;
  if (cause === 'history-changed') return firstChangeIn(...read(({ messages }) => ({ messages })));
  if (cause === 'system-changed') {
    const [old, now] = read(({ system }) => ({ system }));
    return changedWords(old.join('\n'), now.join('\n'));
  }
  // A tool that was added, removed or moved is told by its name.
  const [oldNames, names] = [before, after].map(({ tools }) => tools.map((it) => it.name).join());
  return oldNames === names ? firstChangeIn(...read(({ tools }) => ({ tools }))) : null;
}
