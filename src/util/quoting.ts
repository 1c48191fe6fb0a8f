/** One word for sh, bash and zsh. */
export function quoteForSh(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** One word for fish, where a backslash escapes inside single quotes too. */
export function quoteForFish(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

/** One string for PowerShell, in printable ASCII, since it reads a program's output in a code page. */
export function quoteForPowerShell(text: string): string {
  if (/^[ -~]*$/.test(text)) return `'${text.replaceAll("'", "''")}'`;
  const escaped = text.replace(/[`$"]/g, '`$&');
  return `"${escaped.replace(/[^ -~]/g, (unit) => `$([char]${unit.charCodeAt(0)})`)}"`;
}
