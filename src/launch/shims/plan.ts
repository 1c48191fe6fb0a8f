import type { EnvironmentChanges } from '../environment';
import { settable, shellScript } from '../shell-script';
import { escapeForBatch, quoteForSh, quoteForWindows } from './quoting';

/** What a shim is to do, as `shim.js` tells it. */
export interface ShimPlan {
  executable: string;
  args: readonly string[];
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
  return [...lines, ['exec', quoteForSh(plan.executable), ...words].join(' ')].join('\n');
}

export function cmdPlan(plan: ShimPlan): string {
  const command = [plan.executable, ...plan.args].map(quoteForWindows).join(' ');
  const lines = settable({ ...plan.changes, TRACEPANE_COMMAND: command }).map(
    ([name, value]) => `set ${name}=${escapeForBatch(value ?? '')}`,
  );
  for (const text of [plan.warnings ?? [], plan.notice ?? []].flat()) {
    lines.push(`echo ${escapeForBatch(text)} 1>&2`);
  }
  // A line break would end a line of the batch file and start a command.
  return lines.map((line) => line.replace(/[\r\n]+/g, ' ')).join('\r\n');
}
