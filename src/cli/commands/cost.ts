import { Command, Option } from 'commander';
import { inert } from '../../launch/inert';
import type { RangeCost, Work } from '../../model/code';
import { shortSha } from '../../model/code-text';
import { costFigure } from '../../model/figures';
import { plural } from '../../model/format';
import { withEngine } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { legendFor, printJson, table, type Column } from '../output';

interface CostFlags extends HistoryFlags {
  json?: boolean;
  markdown?: boolean;
  prompts?: boolean;
}

const COLUMNS: Column<RangeCost['commits'][number]>[] = [
  { label: 'Commit', cell: ({ sha }) => shortSha(sha) },
  { label: 'Turns', numeric: true, cell: ({ turns }) => String(turns.length) },
  { label: 'Cost', numeric: true, cell: (commit) => costFigure(commit).text },
  {
    label: 'Subject',
    flexible: true,
    cell: ({ subject, sharedTurnCount: shared }) =>
      shared === 0
        ? subject
        : `${subject} (also holds edits of ${plural(shared, 'turn')} counted earlier)`,
  },
];

function workText(work: Work): string {
  const { length } = work.turns;
  return length === 0
    ? 'no recorded turn'
    : `${costFigure(work).text} for ${plural(length, 'turn')}`;
}

function costText(cost: RangeCost): string {
  const { range, branch, commits, uncommitted, notes } = cost;
  const turns = commits.flatMap((commit) => commit.turns);
  const lines = [
    `${range}: ${workText({ ...cost, turns })} in ${plural(commits.length, 'commit')}.`,
    ...(uncommitted.turns.length > 0
      ? [`Uncommitted work on ${branch}: ${workText(uncommitted)}.`]
      : []),
    ...legendFor([cost, uncommitted].map(costFigure)),
    ...notes,
  ];
  return [...(commits.length > 0 ? [table(COLUMNS, commits), ''] : []), ...lines.map(inert)].join(
    '\n',
  );
}

async function cost(range: string | undefined, flags: CostFlags): Promise<void> {
  const query = { folder: process.cwd(), range };
  await withEngine(flags, async ({ api }) => {
    if (flags.markdown) {
      process.stdout.write(
        await api.text('GET /api/code/summary', { ...query, prompts: flags.prompts }),
      );
      return;
    }
    const answer = await api.get('/api/code/cost', query);
    if (flags.json) printJson(answer);
    else console.log(costText(answer));
  });
}

export function costCommand(): Command {
  return withHistoryOptions(new Command('cost'))
    .summary('show what a branch or a range of commits cost')
    .description(
      'Show what each commit of a range cost: the turns whose edits it holds, and those that led ' +
        'up to them. Edits are matched by their content. No engine need be running.',
    )
    .argument('[range]', 'a git range such as main..HEAD (default: this branch)')
    .addOption(
      new Option('--json', 'print the commits and their turns as JSON').conflicts('markdown'),
    )
    .option('--markdown', 'print a summary for a pull request, with secrets masked')
    .addOption(
      new Option('--prompts', 'put the prompts in that summary').implies({ markdown: true }),
    )
    .action(cost);
}
