import type { BlamedEdit, BlamedLine } from './code';
import { groupBy } from '../util/group-by';

/** Stands for the prompt of a turn that began with none, such as one that a notification woke. */
export const NO_PROMPT = '(no prompt recorded)';

const SHORT_SHA_LENGTH = 7;

export function shortSha(sha: string): string {
  return sha.slice(0, SHORT_SHA_LENGTH);
}

/** "Claude Code (Explore subagent)" */
export function authorOf({ client, subagent }: BlamedEdit): string {
  return subagent === null ? client : `${client} (${subagent} subagent)`;
}

type EditName = Pick<BlamedLine, 'sessionId' | 'toolCallId'>;

/** Gives the numbers of the lines that each edit wrote. */
export function linesByEdit(lines: BlamedLine[]): (edit: EditName) => number[] {
  const keyOf = ({ sessionId, toolCallId }: EditName) => `${sessionId} ${toolCallId}`;
  const groups = groupBy(lines, keyOf);
  return (edit) => groups.get(keyOf(edit))?.map(({ line }) => line) ?? [];
}

/** "lines 3–5, 9", of numbers in order. */
export function linesText(numbers: number[]): string {
  const spans: { first: number; last: number }[] = [];
  for (const number of numbers) {
    const span = spans.at(-1);
    if (span?.last === number - 1) span.last = number;
    else spans.push({ first: number, last: number });
  }
  const texts = spans.map(({ first, last }) => (first === last ? first : `${first}–${last}`));
  return `${numbers.length === 1 ? 'line' : 'lines'} ${texts.join(', ')}`;
}
