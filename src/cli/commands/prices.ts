import { Command } from 'commander';
import { networkFromEnvironment } from '../../config/network';
import { describePriceUpdate } from '../../model/usage';
import { withEngine } from '../engine';
import { type HistoryFlags, withPathOptions } from '../options';
import { printJson } from '../output';

async function update(flags: HistoryFlags & { json?: boolean }): Promise<void> {
  const body = { network: networkFromEnvironment(process.env) };
  const result = await withEngine(flags, (engine) =>
    engine.api.send('POST /api/prices/update', { body }),
  );
  if (flags.json) printJson(result);
  else console.log(describePriceUpdate(result));
}

export function pricesCommand(): Command {
  const updateCommand = withPathOptions(new Command('update'))
    .description('Download the latest price catalogue, and price all history with it.')
    .option('--json', 'print the result as JSON')
    .action(update);
  return new Command('prices').summary('download the latest prices').addCommand(updateCommand);
}
