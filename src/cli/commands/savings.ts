import { Command } from 'commander';
import { savingsSection } from '../../assistant/answers/savings';
import { sectionLines } from '../../assistant/section';
import { inert } from '../../launch/inert';
import { amountFigure } from '../../model/amount';
import { MONTH_DAYS } from '../../model/savings';
import { shortId, withEngine } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { legendFor, printJson } from '../output';

interface SavingsFlags extends HistoryFlags {
  all?: boolean;
  json?: boolean;
}

async function printSavings(flags: SavingsFlags): Promise<void> {
  // The demo's folders are on no machine.
  const workspace = flags.all || flags.demo ? undefined : process.cwd();
  const found = await withEngine(flags, ({ api }) => api.get('/api/savings', { workspace }));
  if (flags.json) {
    printJson(found);
    return;
  }
  if (found.sessionCount === 0 && workspace !== undefined) {
    console.error(`No agent ran in this folder in the last ${MONTH_DAYS} days. Try --all.`);
    return;
  }
  const lines = sectionLines(savingsSection(found, workspace), ({ sessionId = '' }) => {
    return `See: tracepane show ${shortId(sessionId)}`;
  });
  console.log([...lines, ...legendFor([amountFigure(found.monthly)])].map(inert).join('\n'));
}

export function savingsCommand(): Command {
  return withHistoryOptions(new Command('savings'))
    .summary('list the changes that would save most in this folder')
    .description(
      'Replay the last 30 days of calls in this folder, and list the changes that are worth making, ' +
        'largest first. It changes no file. No engine need be running.',
    )
    .option('--all', 'cover every folder')
    .option('--json', 'print the savings as JSON')
    .action(printSavings);
}
