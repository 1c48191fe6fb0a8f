import type { Replay } from './rules';
import type { CallOrigin } from './wire';

export interface Upstreams {
  anthropic: string;
  openai: string;
  chatgpt: string;
  gemini: string;
}

export const DEFAULT_UPSTREAMS: Upstreams = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
  chatgpt: 'https://chatgpt.com/backend-api/codex',
  gemini: 'https://generativelanguage.googleapis.com',
};

/** Why a launched agent is not captured and what to do, in words for the user. */
export interface Uncaptured {
  cause: string;
  fix: string;
}

/** Which of a launch's connections the tunnel opens. */
export interface TunnelSettings {
  /** Its model hosts, such as `https://api.anthropic.com`. Each covers its subdomains. */
  servers: string[];
  /** A connection made by Node may be the agent's own, and not that of a program it started. */
  runsOnNode: boolean;
  /** The end of a path, and the field of its reply in which the vendor names a model host. */
  hostLookup?: { path: string; field: string };
}

/** How a window or launch reaches the network. */
export interface NetworkSettings {
  httpProxy?: string;
  httpsProxy?: string;
  noProxy?: string;
  /** Certificate authorities in PEM, trusted beside Node's own and the system's. */
  extraCertificates?: string[];
}

/** A registered window or launch, with the settings that its calls travel under. */
export interface Origin extends CallOrigin {
  /** Its calls are forwarded and not recorded. */
  paused: boolean;
  network: NetworkSettings;
  /** Those it leaves out are the engine's. */
  upstreams: Partial<Upstreams>;
  replay?: Replay;
  tunnel?: TunnelSettings;
}

/** One authority in a bundle. */
export const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
