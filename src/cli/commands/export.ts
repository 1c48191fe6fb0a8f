import { extname } from 'node:path';
import { Command, Option } from 'commander';
import { sessionIdOf } from '../../assistant/session-id';
import type { EngineClient } from '../../attach';
import { exportToFile, exportToStream, sendToCollector } from '../../attach/transfers';
import { inert } from '../../launch/inert';
import { localZone } from '../../model/calendar';
import {
  CSV_ROWS,
  describeExport,
  describeOtlp,
  EXPORT_FORMAT_NAMES,
  EXPORT_FORMATS,
  type ExportFormat,
  type ExportRequest,
  type SessionChoice,
} from '../../model/transfer';
import { withEngine, SESSION_ARGUMENT } from '../engine';
import { CommandError, EXIT } from '../exit-codes';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { withProgress } from '../progress';

interface ExportFlags extends HistoryFlags, Pick<ExportRequest, 'rows'> {
  format?: ExportFormat | 'otlp';
  out?: string;
  filter?: string;
  mask: boolean;
}

const EXAMPLES = `
Examples:
  tracepane export last --out run.html
  tracepane export --out everything.tracepane
  tracepane export --filter "since:last-week until:last-week" --rows calls --out week.csv
  tracepane export last --format otlp`;

function formatOf({ format, out = '' }: ExportFlags): ExportFormat | 'otlp' {
  const extension = extname(out).slice(1).toLowerCase();
  const named = EXPORT_FORMAT_NAMES.find((name) => EXPORT_FORMATS[name].extension === extension);
  return format ?? named ?? 'tracepane';
}

function objectionTo(session: string | undefined, flags: ExportFlags): string | null {
  const format = formatOf(flags);
  if (session !== undefined && flags.filter !== undefined)
    return 'Give a session or --filter, not both.';
  if (flags.rows && format !== 'csv') return '--rows is only for --format csv.';
  if (format === 'otlp' && (flags.out !== undefined || !flags.mask)) {
    return '--format otlp sends masked spans to the collector, and takes no --out or --no-mask.';
  }
  const isForTerminal = flags.out === undefined && process.stdout.isTTY && format !== 'otlp';
  // Captured text may hold sequences that a terminal would obey.
  return isForTerminal ? 'Name a file with --out, or redirect the output.' : null;
}

async function send(engine: EngineClient, selection: SessionChoice, flags: ExportFlags) {
  const format = formatOf(flags);
  if (format === 'otlp') {
    return describeOtlp(await withProgress((watch) => sendToCollector(engine, selection, watch)));
  }
  const { out = '-', rows, mask } = flags;
  const request = { ...selection, format, rows, mask };
  const end = await withProgress((watch) => {
    if (out === '-') return exportToStream(engine, request, () => process.stdout, watch);
    return exportToFile(engine, request, out, watch);
  });
  return describeExport(out === '-' ? 'standard output' : out, request, end);
}

async function exportHistory(given: string | undefined, flags: ExportFlags): Promise<void> {
  const objection = objectionTo(given, flags);
  if (objection !== null) throw new CommandError(objection, EXIT.usage);
  const summary = await withEngine(flags, async (engine) => {
    const session = given === undefined ? undefined : await sessionIdOf(engine.api, given);
    return send(engine, { session, q: flags.filter, timeZone: localZone() }, flags);
  });
  console.error(inert(summary));
}

export function exportCommand(): Command {
  const format = new Option('--format <format>', "by default, what the file's extension says");
  const rows = new Option('--rows <rows>', 'of a CSV file: calls for one session, else sessions');
  return withHistoryOptions(new Command('export'))
    .summary('write sessions to a file, or send them to a collector')
    .description(
      'Export one session, those that match a filter, or all. No engine need be running.',
    )
    .argument('[session]', SESSION_ARGUMENT)
    .addOption(format.choices([...EXPORT_FORMAT_NAMES, 'otlp']))
    .option('--out <file>', 'where to write it, in place of standard output')
    .option('--filter <terms>', "which sessions, in the panel's filter language")
    .addOption(rows.choices(CSV_ROWS))
    .option('--no-mask', 'leave credential-shaped strings in the conversation as they are')
    .addHelpText('after', EXAMPLES)
    .action(exportHistory);
}
