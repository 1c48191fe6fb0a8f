/** About 4,000 tokens of ids and figures. Claude Code warns at 10,000. */
export const PAGE_LENGTH = 12_000;
/** A longer line, such as a body's JSON, is cut into pieces, and a page ends between two of them. */
const PIECE = /[^\n]{1,1000}\n?|\n/gu;
const CURSOR = /^(\d{1,9})(?:\.(.+))?$/;

/** A text of any length, and where the API has more, its cursor for that. */
export interface Slice {
  text: string;
  next?: string | null;
}

/** Counts pieces and not characters, so that it holds while a live session's figures grow. */
export async function pageOf(
  cursor: string | undefined,
  read: (apiCursor: string | undefined) => Promise<Slice>,
): Promise<string> {
  const [, first, apiCursor] = CURSOR.exec(cursor?.trim() || '0') ?? [];
  if (first === undefined) throw new Error('That cursor is not one that this tool gave.');
  const { text, next } = await read(apiCursor);
  const pieces = text.match(PIECE) ?? [];

  let page = '';
  let end = Number(first);
  for (const piece of pieces.slice(end)) {
    if (page.length + piece.length > PAGE_LENGTH) break;
    page += piece;
    end++;
  }
  const further = end < pieces.length ? [end, apiCursor] : next && [0, next];
  if (!further) return page || 'There is no more.';
  const nextCursor = further.filter((part) => part !== undefined).join('.');
  return `${page}\n[There is more. Call again with cursor "${nextCursor}".]`;
}
