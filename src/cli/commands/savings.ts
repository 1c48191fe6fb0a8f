import { Command } from 'commander';
import type { Api } from '../../api/client';
import { savingsSection } from '../../assistant/answers/savings';
import { sectionLines } from '../../assistant/section';
import { inert } from '../../launch/inert';
import { amountFigure } from '../../model/amount';
import { MONTH_DAYS } from '../../model/savings';
import { checkoutOf } from '../../util/checkouts';
import { folderHolding } from '../../util/folders';
import { shortId, withEngine } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { legendFor, printJson } from '../output';

interface SavingsFlags extends HistoryFlags {
  all?: boolean;
  json?: boolean;
}

/** The nearest folder in which agents ran, from this one up to the top of its repository. */
async function workspaceAround(api: Api, folder: string): Promise<string> {
  const { workspace: recorded = [] } = await api.get('/api/filter-values');
  const top = checkoutOf(folder)?.worktree ?? folder;
  const inside = recorded.filter((workspace) => folderHolding([top], workspace));
  inside.sort((first, second) => second.length - first.length);
  return folderHolding(inside, folder) ?? folder;
}

async function printSavings(flags: SavingsFlags): Promise<void> {
  const { workspace, found } = await withEngine(flags, async ({ api }) => {
    // The demo's folders are on no machine.
    const own = flags.all || flags.demo ? undefined : await workspaceAround(api, process.cwd());
    return { workspace: own, found: await api.get('/api/savings', { workspace: own }) };
  });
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
