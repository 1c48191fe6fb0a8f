import { Command, Option } from 'commander';
import type { SessionSort } from '../../api/routes';
import type { SessionList, SessionListing } from '../../model/api';
import { costFigure, tokensFigure } from '../../model/figures';
import { formatCount, formatWhen, plural } from '../../model/format';
import { isPartOf, shareOf, sumText } from '../../model/shares';
import { withEngine, shortId } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { legendFor, printJson, table, type Column } from '../output';
import { transcriptOffer } from './transcripts';

interface SessionsFlags extends HistoryFlags {
  limit: string;
  cursor?: string;
  sort: SessionSort;
  json?: boolean;
}

type SessionColumn = Column<SessionListing>;

const FACTS: SessionColumn[] = [
  { label: 'Id', cell: ({ id }) => shortId(id) },
  { label: 'Started', cell: ({ startedAt }) => formatWhen(startedAt) },
  { label: 'Client', cell: ({ client }) => client },
  { label: 'Status', cell: ({ status, attention }) => attention?.reason ?? status },
  { label: 'Calls', numeric: true, cell: (row) => formatCount(shareOf(row).callCount) },
  { label: 'Tokens', numeric: true, cell: (row) => tokensFigure(shareOf(row)).text },
  { label: 'Cost', numeric: true, cell: (row) => costFigure(shareOf(row)).text },
];
const WHOLE: SessionColumn = { label: 'Whole', numeric: true, cell: (row) => costFigure(row).text };
const TITLE: SessionColumn = { label: 'Title', flexible: true, cell: ({ title }) => title };

const EXAMPLES = `
Examples:
  tracepane sessions since:2d is:error
  tracepane sessions --sort cost --limit 5 model:opus
  tracepane sessions --json -- -client:codex`;

/** The table, and the notes that go under it. */
export function describeSessions(list: SessionList): { table: string; notes: string[] } {
  const { sessions, total, sum, wholeSum } = list;
  const columns = [...FACTS, ...(isPartOf(sum, wholeSum) ? [WHOLE] : []), TITLE];
  const figures = [...sessions.map(shareOf), ...sessions, sum, wholeSum].map(costFigure);
  const notes = [`Total of ${plural(total, 'session')}: ${sumText(list)}.`, ...legendFor(figures)];
  if (total > sessions.length) {
    notes.push(`${sessions.length} of ${formatCount(total)} sessions. --limit shows more.`);
  }
  return { table: table(columns, sessions), notes };
}

function printSessions(list: SessionList, q: string): void {
  if (list.total === 0) {
    console.error(q ? 'No session matches.' : 'No sessions yet. Try: tracepane run -- claude');
    return;
  }
  const described = describeSessions(list);
  console.log(described.table);
  console.error(`\n${described.notes.join('\n')}`);
}

async function listSessions(terms: string[], flags: SessionsFlags): Promise<void> {
  const { limit, sort, cursor = '' } = flags;
  const q = terms.join(' ');
  const [list, status] = await withEngine(flags, (engine) => {
    const params = { q, limit: Number(limit), sort, cursor };
    return Promise.all([engine.api.get('/api/sessions', params), engine.status()]);
  });
  if (flags.json) {
    printJson(list);
    return;
  }
  printSessions(list, q);
  const offer = transcriptOffer(status.transcripts);
  if (offer.length > 0) console.error(`\n${offer.join('\n')}`);
}

export function sessionsCommand(): Command {
  const sort = new Option('--sort <by>', 'what comes first: the latest, or the most');
  return withHistoryOptions(new Command('sessions'))
    .summary('list recorded sessions')
    .description('List recorded sessions, newest first. No engine need be running.')
    .argument('[filter...]', "terms of the panel's filter language")
    .option('--limit <count>', 'how many to list, up to 1000', '20')
    .option('--cursor <next>', 'go on from the "next" of an earlier --json answer')
    .addOption(
      sort.choices(['started', 'active', 'cost', 'tokens', 'calls', 'duration']).default('started'),
    )
    .option('--json', 'print the list as JSON')
    .addHelpText('after', EXAMPLES)
    .action(listSessions);
}
