import { quoteForSh } from '../../util/quoting';
import type { EnvironmentChanges } from '../environment';
import { settable, shellScript } from '../shell-script';
import type { Program } from './executables';
import { quotePathForSh } from './quoting';

/** What a shim is to do, as `shim.js` tells it. */
export interface ShimPlan extends Program {
  changes: EnvironmentChanges;
  /** For a person at the terminal, when no window can tell them. */
  notice: string | null;
  /** For stderr, wherever that leads. */
  warnings?: string[];
}

/** The shim's own arguments go by position, which keeps bytes that are not UTF-8 as they are. */
export function shPlan(plan: ShimPlan, shimArgs: readonly string[]): string {
  const words = plan.args.map((arg, index) => {
    const fromEnd = index - plan.args.length + shimArgs.length;
    const position = [index, fromEnd].find((each) => shimArgs[each] === arg);
    return position === undefined ? quoteForSh(arg) : `"\${${position + 1}}"`;
  });
  const lines = [shellScript('bash', plan.changes)];
  for (const text of plan.warnings ?? []) lines.push(`printf '%s\\n' ${quoteForSh(text)} >&2`);
  if (plan.notice !== null)
    lines.push(`[ ! -t 2 ] || printf '%s\\n' ${quoteForSh(plan.notice)} >&2`);
  return [...lines, ['exec', quotePathForSh(plan.executable), ...words].join(' ')].join('\n');
}

/** For a shim that cannot tell whether its stderr is a terminal. */
export function messagesOf({ warnings = [], notice }: ShimPlan): string[] {
  return notice === null ? warnings : [...warnings, notice];
}

/** To Windows `no_proxy` and `NO_PROXY` are one variable, so a removal must not come last. */
export function removalsFirst(changes: EnvironmentChanges): [string, string | null][] {
  return settable(changes).toSorted(([, a], [, b]) => Number(a !== null) - Number(b !== null));
}
