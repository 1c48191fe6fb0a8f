import { readFileSync } from 'node:fs';

/** In `/proc/PID/stat`, counted from the field after the command's name. */
const STATE_FIELD = 0;
const START_TIME_FIELD = 19;

function linuxMark(pid: number): string | null {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[STATE_FIELD] === 'Z' ? null : (fields[START_TIME_FIELD] ?? null);
}

/**
 * Null once a process has ended. On Linux it also differs for a later process with the same pid,
 * and stays the same through `exec`.
 */
export function processMark(pid: number): string | null {
  try {
    if (process.platform === 'linux') return linuxMark(pid);
    process.kill(pid, 0);
    return 'alive';
  } catch {
    return null;
  }
}
