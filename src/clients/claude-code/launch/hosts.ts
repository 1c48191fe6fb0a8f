import { join } from 'node:path';
import { awsServers, AZURE_SERVERS, vertexServers } from '../../../launch/cloud-hosts';
import { firstSet, isOn, type Environment } from '../../../launch/environment';
import { homeOf, readJson, readText } from '../../../launch/files';
import { CannotCapture } from '../../../launch/launcher';
import { DEFAULT_UPSTREAMS } from '../../../model/origin';
import { asString } from '../../../util/json';

/** Each cloud by the switch that selects it, with the variable for a gateway in front of it. */
const CLOUDS = [
  { name: 'BEDROCK', gateway: 'ANTHROPIC_BEDROCK_BASE_URL', servers: awsServers },
  { name: 'MANTLE', gateway: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL', servers: awsServers },
  { name: 'ANTHROPIC_AWS', gateway: 'ANTHROPIC_AWS_BASE_URL', servers: awsServers },
  { name: 'FOUNDRY', gateway: 'ANTHROPIC_FOUNDRY_BASE_URL', servers: () => AZURE_SERVERS },
  { name: 'VERTEX', gateway: 'ANTHROPIC_VERTEX_BASE_URL', servers: vertexServers },
  {
    name: 'ANTHROPIC_GOOGLE_CLOUD',
    gateway: 'ANTHROPIC_GOOGLE_CLOUD_BASE_URL',
    servers: () => ['https://claude.googleapis.com'],
  },
];

function cloudsIn(env: Environment) {
  return CLOUDS.filter(({ name }) => isOn(env[`CLAUDE_CODE_USE_${name}`]));
}

/** The variable that would name a gateway for this launch. */
export function gatewayVariable(env: Environment): string {
  return cloudsIn(env)[0]?.gateway ?? 'ANTHROPIC_BASE_URL';
}

/** Every base URL that Claude Code may call a model at. */
export function claudeBaseUrls(env: Environment): (string | undefined)[] {
  return [
    DEFAULT_UPSTREAMS.anthropic,
    env.ANTHROPIC_BASE_URL,
    profileBaseUrl(env),
    ...cloudsIn(env).flatMap(({ gateway, servers }) => [env[gateway], ...servers(env)]),
  ];
}

/** The routes that the relay cannot stand in. */
export function refuseOtherRoutes(env: Environment, loginMethod: string | undefined): void {
  if (isOn(env.CLAUDE_CODE_USE_GATEWAY) || loginMethod === 'gateway') {
    throw new CannotCapture(
      "It signs in to a gateway, and then accepts no certificate but that gateway's own.",
      'To capture it, use a gateway with a key.',
    );
  }
  if (firstSet(env.CLAUDE_CODE_CLIENT_CERT)) {
    throw new CannotCapture(
      'CLAUDE_CODE_CLIENT_CERT sets a client certificate, which Tracepane cannot present for it.',
      'To capture it, use a gateway that takes a key instead.',
    );
  }
  if (firstSet(env.ANTHROPIC_UNIX_SOCKET)) {
    throw new CannotCapture(
      'ANTHROPIC_UNIX_SOCKET sends its calls through a socket.',
      'To capture it, reach the gateway through ANTHROPIC_BASE_URL.',
    );
  }
  if (isOn(env.CLAUDE_CODE_ENABLE_PROXY_AUTH_HELPER)) {
    throw new CannotCapture(
      'A helper signs it in to your proxy, which Tracepane cannot do for it.',
      'To capture it, give the user and password in HTTPS_PROXY.',
    );
  }
}

/** A sign-in profile may name a base URL. */
function profileBaseUrl(env: Environment): string | undefined {
  const configHome = firstSet(env.APPDATA, env.XDG_CONFIG_HOME) ?? join(homeOf(env), '.config');
  const directory = firstSet(env.ANTHROPIC_CONFIG_DIR) ?? join(configHome, 'anthropic');
  const active = readText(join(directory, 'active_config'))?.trim();
  const profile = firstSet(env.ANTHROPIC_PROFILE, active) ?? 'default';
  return asString(readJson(join(directory, 'configs', `${profile}.json`)).base_url);
}
