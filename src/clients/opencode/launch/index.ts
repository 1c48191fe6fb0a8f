import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { restorable, shellStartup } from '../../../launch/children';
import { AZURE_SERVERS, vertexServers } from '../../../launch/cloud-hosts';
import { firstSet, type Environment } from '../../../launch/environment';
import { valueAt } from '../../../launch/files';
import { flagsIn, lastFlag, type Flag } from '../../../launch/flags';
import {
  CannotCapture,
  type Capture,
  type Endpoint,
  type Invocation,
  type Launcher,
} from '../../../launch/launcher';
import { TunnelPlan, type NetworkConventions } from '../../../launch/tunnel';
import { DEFAULT_UPSTREAMS } from '../../../model/origin';
import { asObject, asString, type Json } from '../../../util/json';
import { lookUp, readSetup, type OpenCodeSetup } from './config';

const FLAGS_WITH_VALUE = { model: 'm', dir: '', session: 's', file: 'f' };

const NETWORK: NetworkConventions = {
  httpsProxy: ['https_proxy', 'HTTPS_PROXY'],
  httpProxy: ['http_proxy', 'HTTP_PROXY'],
  noProxy: ['no_proxy', 'NO_PROXY'],
  authorities: ['NODE_EXTRA_CA_CERTS'],
};

/** Providers whose address is in OpenCode's code, or that people use before it has its list. */
const BUILT_IN: Record<string, string[]> = {
  anthropic: [DEFAULT_UPSTREAMS.anthropic],
  openai: [DEFAULT_UPSTREAMS.openai, DEFAULT_UPSTREAMS.chatgpt],
  google: [DEFAULT_UPSTREAMS.gemini],
  opencode: ['https://opencode.ai'],
  'github-copilot': ['https://githubcopilot.com'],
  openrouter: ['https://openrouter.ai'],
  azure: AZURE_SERVERS,
  'azure-cognitive-services': AZURE_SERVERS,
  cerebras: ['https://api.cerebras.ai'],
  deepinfra: ['https://api.deepinfra.com'],
  groq: ['https://api.groq.com'],
  mistral: ['https://api.mistral.ai'],
  perplexity: ['https://api.perplexity.ai'],
  togetherai: ['https://api.together.xyz'],
  xai: ['https://api.x.ai'],
};

const VERTEX_PROVIDERS = ['google-vertex', 'google-vertex-anthropic'];

/** Its TLS library refuses an authority that is limited to such an address. */
const HTTPS_AT_IP_ADDRESS = /^https:\/\/([\d.]+|\[.+\])(:|\/|$)/;

/** Its SDKs read these where its configuration names no address. */
const VARIABLES = [
  { provider: 'anthropic', source: 'ANTHROPIC_BASE_URL' },
  { provider: 'openai', source: 'OPENAI_BASE_URL' },
] as const;

export const opencode: Launcher = {
  command: 'opencode',
  name: 'OpenCode',
  npmPackage: 'opencode-ai',
  chores: `attach auth completion console db debug export import mcp models plugin providers session
    stats uninstall upgrade -v`.split(/\s+/),
  installFolder: '.opencode/bin',
  plan,
};

function plan(invocation: Invocation): Capture {
  const { env } = invocation;
  const flags = flagsIn(invocation.args, FLAGS_WITH_VALUE);
  if (lastFlag(flags, 'attach')) {
    throw new CannotCapture(
      'It is attached to a server, which makes the calls.',
      'Start that server with: tracepane run -- opencode serve',
    );
  }
  const setup = readSetup(env, projectOf(invocation, flags));
  const model = lastFlag(flags, 'model')?.value ?? lookUp(setup, 'model')?.value;
  const selected = model?.split('/')[0] ?? setup.recentProvider;
  const endpoints = configuredEndpoints(setup, env);
  if (selected !== undefined) refuseUnknownProvider(selected, setup, env);

  const regions = VERTEX_PROVIDERS.map((id) => {
    return lookUp(setup, 'provider', id, 'options', 'location')?.value;
  });
  const baseUrls = [
    ...Object.values(BUILT_IN).flat(),
    ...vertexServers(env, ...regions),
    ...listedBaseUrls(setup, env, selected),
    ...endpoints.map(({ baseUrl }) => baseUrl),
  ];
  const tunnel = new TunnelPlan(NETWORK, baseUrls, env);
  return {
    endpoints,
    loadedEnv: env,
    network: tunnel.network,
    tunnel: tunnel.settings,
    redirect: (relay) => ({
      env: restorable({ ...tunnel.variables(relay), ...shellStartup(relay.dataDir) }, env),
    }),
  };
}

