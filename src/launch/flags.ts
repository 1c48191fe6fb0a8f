import { parseArgs } from 'node:util';

export interface Flag {
  name: string;
  value: string | undefined;
  /** The range of arguments that it takes up. */
  start: number;
  end: number;
}

/** `withValue` gives the flags that take a value, each with its one-letter form or ''. */
export function flagsIn(args: readonly string[], withValue: Record<string, string>): Flag[] {
  const options = Object.fromEntries(
    Object.entries(withValue).map(([name, short]) => {
      return [name, { type: 'string', ...(short && { short }) } as const];
    }),
  );
  const { tokens } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  return tokens.flatMap((token) => {
    if (token.kind !== 'option') return [];
    const { name, value, index: start } = token;
    return [{ name, value, start, end: start + (token.inlineValue === false ? 2 : 1) }];
  });
}

export function lastFlag(flags: readonly Flag[], ...names: string[]): Flag | undefined {
  return flags.filter((flag) => names.includes(flag.name)).at(-1);
}

export function splice(args: readonly string[], start: number, end: number, ...items: string[]) {
  return [...args.slice(0, start), ...items, ...args.slice(end)];
}
