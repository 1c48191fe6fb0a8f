import { join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { parse as parseToml } from 'smol-toml';
import { restorable, shellStartup } from '../../../launch/children';
import { firstSet, type Environment } from '../../../launch/environment';
import { ancestorsOf, homeOf, readText, systemDirectory, valueAt } from '../../../launch/files';
import { flagsIn, lastFlag, splice, type Flag } from '../../../launch/flags';
import {
  CannotCapture,
  type Capture,
  type Invocation,
  type Launcher,
} from '../../../launch/launcher';
import { readSystemProxy } from '../../../launch/system-proxy';
import { TunnelPlan, type NetworkConventions } from '../../../launch/tunnel';
import { DEFAULT_UPSTREAMS, type NetworkSettings } from '../../../model/origin';
import { asObject, asString, type JsonObject } from '../../../util/json';

interface Layer {
  source: string;
  config: JsonObject;
}

const FLAGS_WITH_VALUE = {
  config: 'c',
  enable: '',
  profile: 'p',
  model: 'm',
  image: 'i',
  cd: 'C',
  sandbox: 's',
  'ask-for-approval': 'a',
  'output-last-message': 'o',
};

const NETWORK: NetworkConventions = {
  httpsProxy: ['HTTPS_PROXY', 'https_proxy', 'ALL_PROXY', 'all_proxy'],
  httpProxy: ['HTTP_PROXY', 'http_proxy', 'ALL_PROXY', 'all_proxy'],
  noProxy: ['NO_PROXY', 'no_proxy'],
  authorities: ['CODEX_CA_CERTIFICATE', 'SSL_CERT_FILE'],
};

/** A workspace may pin its calls to a host that is known only once Codex has asked for it. */
const REGION_LOOKUP = { path: '/accounts/check', field: 'workspace_backend_origin' };

const SYSTEM_DIRECTORY = systemDirectory({
  linux: '/etc/codex',
  macos: '/etc/codex',
  windows: 'C:\\ProgramData\\OpenAI\\Codex',
});

export const codex: Launcher = {
  command: 'codex',
  name: 'Codex',
  npmPackage: '@openai/codex',
  chores: `a agents app apply archive cloud completion debug delete doctor exec-server features help
    login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox unarchive
    update -V`.split(/\s+/),
  panel: { extensionId: 'openai.chatgpt', name: 'Codex panel' },
  plan,
};

function plan({ args, env, cwd }: Invocation): Capture {
  const flags = flagsIn(args, FLAGS_WITH_VALUE);
  if (lastFlag(flags, 'remote', 'cloud')) {
    throw new CannotCapture(
      'This session runs on a server, which makes the calls.',
      'To capture a session, run it without --remote or --cloud.',
    );
  }
  const home = resolve(cwd, firstSet(env.CODEX_HOME) ?? join(homeOf(env), '.codex'));
  const managed = tomlLayer(join(SYSTEM_DIRECTORY, 'managed_config.toml'));
  const layers = [...fileLayers(home, flags), ...flagLayers(flags), managed];
  refuseSystemResolver(layers, flags);
  const key = baseUrlKey(layers, flags);
  const layer = strongest(layers, key);
  const baseUrl = asString(valueAt(layer?.config, ...key));
  const accountUrl = asString(strongest(layers, ['chatgpt_base_url'])?.config.chatgpt_base_url);

  // Codex lets this file override the environment.
  const dotenvFile = join(home, '.env');
  const dotenv = parseDotenv(readText(dotenvFile) ?? '');
  const loadedEnv = { ...env, ...dotenv };
  const baseUrls = [DEFAULT_UPSTREAMS.openai, DEFAULT_UPSTREAMS.chatgpt, baseUrl, accountUrl];
  const tunnel = new TunnelPlan(NETWORK, baseUrls, loadedEnv);
  const pinned = tunnel.names.find((name) => name in dotenv && !name.startsWith('CODEX_'));
  if (pinned !== undefined) {
    throw new CannotCapture(
      `${dotenvFile} sets ${pinned}, which the tunnel needs.`,
      'Export it in your shell instead.',
    );
  }

  const projectLayers = ancestorsOf(cwd).map((folder) => join(folder, '.codex', 'config.toml'));
  const hasOwnPolicy =
    strongest(layers, ['shell_environment_policy']) !== undefined ||
    projectLayers.some((file) => readText(file)?.includes('shell_environment_policy'));
  const at = lastFlag(flags, 'config')?.end ?? 0;
  return {
    endpoints: [{ provider: 'openai', baseUrl, source: layer?.source ?? key.join('.') }],
    loadedEnv,
    network: withSystemProxy(tunnel.network, loadedEnv),
    tunnel: { ...tunnel.settings, hostLookup: REGION_LOOKUP },
    compaction: compactionOf(layers),
    redirect(relay) {
      const overrides = childOverrides(hasOwnPolicy ? [] : tunnel.names, loadedEnv);
      return {
        args: splice(args, at, at, ...overrides.flatMap((each) => ['-c', each])),
        env: restorable({ ...tunnel.variables(relay), ...shellStartup(relay.dataDir) }, loadedEnv),
      };
    },
  };
}

function compactionOf(layers: readonly Layer[]): Capture['compaction'] {
  const key = 'model_auto_compact_token_limit';
  const limit = Number(strongest(layers, [key])?.config[key]);
  return limit > 0 ? { limit } : {};
}

/**
 * Gives the user's own proxy to commands in PowerShell and cmd, which read no startup file of ours.
 * There is always one override: without any, Codex would hand the session to its shared server.
 */
function childOverrides(names: readonly string[], own: Environment): string[] {
  // A password stays off the command line.
  const proxies = names.filter((name) => /_proxy$/i.test(name) && !own[name]?.includes('@'));
  const variables = [['TRACEPANE_AGENT', 'codex'], ...proxies.map((name) => [name, own[name]])];
  return variables.map(([name = '', value = '']) => {
    return `shell_environment_policy.set.${name}=${JSON.stringify(value)}`;
  });
}

/** With this feature Codex asks macOS or Windows first, and may run a proxy script. */
function refuseSystemResolver(layers: readonly Layer[], flags: readonly Flag[]): void {
  const feature = 'respect_system_proxy';
  const key = ['features', feature];
  const isOn =
    valueAt(strongest(layers, key)?.config, ...key) === true ||
    flags.some(({ name, value }) => name === 'enable' && value === feature);
  if (!isOn || process.platform === 'linux') return;
  throw new CannotCapture(
    `Under ${feature}, Codex takes its route from the system and not from Tracepane.`,
    'To capture it, turn that feature off and set HTTPS_PROXY.',
  );
}

/** Codex puts the system between a scheme's own variable and `ALL_PROXY`. */
function withSystemProxy(network: NetworkSettings, env: Environment): NetworkSettings {
  if (firstSet(env.HTTPS_PROXY, env.https_proxy)) return network;
  const system = readSystemProxy();
  if (system.httpsProxy === undefined) return network;
  return {
    ...network,
    httpsProxy: system.httpsProxy,
    httpProxy: firstSet(env.HTTP_PROXY, env.http_proxy, system.httpProxy, network.httpProxy),
    // On macOS it does not read the exceptions.
    noProxy: network.noProxy ?? (process.platform === 'win32' ? system.noProxy : undefined),
  };
}

function baseUrlKey(layers: readonly Layer[], flags: readonly Flag[]): string[] {
  const selected = asString(strongest(layers, ['model_provider'])?.config.model_provider);
  const id = lastFlag(flags, 'oss') ? '--oss' : (selected ?? 'openai');
  if (id === 'openai') return ['openai_base_url'];

  const key = ['model_providers', id, 'base_url'];
  if (strongest(layers, key)) return key;
  throw new CannotCapture(
    `Tracepane cannot tell where the model provider "${id}" is.`,
    'To capture it, define it under model_providers with a base_url.',
  );
}

function strongest(layers: readonly Layer[], key: readonly string[]): Layer | undefined {
  return layers.filter(({ config }) => valueAt(config, ...key) !== undefined).at(-1);
}

/** A project's own `.codex/config.toml` is not among them: it may not choose a provider. */
function fileLayers(home: string, flags: readonly Flag[]): Layer[] {
  const system = tomlLayer(join(SYSTEM_DIRECTORY, 'config.toml'));
  if (lastFlag(flags, 'ignore-user-config')) return [system];

  const user = tomlLayer(join(home, 'config.toml'));
  const profile = lastFlag(flags, 'profile')?.value ?? asString(user.config.profile);
  if (profile === undefined) return [system, user];
  // Older versions keep a profile in a table, newer ones in a file.
  const table = asObject(valueAt(user.config, 'profiles', profile)) ?? {};
  return [
    system,
    user,
    { ...user, config: table },
    tomlLayer(join(home, `${profile}.config.toml`)),
  ];
}

function flagLayers(flags: readonly Flag[]): Layer[] {
  return flags
    .filter(({ name }) => name === 'config')
    .map(({ value = '' }) => {
      const [key = '', ...rest] = value.replace(/^=/, '').split('=');
      const text = rest.join('=').trim();
      const parsed = tryParseToml(`value = ${text}`)?.value ?? text.replace(/^["']|["']$/g, '');
      const nested = key
        .trim()
        .split('.')
        .reduceRight((inner, name) => ({ [name]: inner }), parsed);
      return { source: `-c ${key}`, config: asObject(nested) ?? {} };
    });
}

function tomlLayer(source: string): Layer {
  const config = tryParseToml(readText(source) ?? '');
  if (config) return { source, config };
  throw new CannotCapture(`${source} is not valid TOML.`, 'Correct it.');
}

function tryParseToml(text: string): JsonObject | undefined {
  try {
    return parseToml(text) as JsonObject;
  } catch {
    return undefined;
  }
}
