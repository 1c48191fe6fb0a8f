import type { Command } from 'commander';
import { askCommand } from './ask';
import { blameCommand } from './blame';
import { costCommand } from './cost';
import { doctorCommand } from './doctor';
import { envCommand } from './env';
import { exportCommand } from './export';
import { importCommand } from './import';
import { mcpCommand } from './mcp';
import { openCommand } from './open';
import { pricesCommand } from './prices';
import { replayCommand } from './replay';
import { runCommand } from './run';
import { savingsCommand } from './savings';
import { sessionsCommand } from './sessions';
import { showCommand } from './show';
import { startCommand } from './start';
import { stopCommand } from './stop';
import { transcriptsCommand } from './transcripts';
import { versionCommand } from './version';

/** Every command, in the order of `--help`. */
export const COMMANDS: (() => Command)[] = [
  startCommand,
  stopCommand,
  runCommand,
  replayCommand,
  envCommand,
  openCommand,
  sessionsCommand,
  showCommand,
  blameCommand,
  costCommand,
  savingsCommand,
  exportCommand,
  importCommand,
  transcriptsCommand,
  pricesCommand,
  askCommand,
  mcpCommand,
  doctorCommand,
  versionCommand,
];
