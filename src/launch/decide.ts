import type { NetworkSettings, Uncaptured } from '../model/origin';
import { messageOf } from '../util/errors';
import { hasPrefix, withoutPrefix } from './base-url';
import { restoration } from './children';
import type { Environment, EnvironmentChanges } from './environment';
import { CannotCapture, type Capture, type Invocation, type Launcher } from './launcher';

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

function reasonOf(error: unknown): Uncaptured {
  if (error instanceof CannotCapture) return error.reason;
  return {
    cause: `Tracepane could not read its configuration: ${messageOf(error)}`,
    fix: 'Check that configuration, and report this if it is valid.',
  };
}
