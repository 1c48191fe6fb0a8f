const SHORT_ID_LENGTH = 8;

export const SESSION_ARGUMENT = 'its id, the start of its id, or "last"';

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}
