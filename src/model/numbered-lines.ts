/** How the agents' tools number the lines of a file that they read. */
const LINE_NUMBER = /^ *(\d+)(?:\t|→|[:|](?: |$))/;
/** A tool may say a few things before the file starts. */
const LONGEST_PREAMBLE = 4;
const SAMPLE_LENGTH = 4000;

export interface NumberedLines {
  /** Without the numbers. */
  text: string;
  /** One for each line. Null for what the tool added around the file. */
  numbers: (number | null)[];
}

function numberOf(line = ''): number {
  return Number(LINE_NUMBER.exec(line)?.[1]);
}

/** Takes the line numbers out of a file as a tool returned it. Null for a text that has none. */
export function readNumberedLines(text: string): NumberedLines | null {
  const sample = text.slice(0, SAMPLE_LENGTH).split('\n', LONGEST_PREAMBLE + 2);
  const start = sample.findIndex((line) => LINE_NUMBER.test(line));
  if (start < 0) return null;
  let next = numberOf(sample[start]);
  const isOneLine = next === 1 && !sample[start + 1];
  if (!isOneLine && numberOf(sample[start + 1]) !== next + 1) return null;

  const numbers: NumberedLines['numbers'] = [];
  const lines = text.split('\n').map((line) => {
    const [prefix = '', digits] = LINE_NUMBER.exec(line) ?? [];
    const isNext = Number(digits) === next;
    numbers.push(isNext ? next++ : null);
    return isNext ? line.slice(prefix.length) : line;
  });
  return { text: lines.join('\n'), numbers };
}
