import { join } from 'node:path';
import {
  childrenDirectory,
  restorable,
  scriptStart,
  shellStartup,
  RESTORE_COMMAND,
  SCRIPT_HEADER,
} from '../../../launch/children';
import { firstSet, type Environment } from '../../../launch/environment';
import { writeIfChanged } from '../../../launch/files';
import { flagsIn, lastFlag, splice, type Flag } from '../../../launch/flags';
import {
  CannotCapture,
  type Capture,
  type Invocation,
  type Launcher,
} from '../../../launch/launcher';
import { TunnelPlan, type NetworkConventions } from '../../../launch/tunnel';
import { asString } from '../../../util/json';
import { claudeBaseUrls, gatewayVariable, refuseOtherRoutes } from './hosts';
import { carrySettings } from './override';
import { findPolicy } from './policy';
import { compactionOf, isTrusted, settingsLayers, type SettingsLayer } from './settings';

const FLAGS_WITH_VALUE = { settings: '', 'setting-sources': '' };

const NETWORK: NetworkConventions = {
  httpsProxy: ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'],
  noProxy: ['no_proxy', 'NO_PROXY'],
  authorities: ['NODE_EXTRA_CA_CERTS'],
  // Its older versions do.
  runsOnNode: true,
};

/** Variables that decide which way calls travel, or whom they trust on the way. */
const STEERS_NETWORK = /_PROXY$|_CERT|_CA_/i;

/**
 * Claude Code hands this the command line of each Bash call, hook and MCP server. A Bash call is
 * written for the shell that it names; a hook is for sh. A server would have had no shell, and
 * alone lacks `CLAUDE_PID`.
 */
const SHELL_PREFIX = `${scriptStart()}
${SCRIPT_HEADER}
${RESTORE_COMMAND}
shell=\${CLAUDE_CODE_SHELL:-\${SHELL-}}
case $1 in
  */snapshot-zsh-*) case $shell in *zsh*) ;; *) shell=zsh ;; esac ;;
  */snapshot-bash-*) case $shell in *bash*) ;; *) shell=bash ;; esac ;;
  *eval*'pwd -P'*) case $shell in *zsh* | *bash*) ;; *) shell=bash ;; esac ;;
  *)
    [ -n "\${CLAUDE_PID-}" ] || [ -z "\${BASH_VERSION-}" ] || exec "$BASH" --norc --posix -c "$1"
    shell=/bin/sh ;;
esac
exec "$shell" -c "$1"
`;

export const claude: Launcher = {
  command: 'claude',
  name: 'Claude Code',
  npmPackage: '@anthropic-ai/claude-code',
  chores:
    `accept-program agents attach auth auto-mode config doctor gateway import install kill logs
    mcp migrate-installer plugin plugins purge respawn rm setup-token stop ultrareview update upgrade
    -v`.split(/\s+/),
  panel: {
    extensionId: 'anthropic.claude-code',
    name: 'Claude Code panel',
    wrapperSetting: 'claudeCode.claudeProcessWrapper',
  },
  baseUrlRisk: {
    variable: 'ANTHROPIC_BASE_URL',
    harm: "turn off your organisation's policy",
    mention: /@anthropic-ai.claude-code/,
  },
  baseUrlHazard: findPolicy,
  plan,
};

