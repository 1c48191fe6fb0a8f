import { dirname, join } from 'node:path';
import { BASE_URL_VARIABLES } from '../base-url';
import { scriptStart } from '../children';
import { SHIM_MARKER } from './executables';
import { quotePathForSh } from './quoting';

/** How a shim reaches Tracepane. */
export interface ShimTarget {
  dataDir: string;
  /** Node, or the editor's own executable. */
  nodePath: string;
  /** `dist/shim.js`. Once it is gone, as after an uninstall, shims run their agents untouched. */
  scriptPath: string;
}

export const NOTICE = 'Written by Tracepane, which overwrites any change.';
const BASE_URLS = Object.entries(BASE_URL_VARIABLES);

export function cliPathOf({ scriptPath }: ShimTarget): string {
  return join(dirname(scriptPath), 'cli.js');
}

/** Git Bash has process ids of its own, and the engine knows only those of Windows. */
const OWN_PIDS =
  process.platform === 'win32'
    ? '"$(cat /proc/$$/winpid)" "$(cat /proc/$PPID/winpid 2>/dev/null)"'
    : '"$$" "$PPID"';

/** Asks `shim.js` for a few lines that end in `exec`, and runs them. */
function shAskForPlan({ dataDir, nodePath, scriptPath }: ShimTarget, kind: string, words: string) {
  const [node, script] = [quotePathForSh(nodePath), quotePathForSh(scriptPath)];
  return `if [ -x ${node} ] && [ -f ${script} ]; then
  tracepane_plan=$(ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= \\
    ${node} ${script} ${kind} ${quotePathForSh(dataDir)} ${OWN_PIDS} ${words} </dev/null 2>/dev/null) &&
    eval "$tracepane_plan"
fi`;
}

function shStripPrefix([name, provider]: [string, string]): string {
  return `while case \${${name}-} in http://127.0.0.1:*/c/*/${provider}/*) ;; *) false ;; esac; do
  ${name}=\${${name}#*/c/*/${provider}/}
  [ -n "$${name}" ] || unset ${name}
done`;
}

const SH_DROP_SHIMS = `tracepane_rest=$PATH:
PATH=
while [ -n "$tracepane_rest" ]; do
  [ -e "\${tracepane_rest%%:*}/${SHIM_MARKER}" ] || PATH=$PATH\${tracepane_rest%%:*}:
  tracepane_rest=\${tracepane_rest#*:}
done
PATH=\${PATH%:}`;

export function shShim(command: string, target: ShimTarget): string {
  return `${scriptStart()}
# ${NOTICE}
${shAskForPlan(target, 'sh', `${command} "$@"`)}

# Tracepane is gone: take back what it gave this terminal, and run the agent untouched.
${BASE_URLS.map(shStripPrefix).join('\n')}
${SH_DROP_SHIMS}
exec ${command} "$@"
`;
}

/** `tracepane` itself, for those who have only the extension. */
export function shCli(target: ShimTarget): string {
  const [node, cli] = [quotePathForSh(target.nodePath), quotePathForSh(cliPathOf(target))];
  return `${scriptStart()}
# ${NOTICE}
if [ -x ${node} ] && [ -f ${cli} ]; then
  ELECTRON_RUN_AS_NODE=1 exec ${node} ${cli} "$@"
fi
${SH_DROP_SHIMS}
exec tracepane "$@"
`;
}

/** For Claude Code's editor panel, which passes the path of its own executable first. */
export function shPanelWrapper(target: ShimTarget): string {
  return `${scriptStart()}
# ${NOTICE}
${shAskForPlan(target, 'panel', '"$@"')}
exec "$@"
`;
}
