import type { HeaderList, RequestHead } from '../model/wire';
import { claudeCode } from './claude-code';
import { productOf, type Client } from './client';
import { codex } from './codex';
import { geminiCli } from './gemini-cli';
import { openCode } from './opencode';
import { program } from './program';

export { productOf, versionOf } from './client';
export type { BaseUrls, Client, Reading, Recipe, Spawn } from './client';

export const CLIENTS: readonly Client[] = [claudeCode, codex, openCode, geminiCli];

/** Whether a call comes from a coding agent that has a module here, not from any other program. */
export function isKnownAgent(headers: HeaderList): boolean {
  return CLIENTS.some((client) => client.recognises(headers));
}

export function clientOf(headers: HeaderList): Client {
  return CLIENTS.find((client) => client.recognises(headers)) ?? program(productOf(headers));
}

/** The client of a recorded call, which a transcript names in place of headers. */
export function callerOf({ headers, transcript }: RequestHead): Client {
  if (!transcript) return clientOf(headers);
  return CLIENTS.find(({ name }) => name === transcript.client) ?? program(transcript.client);
}

/** Whether a plan pays for the call, whichever client signed in. It needs the unmasked headers. */
export function isSubscription(headers: HeaderList): boolean {
  return CLIENTS.some(({ plan }) => plan?.pays(headers));
}
