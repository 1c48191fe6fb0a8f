import { execFile } from 'node:child_process';
import { readdir, readFile, readlink } from 'node:fs/promises';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { AGENT_COMMANDS, recognise } from './agents';
import type { Environment } from './environment';
import { isChore } from './prepare';

export interface RunningAgent {
  pid: number;
  command: string;
  cwd: string;
  env: Environment;
}

const PS_OUTPUT_LIMIT = 64 * 1024 * 1024;

/** The agent that a process is at work as, also where Node runs it. */
function agentOf(argv: string[]): string | undefined {
  const isScript = /^(node|bun)$/.test(basename(argv[0] ?? ''));
  const start = isScript ? argv.findIndex((word, at) => at > 0 && !word.startsWith('-')) : 0;
  const [program = '', ...args] = argv.slice(start);
  const { launcher, ownArgsStart } = recognise(program, args);
  const isAtWork =
    AGENT_COMMANDS.includes(launcher.command) && !isChore(launcher, args.slice(ownArgsStart));
  return isAtWork ? launcher.command : undefined;
}

function environmentOf(assignments: string[]): Environment {
  const pairs = assignments.map((each) => /^(\w+)=(.*)$/s.exec(each)).filter((pair) => !!pair);
  return Object.fromEntries(pairs.map(([, name = '', value]) => [name, value]));
}

async function agentInProc(pid: number): Promise<RunningAgent[]> {
  const words = async (file: string) =>
    (await readFile(`/proc/${pid}/${file}`, 'utf8')).split('\0');
  try {
    const command = agentOf(await words('cmdline'));
    if (command === undefined) return [];
    const cwd = await readlink(`/proc/${pid}/cwd`);
    return [{ pid, command, cwd, env: environmentOf(await words('environ')) }];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

/** `ps -E` gives each process a line: its id, its arguments and then its variables. */
export function agentsInPs(table: string): RunningAgent[] {
  return table.split('\n').flatMap((line) => {
    const [commandLine = '', ...assignments] = line.trim().split(/ (?=[A-Z_]+=)/);
    const [pid, ...argv] = commandLine.split(/ +/);
    const command = agentOf(argv);
    const env = environmentOf(assignments);
    return command && env.PWD ? [{ pid: Number(pid), command, cwd: env.PWD, env }] : [];
  });
}

/** The user's agents that run now. Windows does not tell a process's folder, so there it is none. */
export async function runningAgents(): Promise<RunningAgent[]> {
  if (process.platform === 'darwin') {
    const args = ['-xEww', '-o', 'pid=,command='];
    const { stdout } = await promisify(execFile)('/bin/ps', args, { maxBuffer: PS_OUTPUT_LIMIT });
    return agentsInPs(stdout);
  }
  if (process.platform !== 'linux') return [];
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  return (await Promise.all(pids.map(agentInProc))).flat();
}
