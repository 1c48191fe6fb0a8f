import diffSequences from 'diff-sequences';
import { parseSync, type Span as Range, Visitor } from 'oxc-parser';
import * as prettier from 'prettier';

/** The prompt of the turn that wrote a line, or null for a person. */
export type Author = string | null;

export interface AuthoredLine {
  text: string;
  /** One, unless a formatter joined the lines of several. */
  authors: Author[];
}

/** From the first line, up to and without the last. */
export type Span = [from: number, to: number];

export function authored(texts: string[], author: Author): AuthoredLine[] {
  return texts.map((text) => ({ text, authors: [author] }));
}

export function textOf(lines: AuthoredLine[]): string {
  return lines.map(({ text }) => `${text}\n`).join('');
}

/** The statements of a program that have their lines to themselves: those at its top, and those in blocks. */
export function statementsOf(text: string): { top: Span[]; inner: Span[] } {
  const { program, comments } = parseSync('file.ts', text);
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length - 1;

  /** Where the first of the doc comments that lead up to this place begins. */
  function startOfDocs(offset: number): number | undefined {
    const comment = comments.findLast(({ end }) => end <= offset);
    if (!comment || text.slice(comment.end, offset).trim() !== '') return undefined;
    const isDoc = text.startsWith('/**', comment.start);
    return startOfDocs(comment.start) ?? (isDoc ? comment.start : undefined);
  }

  function spanOf(statement: Range): Span[] {
    const [start, end] = [startOfDocs(statement.start) ?? statement.start, statement.end];
    const isAlone = /(^|\n)\s*$/.test(text.slice(0, start)) && /^\s*(\n|$)/.test(text.slice(end));
    return isAlone ? [[lineAt(start), lineAt(end) + 1]] : [];
  }

  const inBlocks: Range[] = [];
  new Visitor({ BlockStatement: ({ body }) => inBlocks.push(...body) }).visit(program);
  inBlocks.sort((first, second) => first.start - second.start);
  return { top: program.body.flatMap(spanOf), inner: inBlocks.flatMap(spanOf) };
}

/** Runs Prettier, and carries each character's author over to where that character went. */
export async function formatted(
  lines: AuthoredLine[],
  options: prettier.Options,
): Promise<AuthoredLine[]> {
  const texts = (await prettier.format(textOf(lines), { parser: 'typescript', ...options }))
    .split('\n')
    .slice(0, -1);
  const result = texts.map((text): AuthoredLine => ({ text, authors: [] }));
  const [before, after] = [charactersOf(lines), charactersOf(result)];
  const isSame = (old: number, next: number) => before[old].character === after[next].character;
  diffSequences(before.length, after.length, isSame, (count, old, next) => {
    for (let at = 0; at < count; at++) {
      const { line } = after[next + at];
      line.authors = [...new Set([...line.authors, ...before[old + at].line.authors])];
    }
  });
  // A line that is all the formatter's own closes the one above it.
  for (const [at, line] of result.entries()) {
    if (line.authors.length === 0) line.authors = result[at - 1]?.authors ?? [null];
  }
  return result;
}

/** All but spaces, with a mark for each blank line. */
function charactersOf(lines: AuthoredLine[]) {
  return lines.flatMap((line) => {
    const characters = [...(line.text.replace(/\s/g, '').replaceAll('"', "'") || '¶')];
    return characters.map((character) => ({ character, line }));
  });
}
