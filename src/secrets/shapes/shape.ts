export interface Span {
  start: number;
  end: number;
}

/** A secret in a text. A prefix that only names the issuer, such as `ghp_`, lies before its span. */
export interface SecretShape extends Span {
  /** What it looks like, in words for the user: "GitHub token". */
  kind: string;
  /** That prefix, which is safe to show. */
  prefix: string;
  /** The secret itself, without the escapes of any JSON around it. */
  value: string;
  /** False for a guess from a name such as `password=`, and for a placeholder from a manual. */
  sure: boolean;
}

/** Searches plain text. */
export type Finder = (text: string) => Iterable<SecretShape>;

/** The start of a word, which in a log or a URL may follow an escape that ends in a letter. */
export const WORD_START = '(?<=^|[^\\w-]|\\\\[nrt]|\\\\u00[\\da-fA-F]{2}|%[\\dA-F]{2})';

export function guess(kind: string, value: string, start: number): SecretShape {
  return { kind, start, end: start + value.length, prefix: '', value, sure: false };
}

const MIN_RANDOM_LENGTH = 16;
/** The words of a name are longer than this on average, and the runs in a key are shorter. */
const WORD_LENGTH = 3.6;

/** Whether a text looks generated, as keys and hashes do and names do not. */
export function looksRandom(text: string): boolean {
  if (text.length < MIN_RANDOM_LENGTH || /\s/.test(text)) return false;
  const runs = text.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  if (runs.length > 0 && text.length / runs.length < WORD_LENGTH) return true;
  const mixed = (run: string) => /\d/.test(run) && /^[a-z\d]+$|^[A-Z\d]+$/.test(run);
  const isUuid = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(text);
  return isUuid || text.split(/[^a-z\d]/i).some((run) => run.length >= 20 && mixed(run));
}
