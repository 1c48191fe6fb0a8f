import * as z from 'zod';
import { tryParseJson } from '../../util/json';

export class BadCursorError extends Error {
  constructor() {
    super('The cursor is not one that this list gave.');
  }
}

/** A row's sort value and id, and how many items of that row were already given. */
const positionSchema = z.tuple([z.union([z.number(), z.string()]), z.string(), z.int().min(0)]);

export type Position = z.infer<typeof positionSchema>;

/** A position rather than a count, so rows that arrive while a list is read repeat nothing. */
export function writeCursor(value: number | string, id: string, skip = 0): string {
  return Buffer.from(JSON.stringify([value, id, skip])).toString('base64url');
}

export function readCursor(cursor: string): Position {
  const { data } = positionSchema.safeParse(
    tryParseJson(Buffer.from(cursor, 'base64url').toString()),
  );
  if (!data) throw new BadCursorError();
  return data;
}
