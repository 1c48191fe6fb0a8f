const { readFileSync } = process.getBuiltinModule('node:fs');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

/** On Linux, `maxRSS` starts at the size of the process that spawned this one. */
function peakKibibytes() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return /^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1];
}

if (isMainThread) process.on('exit', () => console.log('peak', peakKibibytes()));
