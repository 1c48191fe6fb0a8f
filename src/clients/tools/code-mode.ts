import { asString, tryParseJson } from '../../util/json';

const STRING_LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[^])*`/g;
/** Past this a script is data, and reading its literals would only cost time. */
const MAX_SCRIPT_LENGTH = 500_000;

export interface Literal {
  /** The property that it is the value of, if any. */
  property: string | null;
  text: string;
}

/**
 * Codex hides its shell and patch tools inside one tool whose input is JavaScript. The script's
 * string literals show what it does, without running it.
 */
export function literalsOf(script: string): Literal[] {
  if (script.length > MAX_SCRIPT_LENGTH) return [];
  return [...script.matchAll(STRING_LITERAL)].map(({ 0: literal, index }) => {
    const before = script.slice(Math.max(0, index - 40), index);
    return { property: /(\w+)["']?\s*:\s*$/.exec(before)?.[1] ?? null, text: unquote(literal) };
  });
}

function unquote(literal: string): string {
  const unescape = (escape: string) => asString(tryParseJson(`"${escape}"`)) ?? escape.slice(1);
  return literal.slice(1, -1).replace(/\\(u[\da-f]{4}|[^])/gi, unescape);
}
