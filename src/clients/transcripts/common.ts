import type { AgentHomes } from '../../model/transcript-choice';
import { asArray, asObject, type Json, type JsonObject } from '../../util/json';

/** By the names that clients give their providers. */
const SELLERS = new Map([
  ['anthropic', 'https://api.anthropic.com/v1'],
  ['openai', 'https://api.openai.com/v1'],
  ['google', 'https://generativelanguage.googleapis.com/v1beta'],
  ['openrouter', 'https://openrouter.ai/api/v1'],
  ['ollama', 'http://localhost:11434/v1'],
  ['lmstudio', 'http://localhost:1234/v1'],
]);

/** The base URL whose prices apply. Any other provider is priced as an unknown gateway is. */
export function baseUrlOf(provider: string): string {
  return SELLERS.get(provider) ?? 'https://unknown.invalid/v1';
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return asArray(list).filter((each): each is JsonObject => asObject(each) !== undefined);
}

export function userHomeOf(homes: AgentHomes): string | undefined {
  return process.platform === 'win32' ? homes.USERPROFILE : homes.HOME;
}
