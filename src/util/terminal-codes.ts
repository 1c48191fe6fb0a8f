/** Colours, and the erasing of a line that `grep` puts beside them. */
// oxlint-disable-next-line no-control-regex
export const TERMINAL_COLOUR = /\x1b\[[\d;]{0,40}[mK]/g;

export function withoutColours(text: string): string {
  return text.includes('\x1b') ? text.replace(TERMINAL_COLOUR, '') : text;
}
