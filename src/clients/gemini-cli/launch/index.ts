import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseDotenv } from 'dotenv';
import {
  childrenDirectory,
  RECORD_VARIABLE,
  restorable,
  shellStartup,
} from '../../../launch/children';
import { vertexServers } from '../../../launch/cloud-hosts';
import { firstSet, type Environment } from '../../../launch/environment';
import {
  ancestorsOf,
  homeOf,
  parseJsonc,
  readJson,
  readText,
  systemDirectory,
  valueAt,
  writeIfChanged,
} from '../../../launch/files';
import { flagsIn, lastFlag, type Flag } from '../../../launch/flags';
import {
  CannotCapture,
  type Capture,
  type Invocation,
  type Launcher,
} from '../../../launch/launcher';
import { TunnelPlan, type NetworkConventions } from '../../../launch/tunnel';
import { DEFAULT_UPSTREAMS } from '../../../model/origin';
import { asObject, type Json } from '../../../util/json';

/** What Gemini CLI has loaded by the time it calls a model. */
interface Loaded {
  env: Environment;
  /** The `.env` file that `env` was completed from. */
  dotenvFile: string | undefined;
  sandboxed: boolean;
}

const FLAGS_WITH_VALUE = { model: 'm', prompt: 'p', 'prompt-interactive': 'i' };
const CODE_ASSIST = 'https://cloudcode-pa.googleapis.com';
const GATEWAYS = ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL', 'CODE_ASSIST_ENDPOINT'];

const NETWORK: NetworkConventions = {
  httpsProxy: ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'],
  noProxy: ['NO_PROXY', 'no_proxy'],
  authorities: ['NODE_EXTRA_CA_CERTS'],
  runsOnNode: true,
};

/**
 * Gemini CLI hides a proxy that has a password from its MCP servers, which would leave them without
 * the user's own. This gives every child its variables back, except the Gemini CLI that it restarts.
 */
const PRELOAD = `// Written by Tracepane, which overwrites any change.
const { prototype } = require('node:child_process').ChildProcess;
const { spawn } = prototype;
const replaced = Object.entries(JSON.parse(process.env.${RECORD_VARIABLE} ?? '{}'));
const script = process.argv[1] ?? '';

if (/gemini/i.test(script)) {
  prototype.spawn = function (options) {
    const { envPairs = [], args = [] } = options;
    const isOurs = (pair) => replaced.some(([name, [ours]]) => pair === name + '=' + ours);
    if (args.includes(script) || !envPairs.some(isOurs)) return spawn.call(this, options);

    const pairs = envPairs.filter((pair) => !isOurs(pair) && !/^TRACEPANE_RE/.test(pair));
    for (const [name, [ours, own]] of replaced) {
      const isSet = pairs.some((pair) => pair.startsWith(name + '='));
      const wasPassed = envPairs.includes(name + '=' + ours);
      const wouldPass = /_proxy$/i.test(name) && !own?.includes('@');
      if (own !== null && !isSet && (wasPassed || wouldPass)) pairs.push(name + '=' + own);
    }
    return spawn.call(this, { ...options, envPairs: pairs });
  };
}
`;

const SYSTEM_DIRECTORY = systemDirectory({
  linux: '/etc/gemini-cli',
  macos: '/Library/Application Support/GeminiCli',
  windows: 'C:\\ProgramData\\gemini-cli',
});

export const gemini: Launcher = {
  command: 'gemini',
  name: 'Gemini CLI',
  npmPackage: '@google/gemini-cli',
  chores: ['extension', 'extensions', 'gemma', 'hook', 'hooks', 'mcp', 'skill', 'skills', '-v'],
  panel: { extensionId: 'google.geminicodeassist', name: 'Gemini Code Assist' },
  baseUrlRisk: {
    variable: 'GOOGLE_GEMINI_BASE_URL',
    harm: 'change how it signs in',
    mention: /gemini-cli/,
  },
  plan,
};

function plan(invocation: Invocation): Capture {
  const { env, dotenvFile, sandboxed } = loadForFolder(invocation);
  if (sandboxed) {
    throw new CannotCapture(
      'It runs in a sandbox, from which Tracepane may be out of reach.',
      'To capture it, run it without the sandbox.',
    );
  }
  const endpoints = GATEWAYS.filter((name) => firstSet(env[name])).map((name) => {
    const source = invocation.env[name] === undefined ? (dotenvFile ?? name) : name;
    return { provider: 'gemini' as const, baseUrl: env[name], source };
  });
  const gateways = endpoints.map(({ baseUrl }) => baseUrl);
  const baseUrls = [DEFAULT_UPSTREAMS.gemini, CODE_ASSIST, ...vertexServers(env), ...gateways];
  const tunnel = new TunnelPlan(NETWORK, baseUrls, env);
  return {
    endpoints,
    loadedEnv: env,
    network: tunnel.network,
    tunnel: tunnel.settings,
    redirect(relay) {
      const forChildren = { ...shellStartup(relay.dataDir), ...preload(relay.dataDir, env) };
      return { env: restorable({ ...tunnel.variables(relay), ...forChildren }, env) };
    },
  };
}

