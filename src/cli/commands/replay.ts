import { Command } from 'commander';
import { sessionIdOf } from '../../assistant/session-id';
import type { PathFlags } from '../../config/paths';
import { withEngine, SESSION_ARGUMENT } from '../engine';
import { withPathOptions } from '../options';
import { runToExit } from './run';

type ReplayFlags = PathFlags & { paced?: boolean };

async function replay(session: string, command: string, args: string[], flags: ReplayFlags) {
  await withEngine(flags, async (engine) => {
    const sessionId = await sessionIdOf(engine.api, session);
    await runToExit(command, args, flags, { sessionId, paced: flags.paced ?? false });
  });
}

export function replayCommand(): Command {
  return withPathOptions(new Command('replay'))
    .summary('run a command against a recorded session, at no cost')
    .description(
      'Run a command with its model calls answered from a recorded session, subagents included. ' +
        'No call reaches a provider. A request that strays from the recording gets an error with ' +
        'a diff, and the exit code is then not 0. Tools really run.',
    )
    .usage('[options] <session> -- <command> [args...]')
    .argument('<session>', SESSION_ARGUMENT)
    .argument('<command>', 'the command that made the session, with the same prompt')
    .argument('[args...]', 'its arguments')
    .option('--paced', 'let each reply take as long as it did')
    .action(replay);
}
