import { Command, InvalidArgumentError } from 'commander';
import { inert } from '../../launch/inert';
import { blameFile, blameLines } from '../blame-file';
import { withEngine } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { printJson } from '../output';

interface BlameFlags extends HistoryFlags {
  lines?: { from: number; to: number };
  json?: boolean;
}

function parseLines(text: string): BlameFlags['lines'] {
  const [, first, last = first] = /^(\d{1,9})(?:[,-](\d{1,9}))?$/.exec(text) ?? [];
  const [from, to] = [Number(first), Number(last)];
  if (from >= 1 && to >= from) return { from, to };
  throw new InvalidArgumentError('Give a line, or the first and the last, such as 12 or 12,30.');
}

async function blame(file: string, flags: BlameFlags): Promise<void> {
  const answer = await withEngine(flags, ({ api }) => blameFile(api, file, flags.lines ?? {}));
  if (flags.json) printJson(answer);
  else console.log(blameLines(answer).map(inert).join('\n'));
}

export function blameCommand(): Command {
  return withHistoryOptions(new Command('blame'))
    .summary('show the prompt that wrote each line of a file')
    .description(
      'Show which lines of a file a recorded agent wrote, with the prompt, the reasoning and the ' +
        'cost of the turn. Lines are matched by their content. No engine need be running.',
    )
    .argument('<file>', 'the file, as it is on disk')
    .option('-L, --lines <first,last>', 'only this line, or these lines', parseLines)
    .option('--json', 'print the lines and their edits as JSON')
    .action(blame);
}
