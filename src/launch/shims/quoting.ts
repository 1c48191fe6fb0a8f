import { quoteForSh } from '../../util/quoting';

/** Git Bash takes a Windows path with forward slashes, and hands it on to a program unchanged. */
export function quotePathForSh(path: string): string {
  return quoteForSh(process.platform === 'win32' ? path.replaceAll('\\', '/') : path);
}

/** Text outside quotes on a line of a batch file. */
export function escapeForBatch(text: string): string {
  return text.replace(/[\^"&|<>()]/g, '^$&').replaceAll('%', '%%');
}

/** A path as Git Bash writes it: `C:\Users` is `/c/Users`. */
export function gitBashPath(path: string): string {
  const rooted = path.replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  return rooted.replaceAll('\\', '/');
}

const SPECIAL_TO_CMD = /[&|<>()^,;=]/;

/**
 * A Windows command line that gives a program these words, however often cmd reads it on the way.
 * A quote in a word is written `\"`, the one way that every program understands. cmd takes that for
 * the end of a quotation, so a bare quote, which the program drops, reopens it where it matters.
 */
export function windowsCommandLine(words: readonly string[]): string {
  let line = '';
  const quoted = { forProgram: false, forCmd: false };
  let backslashes = 0;

  function addQuote(isText: boolean): void {
    line += '\\'.repeat(backslashes) + (isText ? '\\"' : '"');
    backslashes = 0;
    quoted.forCmd = !quoted.forCmd;
    if (!isText) quoted.forProgram = !quoted.forProgram;
  }

  for (const [index, word] of words.entries()) {
    if (index > 0) line += ' ';
    backslashes = 0;
    if (word === '' || /\s/.test(word) || SPECIAL_TO_CMD.test(word)) {
      // Where cmd is already quoting, opening would make it stop, and reopening would give `""`.
      if (!quoted.forCmd || word === '') addQuote(false);
    }
    for (const character of word) {
      if (character === '"') {
        addQuote(true);
        continue;
      }
      if (/\s/.test(character) && !quoted.forProgram) addQuote(false);
      if (SPECIAL_TO_CMD.test(character) && !quoted.forCmd) addQuote(false);
      line += character;
      backslashes = character === '\\' ? backslashes + 1 : 0;
    }
    if (quoted.forProgram) addQuote(false);
  }
  return line;
}
