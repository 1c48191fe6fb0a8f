import type { NetworkSettings, Uncaptured } from '../model/origin';
import { messageOf } from '../util/errors';
import { hasPrefix, withoutPrefix } from './base-url';
import { restoration } from './children';
import type { Environment, EnvironmentChanges } from './environment';
import { CannotCapture, type Capture, type Invocation, type Launcher } from './launcher';
import { wrapperText } from './shims/executables';

/** In sh or in a batch file. One that is indented may well depend on a condition. */
const ASSIGNMENT = /^(?:export +|set +"?)?(\w+)=(.*)/gim;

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
  const script = wrapperText(executable) ?? '';
  // The agent is then captured by a launch of its own.
  if (/tracepane run/.test(script)) return;
  const unset = endpoints
    .filter(({ baseUrl }) => baseUrl === undefined)
    .map(({ source }) => source);
  for (const [, name = '', value = ''] of script.matchAll(ASSIGNMENT)) {
    const variable = name.toUpperCase();
    const keepsValue = value.toUpperCase().includes(variable);
    if (keepsValue || !['HTTPS_PROXY', ...unset].includes(variable)) continue;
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
