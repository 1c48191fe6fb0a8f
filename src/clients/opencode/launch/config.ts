import { join, resolve } from 'node:path';
import { firstSet, isOn, type Environment } from '../../../launch/environment';
import {
  ancestorsOf,
  homeOf,
  parseJsonc,
  readJson,
  readText,
  upToRepositoryRoot,
  valueAt,
} from '../../../launch/files';
import { asArray, asObject, asString, tryParseJson, type JsonObject } from '../../../util/json';

export interface ConfigLayer {
  source: string;
  config: JsonObject;
}

/** What OpenCode knows of its providers when it starts. */
export interface OpenCodeSetup {
  /** From the strongest to the weakest. */
  layers: ConfigLayer[];
  /** Saved sign-ins, by provider. */
  auth: JsonObject;
  /** Its cached list of providers, which is empty until it has fetched one. */
  catalogue: JsonObject;
  /** The provider of the model last picked. */
  recentProvider: string | undefined;
}

export const INLINE_CONFIG = 'OPENCODE_CONFIG_CONTENT';

export function readSetup(env: Environment, project: string): OpenCodeSetup {
  const own = (variable: string, fallback: string) => {
    return join(firstSet(env[variable]) ?? join(homeOf(env), fallback), 'opencode');
  };
  const files = configFiles(env, project, own('XDG_CONFIG_HOME', '.config'));
  const layers = [
    ...files.map((source) => ({ source, config: parseJsonc(readText(source)) })),
    { source: INLINE_CONFIG, config: parseJsonc(env[INLINE_CONFIG]) },
  ];
  const authFile = join(own('XDG_DATA_HOME', '.local/share'), 'auth.json');
  const catalogueFile = join(own('XDG_CACHE_HOME', '.cache'), 'models.json');
  const { recent } = readJson(join(own('XDG_STATE_HOME', '.local/state'), 'model.json'));
  return {
    layers: layers.reverse(),
    auth: asObject(tryParseJson(env.OPENCODE_AUTH_CONTENT ?? '')) ?? readJson(authFile),
    catalogue: readJson(firstSet(env.OPENCODE_MODELS_PATH) ?? catalogueFile),
    recentProvider: asString(valueAt(asArray(recent)[0], 'providerID')),
  };
}

/** The strongest text at a path of keys, with the layer that holds it. */
export function lookUp(setup: OpenCodeSetup, ...keys: string[]) {
  for (const { source, config } of setup.layers) {
    const value = asString(valueAt(config, ...keys));
    if (value !== undefined) return { value, source };
  }
  return undefined;
}

/** In the order in which OpenCode merges them. */
function configFiles(env: Environment, project: string, globalDirectory: string): string[] {
  const ignoresProject = isOn(env.OPENCODE_DISABLE_PROJECT_CONFIG);
  const upwards = ignoresProject ? [] : (upToRepositoryRoot(project) ?? ancestorsOf(project));
  const named = (variable: string) => (env[variable] ? [resolve(project, env[variable])] : []);
  const filesIn = (directory: string) => {
    return [join(directory, 'opencode.json'), join(directory, 'opencode.jsonc')];
  };
  const dotDirectories = [...upwards, homeOf(env)].map((each) => join(each, '.opencode'));
  return [
    join(globalDirectory, 'config.json'),
    ...filesIn(globalDirectory),
    ...named('OPENCODE_CONFIG'),
    ...[...upwards].reverse().flatMap(filesIn),
    ...[...new Set(dotDirectories), ...named('OPENCODE_CONFIG_DIR')].flatMap(filesIn),
  ];
}