function preload(dataDir: string, { NODE_OPTIONS = '' }: Environment): Record<string, string> {
  const file = join(childrenDirectory(dataDir), 'gemini-preload.cjs');
  writeIfChanged(file, PRELOAD);
  return { NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(file)}`.trim() };
}

/** A folder's own files count only once it is trusted, so doubt matters only where they differ. */
function loadForFolder(invocation: Invocation): Loaded {
  const flags = flagsIn(invocation.args, FLAGS_WITH_VALUE);
  const [trusted, untrusted] = [load(invocation, flags, true), load(invocation, flags, false)];
  const essentials = ({ env, sandboxed }: Loaded) => {
    return [Object.entries(env).filter(([name]) => /_PROXY$|_CERT|_CA_/i.test(name)), sandboxed];
  };
  if (isDeepStrictEqual(essentials(trusted), essentials(untrusted))) return trusted;
  if (isTrusted(invocation, flags)) return trusted;
  throw new CannotCapture(
    'Its proxy, its certificates or its sandbox depend on files that it reads only in a trusted folder.',
    'If you trust the folder, say so in Gemini CLI and start it again.',
  );
}

function load(invocation: Invocation, flags: readonly Flag[], trusted: boolean): Loaded {
  const setting = settingsOf(invocation, trusted);
  const ignoresLocal =
    setting('advanced', 'ignoreLocalEnv') === true || !!lastFlag(flags, 'ignore-env');
  const dotenvFile = trusted ? findDotenv(invocation, ignoresLocal) : undefined;
  const env = { ...parseDotenv(readText(dotenvFile ?? '') ?? ''), ...invocation.env };
  const sandbox =
    firstSet(env.GEMINI_SANDBOX)?.trim().toLowerCase() ??
    sandboxFlag(invocation.args, flags) ??
    setting('tools', 'sandbox');
  const choice = asObject(sandbox) ? valueAt(sandbox, 'enabled') : sandbox;
  return { env, dotenvFile, sandboxed: Boolean(choice) && choice !== 'false' && choice !== '0' };
}

function sandboxFlag(args: readonly string[], flags: readonly Flag[]): boolean | undefined {
  const flag = lastFlag(flags, 's', 'sandbox', 'no-sandbox');
  return flag && flag.name !== 'no-sandbox' && (flag.value ?? args[flag.end]) !== 'false';
}

function geminiHome(env: Environment): string {
  return firstSet(env.GEMINI_CLI_HOME) ?? homeOf(env);
}

function settingsOf({ env, cwd }: Invocation, trusted: boolean) {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(SYSTEM_DIRECTORY, 'settings.json');
  const strongestFirst = [
    system,
    ...(trusted ? [join(cwd, '.gemini', 'settings.json')] : []),
    join(geminiHome(env), '.gemini', 'settings.json'),
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? join(dirname(system), 'system-defaults.json'),
  ].map((file) => parseJsonc(readText(file)));
  return (...keys: string[]): Json | undefined => {
    return strongestFirst
      .map((each) => valueAt(each, ...keys))
      .find((value) => value !== undefined);
  };
}

/** It reads the nearest file and no other. */
function findDotenv({ env, cwd }: Invocation, ignoresLocal: boolean): string | undefined {
  const home = geminiHome(env);
  const candidates = [...ancestorsOf(cwd), home].flatMap((directory) => [
    join(directory, '.gemini', '.env'),
    ...(ignoresLocal && directory !== home ? [] : [join(directory, '.env')]),
  ]);
  return candidates.find((file) => existsSync(file));
}

function isTrusted(invocation: Invocation, flags: readonly Flag[]): boolean {
  const { env, cwd } = invocation;
  if (env.GEMINI_RESTRICTED_MODE === 'true' || env.GEMINI_CLI_TRUST_WORKSPACE === 'false')
    return false;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true' || lastFlag(flags, 'skip-trust')) return true;
  if (settingsOf(invocation, false)('security', 'folderTrust', 'enabled') === false) return true;

  const defaultFile = join(geminiHome(env), '.gemini', 'trustedFolders.json');
  const rules = Object.entries(readJson(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? defaultFile));
  const levels = new Map(
    rules.map(([folder, level]) => [level === 'TRUST_PARENT' ? dirname(folder) : folder, level]),
  );
  const nearest = ancestorsOf(cwd).find((folder) => levels.has(folder));
  return nearest !== undefined && levels.get(nearest) !== 'DO_NOT_TRUST';
}
