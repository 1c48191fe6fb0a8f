import type { Tokens } from '../model/units';

const OPENAI_MODEL = /(^|\/)(gpt-(?!oss|3|4(-|$))|o\d|chatgpt|codex)/;

export function isClaude(model: string | null): boolean {
  return model?.includes('claude') ?? false;
}

/** These cache a prefix without being asked. */
export function cachesByItself(model: string | null): boolean {
  return OPENAI_MODEL.test(model ?? '');
}

/** The shortest prefix that a model is sure to cache. */
export function minimumPrefix(model: string | null): Tokens {
  if (/opus-4[-.][56]|haiku/.test(model ?? '')) return 4096;
  return /opus-4[-.]7/.test(model ?? '') ? 2048 : 1024;
}
