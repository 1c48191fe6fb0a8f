/** One word for sh, bash and zsh. */
export function quoteForSh(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** One word for fish, where a backslash escapes inside single quotes too. */
export function quoteForFish(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

/** One string for PowerShell, which also ends a string at a typographic quote. */
export function quoteForPowerShell(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** Text outside quotes on a line of a batch file. */
export function escapeForBatch(text: string): string {
  return text.replace(/[\^"&|<>()]/g, '^$&').replaceAll('%', '%%');
}

/** One argument of a Windows command line. Doubled quotes keep `&` and the like inside quotes. */
export function quoteForWindows(text: string): string {
  return `"${text.replace(/(\\+)(?="|$)/g, '$1$1').replaceAll('"', '""')}"`;
}
