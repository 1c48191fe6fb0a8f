import type { Provider } from '../model/wire';

/** The variables that the providers' SDKs read. */
export const BASE_URL_VARIABLES = {
  ANTHROPIC_BASE_URL: 'anthropic',
  OPENAI_BASE_URL: 'openai',
  GOOGLE_GEMINI_BASE_URL: 'gemini',
} as const satisfies Record<string, Provider>;

export type BaseUrlVariable = keyof typeof BASE_URL_VARIABLES;

export const BASE_URL_NAMES = Object.keys(BASE_URL_VARIABLES) as BaseUrlVariable[];

/** A file because of which one of these variables is not set, and why, in words for the user. */
export interface LeftAlone {
  variable: BaseUrlVariable;
  file: string;
  explanation: string;
}

const OWN_HOSTS: Record<BaseUrlVariable, string> = {
  ANTHROPIC_BASE_URL: 'api.anthropic.com',
  OPENAI_BASE_URL: 'api.openai.com',
  GOOGLE_GEMINI_BASE_URL: 'generativelanguage.googleapis.com',
};

const PREFIXES =
  /^(http:\/\/(127\.0\.0\.1|\[::1\]):\d+\/c\/[^/]+\/(anthropic|openai|gemini)(\/|$))+/;

/** `relayUrl` is `http://127.0.0.1:PORT/c/KEY.ORIGIN`. */
export function prefixOf(relayUrl: string, provider: Provider): string {
  return `${relayUrl}/${provider}/`;
}

export function hasPrefix(value: string | undefined): boolean {
  return PREFIXES.test(value ?? '');
}

/** The user's own base URL, from behind any prefixes of ours. */
export function withoutPrefix(value: string | undefined): string | undefined {
  const rest = value?.trim().replace(PREFIXES, '');
  return rest === '' ? undefined : rest;
}

/** Whether a value sends calls anywhere but to the provider itself. */
export function isGateway(variable: BaseUrlVariable, value: string | undefined): boolean {
  const baseUrl = withoutPrefix(value);
  return baseUrl !== undefined && URL.parse(baseUrl)?.host !== OWN_HOSTS[variable];
}
