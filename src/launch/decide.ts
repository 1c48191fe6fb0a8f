import type { NetworkSettings, Uncaptured } from '../model/origin';
import { KIB } from '../model/units';
import { messageOf } from '../util/errors';
import { hasPrefix, withoutPrefix } from './base-url';
import { restoration } from './children';
import type { Environment, EnvironmentChanges } from './environment';
import { readText } from './files';
import { CannotCapture, type Capture, type Invocation, type Launcher } from './launcher';

const LONGEST_WRAPPER_BYTES = 16 * KIB;
/** At the start of a line, in sh or in a batch file. */
const ASSIGNMENT = /^[ \t]*(?:export +|set +"?)?(\w+)=(.*)/gim;

export type Decision =
  | { capture: Capture; uncaptured: null }
  | { capture: null; uncaptured: Uncaptured };

/** Takes back what a terminal or an outer launch got from us, leaving the user's own values. */
export function undoCapture(env: Environment): EnvironmentChanges {
  const changes = restoration(env);
  for (const [name, value] of Object.entries(env)) {
    if (hasPrefix(value)) changes[name] = withoutPrefix(value) ?? null;
  }
  return changes;
}

/** Whether and how an agent can be captured. It only reads files, and never throws. */
export function decide(launcher: Launcher, invocation: Invocation): Decision {
  try {
    const capture = launcher.plan(invocation);
    refuseOtherNetworks(capture.network, capture.loadedEnv);
    if (capture.tunnel && invocation.executable) refuseWrapper(invocation.executable, capture);
    return { capture, uncaptured: null };
  } catch (error) {
    return { capture: null, uncaptured: reasonOf(error) };
  }
}

function refuseOtherNetworks({ httpProxy, httpsProxy }: NetworkSettings, env: Environment): void {
  if ([httpProxy, httpsProxy].some((proxy) => /^socks/i.test(proxy ?? ''))) {
    throw new CannotCapture(
      'Its calls go through a SOCKS proxy, which Tracepane cannot use.',
      'To capture it, set HTTPS_PROXY and HTTP_PROXY to an HTTP proxy.',
    );
  }
  if (env.NODE_TLS_REJECT_UNAUTHORIZED === '0') {
    throw new CannotCapture(
      'NODE_TLS_REJECT_UNAUTHORIZED turns certificate checks off, and Tracepane always checks.',
      'Unset it, and name your certificate authority in NODE_EXTRA_CA_CERTS.',
    );
  }
}

/** A script that gives the agent a gateway or a proxy would lead its calls past the tunnel unseen. */
function refuseWrapper(executable: string, { endpoints }: Capture): void {
  const script = readText(executable, LONGEST_WRAPPER_BYTES) ?? '';
  // The agent is then captured by a launch of its own.
  if (/tracepane run/.test(script)) return;
  const unset = endpoints
    .filter(({ baseUrl }) => baseUrl === undefined)
    .map(({ source }) => source);
  for (const [, name = '', value = ''] of script.matchAll(ASSIGNMENT)) {
    const replacesProxy = name.toUpperCase() === 'HTTPS_PROXY' && !value.includes(name);
    if (!replacesProxy && !unset.includes(name)) continue;
    throw new CannotCapture(
      `${executable} is a script that sets ${name}, which leads its calls past Tracepane.`,
      'Have that script start the agent with "tracepane run".',
    );
  }
}

function reasonOf(error: unknown): Uncaptured {
  if (error instanceof CannotCapture) return error.reason;
  return {
    cause: `Tracepane could not read its configuration: ${messageOf(error)}`,
    fix: 'Check that configuration, and report this if it is valid.',
  };
}
