import type { Prompt } from '../model/message';
import type { Ms, Tokens } from '../model/units';
import type { DialectName } from '../model/wire';
import type { Json } from '../util/json';
import * as all from './all';
import type { CacheRules, Dialect } from './dialect';

// A gateway serves any maker's model in any format, so most of these ask every dialect.

const USUAL_MINIMUM_PREFIX: Tokens = 1024;

const DIALECTS: Dialect[] = Object.values(all);
const RULES = DIALECTS.map(({ cache }) => cache);
const SETTINGS = [...new Set(RULES.flatMap(({ settings }) => settings))];

function rulesOf(model: string | null): CacheRules | undefined {
  return RULES.find(({ models }) => models?.test(model ?? ''));
}

export function cachingIn(dialect: DialectName | null): CacheRules['caching'] | undefined {
  return DIALECTS.find(({ name }) => name === dialect)?.cache.caching;
}

export function cachingOf(model: string | null): CacheRules['caching'] | undefined {
  return rulesOf(model)?.caching;
}

export function minimumPrefix(model: string | null): Tokens {
  return rulesOf(model)?.minimumPrefix?.(model ?? '') ?? USUAL_MINIMUM_PREFIX;
}

export function lookBackOf(model: string | null): number {
  return rulesOf(model)?.lookBack ?? Infinity;
}

export function implicitTtl(prompt: Pick<Prompt, 'model' | 'settings'>): Ms | null {
  return RULES.map((rules) => rules.implicitTtl?.(prompt)).find(Boolean) ?? null;
}

export function cacheSettingsOf({ settings }: Prompt): Record<string, Json | undefined> {
  const named = SETTINGS.filter((name) => name in settings);
  return Object.fromEntries(named.map((name) => [name, settings[name]]));
}
