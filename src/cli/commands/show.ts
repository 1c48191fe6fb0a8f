import { Command } from 'commander';
import { sessionIdOf } from '../../assistant/session-id';
import { withEngine, SESSION_ARGUMENT } from '../engine';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { printJson } from '../output';
import { sessionText } from '../session-text';

async function show(session: string, flags: HistoryFlags & { json?: boolean }): Promise<void> {
  const detail = await withEngine(flags, async (engine) => {
    return engine.api.get('/api/sessions/:id', { id: await sessionIdOf(engine.api, session) });
  });
  if (flags.json) printJson(detail);
  else console.log(sessionText(detail));
}

export function showCommand(): Command {
  return withHistoryOptions(new Command('show'))
    .summary("print a session's turns, calls and tool calls")
    .description(
      "Print a session's totals and its tree of turns, calls, tool calls and subagents. No " +
        'engine need be running.',
    )
    .argument('[session]', SESSION_ARGUMENT, 'last')
    .option('--json', 'print the session as JSON')
    .action(show);
}
