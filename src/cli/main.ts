#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { inertLines } from '../launch/inert';
import { VERSION } from '../model/version';
import { messageOf } from '../util/errors';
import { COMMANDS } from './commands';
import { EXIT, exitCodeOf } from './exit-codes';

function createProgram(): Command {
  const program = new Command('tracepane')
    .description('See what coding agents really do and what it costs. With no command, it starts.')
    .version(VERSION, '-v, --version', 'print the version')
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  for (const create of COMMANDS) {
    program.addCommand(
      create().showHelpAfterError('Add --help to see how it is used.').exitOverride(),
    );
  }
  return program;
}

/** Commander's own default command would take a mistyped command for an argument of `start`. */
function withDefaultCommand(args: string[]): string[] {
  const [first = '--'] = args;
  const isProgramFlag = ['-h', '--help', '-v', '--version'].includes(first);
  return first.startsWith('-') && !isProgramFlag ? ['start', ...args] : args;
}

function exitAfter(error: unknown): never {
  // Commander has already printed its help or its complaint.
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? EXIT.ok : EXIT.usage);
  console.error(inertLines(messageOf(error)));
  process.exit(exitCodeOf(error));
}

// The editor's executable needed it to run us, and what we start must not inherit it.
delete process.env.ELECTRON_RUN_AS_NODE;

createProgram()
  .parseAsync(withDefaultCommand(process.argv.slice(2)), { from: 'user' })
  .catch(exitAfter);
