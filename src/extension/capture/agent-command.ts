import { isChore, recognise } from '../../launch';

const ASSIGNMENT = /^\w+=/;
/** Words that only run what follows them. */
const RUNNERS = new Set(['&', 'command', 'env', 'exec', 'nohup', 'time']);
const SEPARATOR = /^(&&|[;|]+)$/;
const TOKEN = /&&|[;|]+|(?:"[^"]*"|'[^']*'|[^\s;|])+/g;

function commandsOf(commandLine: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of commandLine.matchAll(TOKEN)) {
    if (SEPARATOR.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/["']/g, ''));
  }
  return commands;
}

/** Which of `commands` a shell's command line sets to work, if any. */
export function agentStartedBy(
  commandLine: string,
  commands: readonly string[],
): string | undefined {
  for (const words of commandsOf(commandLine)) {
    const start = words.findIndex((word) => !ASSIGNMENT.test(word) && !RUNNERS.has(word));
    const [program = '', ...args] = words.slice(start);
    const { launcher, ownArgsStart } = recognise(program, args);
    if (commands.includes(launcher.command) && !isChore(launcher, args.slice(ownArgsStart)))
      return launcher.command;
  }
  return undefined;
}