function plan(invocation: Invocation): Capture {
  const flags = flagsIn(invocation.args, FLAGS_WITH_VALUE);
  refuseDetachedModes(invocation.args, flags);
  const layers = settingsLayers(invocation, flags);
  if (!lastFlag(flags, 'p', 'print')) refuseUntrustedFolder(invocation.cwd, layers);

  const loadedEnv = layers.reduce<Environment>(
    (env, layer) => ({ ...env, ...layer.env }),
    invocation.env,
  );
  const loginMethods = layers.flatMap(({ settings }) => asString(settings.forceLoginMethod) ?? []);
  refuseOtherRoutes(loadedEnv, loginMethods.at(-1));

  const tunnel = new TunnelPlan(NETWORK, claudeBaseUrls(loadedEnv), loadedEnv);
  const settingOf = (name: string) => layers.findLast((layer) => name in layer.env);
  const overridden = tunnel.names.filter(settingOf);
  refuseManaged(layers, overridden);
  const carried = overridden.length > 0 ? carrySettings(layers) : undefined;

  const variable = gatewayVariable(loadedEnv);
  const source = settingOf(variable)?.source ?? variable;
  return {
    endpoints: [{ provider: 'anthropic', baseUrl: firstSet(loadedEnv[variable]), source }],
    loadedEnv,
    network: tunnel.network,
    tunnel: tunnel.settings,
    compaction: compactionOf(layers, loadedEnv),
    redirect(relay) {
      const { dataDir } = relay;
      const forChildren = { ...shellStartup(dataDir), ...shellPrefix(dataDir, loadedEnv) };
      const env = restorable({ ...tunnel.variables(relay), ...forChildren }, loadedEnv);
      if (!carried) return { env };

      const overrides = Object.entries(env).filter(([name]) => overridden.includes(name));
      const settingsEnv = { ...carried.settingsEnv, ...Object.fromEntries(overrides) };
      const json = JSON.stringify({ ...carried.settings, env: settingsEnv });
      const { start = 0, end = 0 } = lastFlag(flags, 'settings') ?? {};
      return {
        args: splice(invocation.args, start, end, '--settings', json),
        env: { ...carried.processEnv, ...env },
      };
    },
  };
}

/** Windows cannot run the script, and Claude Code would read a path with " -" as one with flags. */
function shellPrefix(dataDir: string, env: Environment): Record<string, string> {
  const file = join(childrenDirectory(dataDir), 'claude-shell-prefix');
  const isUsable = process.platform !== 'win32' && !file.includes(' -');
  if (!isUsable || firstSet(env.CLAUDE_CODE_SHELL_PREFIX)) return {};
  writeIfChanged(file, SHELL_PREFIX, 0o700);
  return { CLAUDE_CODE_SHELL_PREFIX: file };
}

function refuseDetachedModes(args: readonly string[], flags: readonly Flag[]): void {
  const remote = ['remote-control', 'rc'];
  if (remote.includes(args[0] ?? '') || lastFlag(flags, ...remote)) {
    throw new CannotCapture(
      'Remote Control has not been shown to work the same through the tunnel.',
      'To capture a session, start it without Remote Control.',
    );
  }
  if (lastFlag(flags, 'bg', 'background', 'cloud', 'desktop')) {
    throw new CannotCapture(
      'This session runs apart from the terminal, and could outlive Tracepane.',
      'To capture a session, run it in the terminal.',
    );
  }
}

/** Claude Code holds a project's variables back until the user trusts it, and so must we. */
function refuseUntrustedFolder(cwd: string, layers: readonly SettingsLayer[]): void {
  const userFile = layers.find((layer) => layer.scope === 'user')?.source;
  const steering = layers
    .filter(({ scope, source }) => ['project', 'local'].includes(scope) && source !== userFile)
    .find((layer) => Object.keys(layer.env).some((name) => STEERS_NETWORK.test(name)));
  if (!steering || isTrusted(cwd, layers)) return;
  throw new CannotCapture(
    `${steering.source} sets a proxy or a certificate, and Claude Code does not trust this folder yet.`,
    'If you trust the folder, say so in Claude Code and start it again.',
  );
}

function refuseManaged(layers: readonly SettingsLayer[], overridden: readonly string[]): void {
  for (const { scope, source, env } of layers) {
    const pinned = overridden.find((name) => name in env);
    if (scope !== 'managed' || pinned === undefined) continue;
    throw new CannotCapture(
      `Your organisation's settings (${source}) set ${pinned}, which the tunnel needs.`,
      'Only an administrator can change that.',
    );
  }
}