/** The addresses in a provider's entry, its models' own included, with variables filled in. */
function addressesIn(entry: Json | undefined, env: Environment): string[] {
  const models = Object.values(asObject(valueAt(entry, 'models')) ?? {});
  const templates = [
    valueAt(entry, 'options', 'baseURL'),
    valueAt(entry, 'api'),
    ...models.map((model) => valueAt(model, 'provider', 'api')),
  ].flatMap((value) => asString(value) ?? []);
  return templates
    .map((each) => each.replace(/(?:\{env:|\$\{)(\w+)\}/g, (all, name: string) => env[name] ?? all))
    .filter((address) => /^https?:\/\/[^/{]+(\/|$)/.test(address));
}

function configuredEndpoints({ layers }: OpenCodeSetup, env: Environment): Endpoint[] {
  const inFiles = layers.flatMap(({ source, config }) => {
    const entries = Object.values(asObject(config.provider) ?? {});
    const addresses = entries.flatMap((entry) => addressesIn(entry, env));
    return addresses.map((baseUrl) => ({ provider: 'openai' as const, baseUrl, source }));
  });
  const inVariables = VARIABLES.map((each) => ({ ...each, baseUrl: firstSet(env[each.source]) }));
  return [...inFiles, ...inVariables.filter(({ baseUrl }) => baseUrl !== undefined)];
}

/** Any provider may be connected during the session. A local one counts only if it is in use. */
function listedBaseUrls(setup: OpenCodeSetup, env: Environment, selected: string | undefined) {
  return Object.entries(setup.catalogue).flatMap(([id, entry]) => {
    const isConfigured = setup.layers.some(({ config }) => valueAt(config, 'provider', id));
    const isInUse = id === selected || id in setup.auth || isConfigured;
    return addressesIn(entry, env).filter((address) => isInUse || address.startsWith('https:'));
  });
}

function refuseUnknownProvider(id: string, setup: OpenCodeSetup, env: Environment): void {
  if (id === 'amazon-bedrock') {
    throw new CannotCapture(
      "It calls Bedrock's Converse API, which Tracepane cannot read.",
      'To capture it, use another provider.',
    );
  }
  const entries = [setup.catalogue, ...setup.layers.map(({ config }) => config.provider)];
  const addresses = entries.flatMap((each) => addressesIn(valueAt(each, id), env));
  const variable = VARIABLES.find(({ provider }) => provider === id)?.source ?? '';
  const named = addresses.concat(firstSet(env[variable]) ?? []);
  if (named.length > 0 && named.every((address) => HTTPS_AT_IP_ADDRESS.test(address))) {
    throw new CannotCapture(
      `It calls "${id}" at an IP address, for which it does not accept Tracepane's certificate.`,
      'To capture it, give that server a host name.',
    );
  }
  if (addresses.length > 0 || id in BUILT_IN || VERTEX_PROVIDERS.includes(id)) return;
  throw new CannotCapture(
    `Tracepane cannot tell where OpenCode sends calls for "${id}".`,
    `Set provider.${id}.options.baseURL in opencode.json.`,
  );
}

/** `opencode FOLDER` and `opencode run --dir FOLDER` read that folder's configuration. */
function projectOf({ args, cwd }: Invocation, flags: readonly Flag[]): string {
  const isValue = (index: number) => flags.some(({ start, end }) => index >= start && index < end);
  const first = args.find((_, index) => !isValue(index));
  const named = lastFlag(flags, 'dir')?.value ?? (first === 'run' ? undefined : first);
  const folder = resolve(cwd, named ?? '.');
  return existsSync(folder) ? folder : cwd;
}
