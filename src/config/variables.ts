import { DEFAULT_UPSTREAMS, type Upstreams } from '../model/origin';

export const UPSTREAM_NAMES = Object.keys(DEFAULT_UPSTREAMS) as (keyof Upstreams)[];

export function upstreamVariable(name: string): string {
  return `TRACEPANE_${name.toUpperCase()}_UPSTREAM`;
}

/** The upstreams that an environment sets, unchecked. An empty variable sets nothing. */
export function upstreamsFromEnvironment(env: NodeJS.ProcessEnv): Partial<Upstreams> {
  const upstreams: Partial<Upstreams> = {};
  for (const name of UPSTREAM_NAMES) {
    const value = env[upstreamVariable(name)];
    if (value) upstreams[name] = value;
  }
  return upstreams;
}
