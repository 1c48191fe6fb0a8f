import type { NetworkSettings, TunnelSettings, Uncaptured } from '../model/origin';
import type { Compaction } from '../model/presence';
import type { Provider } from '../model/wire';
import type { BaseUrlVariable, LeftAlone } from './base-url';
import type { Environment } from './environment';

/** A command as it would run without us. */
export interface Invocation {
  args: readonly string[];
  env: Environment;
  cwd: string;
  /** The file that the command stands for, where that is known. */
  executable?: string;
}

/** Somewhere that an agent would send its calls. */
export interface Endpoint {
  provider: Provider;
  /** Undefined for the provider's own. */
  baseUrl: string | undefined;
  /** The variable, flag or file that says so. */
  source: string;
}

/** The ways into the relay, for one launch. */
export interface RelayAccess {
  /** `http://127.0.0.1:PORT/c/KEY.LAUNCH` */
  baseUrl: string;
  /** `http://LAUNCH:KEY@127.0.0.1:PORT` */
  proxyUrl: string;
  /** Our authority for the launch's model hosts. Null where it asked for no tunnel. */
  authorityFile: string | null;
  dataDir: string;
}

/** What sends an agent's calls through the relay. */
export interface Redirection {
  /** All of them, where they differ from the user's. */
  args?: string[];
  env: Record<string, string>;
}

export interface Capture {
  endpoints: Endpoint[];
  /** The environment once the agent has loaded its own files. */
  loadedEnv: Environment;
  /** How its calls would have travelled, and so how the relay sends them on. */
  network: NetworkSettings;
  /** Left out for a program that is captured by base URL. */
  tunnel?: TunnelSettings;
  /** Left out where it does not compact by itself, or it is not known when. */
  compaction?: Compaction;
  /** What stays uncaptured although the rest is captured, in words for the user. */
  gaps?: string[];
  redirect(relay: RelayAccess): Redirection;
}

/** How to launch one client. It reads the client's configuration and never writes it. */
export interface Launcher {
  command: string;
  name: string;
  npmPackage?: string;
  /** First arguments with which it calls no model, and so runs untouched. */
  chores: readonly string[];
  /** Where its own installer puts it, below the home. */
  installFolder?: string;
  /** Its extension for the editor, with the setting that names a wrapper to start it through. */
  panel?: { extensionId: string; name: string; wrapperSetting?: string };
  /** The base URL that changes how it behaves, what that could do, and an argument that starts it. */
  baseUrlRisk?: { variable: BaseUrlVariable; harm: string; mention: RegExp };
  /** Why it must not find our base URL when no shim starts it, or null if it may. */
  baseUrlHazard?(env: Environment, folders: readonly string[]): LeftAlone | null;
  /** Throws `CannotCapture` where capture would change what the agent does. */
  plan(invocation: Invocation): Capture;
}

export class CannotCapture extends Error {
  readonly reason: Uncaptured;

  constructor(cause: string, fix: string) {
    super(cause);
    this.reason = { cause, fix };
  }
}
