import { Command, Option } from 'commander';
import type { Flags } from '../../config/sources';
import type { Engine } from '../../engine/engine';
import { AlreadyRunningError } from '../../engine/lifetime/claim';
import { messageOf } from '../../util/errors';
import { EXIT } from '../exit-codes';
import { greeting, alreadyRunningAdvice } from '../greeting';
import { withPathOptions } from '../options';

interface StartFlags extends Flags {
  background?: boolean;
  demo?: boolean;
  temporary?: boolean;
}

/** Agents' calls pass through this process, so neither a bug nor a closed pipe may end it. */
function keepAlive({ parts: { logger } }: Engine): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  process.on('uncaughtException', (error) => logger.error(error.stack ?? messageOf(error)));
}

/** Each is heard once, so a second Ctrl+C ends the process at once. */
function stopOnSignals(engine: Engine): void {
  process.once('SIGINT', () => void engine.stop('user'));
  process.once('SIGTERM', () => void engine.stop('signal'));
  process.once('SIGHUP', () => void engine.stop('signal'));
}

async function start(given: StartFlags): Promise<void> {
  const { background = false, demo = false, temporary = false, ...flags } = given;
  // The other commands need not load the relay and the server.
  const { startEngine } = await import('../../engine/start');
  const echo = background ? undefined : console.error;
  try {
    const engine = await startEngine({
      env: process.env,
      flags,
      background,
      demo,
      temporary,
      echo,
    });
    keepAlive(engine);
    stopOnSignals(engine);
    if (!background) console.log(greeting(engine));
    await engine.finished;
    process.exit(EXIT.ok);
  } catch (error) {
    if (!(error instanceof AlreadyRunningError)) throw error;
    if (background) return;
    console.error(`${error.message}\n\n${alreadyRunningAdvice(error.running, demo)}`);
    process.exitCode = EXIT.alreadyRunning;
  }
}

export function startCommand(): Command {
  return withPathOptions(new Command('start'))
    .summary('run the engine in the foreground')
    .description(
      'Run the engine in the foreground. It forwards the calls of agents and records them.',
    )
    .option('--host <host>', 'the address; beyond loopback it needs TRACEPANE_ACCESS_TOKEN')
    .option('--port <port>', 'the port; 0 picks a free one (default: the last one, else 7411)')
    .option('--demo', 'serve generated sessions, apart from real history')
    .option('--read-only', 'serve history, and refuse the relay, writes and outgoing requests')
    .addOption(new Option('--background').hideHelp())
    .addOption(new Option('--temporary').hideHelp())
    .action(start);
}
