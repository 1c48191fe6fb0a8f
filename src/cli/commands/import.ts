import { Command } from 'commander';
import { importFile } from '../../attach/transfers';
import { inert } from '../../launch/inert';
import { describeImport } from '../../model/transfer';
import { withEngine } from '../engine';
import { type HistoryFlags, withPathOptions } from '../options';
import { printJson } from '../output';
import { withProgress } from '../progress';

async function importHistory(file: string, flags: HistoryFlags & { json?: boolean }) {
  const result = await withEngine(flags, (engine) => {
    return withProgress((watch) => importFile(engine, file, watch));
  });
  if (flags.json) printJson(result);
  else console.log(inert(describeImport(file, result)));
}

export function importCommand(): Command {
  return withPathOptions(new Command('import'))
    .summary('add a .tracepane file, HAR or transcripts to history')
    .description('Add the sessions of a file or folder to history. Twice adds nothing.')
    .argument(
      '<file>',
      "a .tracepane or HAR file, an agent's transcript, or a folder of transcripts",
    )
    .option('--json', 'print the result as JSON')
    .action(importHistory);
}
