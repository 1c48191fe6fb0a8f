import { CLIENTS, type Recipe as ClientRecipe } from '../../../src/clients';
import { quoteForFish, quoteForPowerShell, quoteForSh } from '../../../src/util/quoting';

export const GROUPING_HEADER = 'X-Tracepane-Session';

interface Shell {
  value: string;
  label: string;
  /** No value here holds a single quote, or a sign that a shell would expand. */
  set(name: string, value: string): string;
  quote(path: string): string;
  /** What gives this shell all that the editor's terminals get. */
  captureAll(command: (name: string) => string): string;
}

export const SHELLS: readonly [Shell, ...Shell[]] = [
  {
    value: 'bash',
    label: 'bash, zsh',
    set: (name, value) => `export ${name}='${value}'`,
    quote: quoteForSh,
    captureAll: (command) => `eval "$(${command('env')})"`,
  },
  {
    value: 'fish',
    label: 'fish',
    set: (name, value) => `set -gx ${name} '${value}'`,
    quote: quoteForFish,
    captureAll: (command) => `${command('env')} --shell fish | source`,
  },
  {
    value: 'powershell',
    label: 'PowerShell',
    set: (name, value) => `$env:${name} = '${value}'`,
    quote: quoteForPowerShell,
    captureAll: (command) =>
      `${command('env')} --shell powershell | Out-String | Invoke-Expression`,
  },
  {
    value: 'cmd',
    label: 'Command Prompt',
    set: (name, value) => `set "${name}=${value}"`,
    // A Windows path holds no quote.
    quote: (path) => `"${path}"`,
    captureAll: (command) => `${command('run')} -- cmd`,
  },
];

export function shellNamed(name: string): Shell {
  return SHELLS.find(({ value }) => value === name) ?? SHELLS[0];
}

export function usualShell(): Shell {
  return shellNamed(navigator.userAgent.includes('Windows') ? 'powershell' : 'bash');
}

/** Without the flag, a command would start a second engine with another history. */
export function commandIn(shell: Shell, name: string, customDataDir: string | undefined): string {
  const flag = customDataDir === undefined ? '' : ` --data-dir ${shell.quote(customDataDir)}`;
  return `tracepane ${name}${flag}`;
}

/** The capture key never reaches a page: the plain paths need none, and a shared host's have a gap. */
export function baseUrlsOf(engineUrl: string, shared = false) {
  if (!shared) return { Anthropic: engineUrl, OpenAI: `${engineUrl}/v1`, Gemini: engineUrl };
  const relay = `${engineUrl}/c/CAPTURE_KEY`;
  return { Anthropic: `${relay}/anthropic`, OpenAI: `${relay}/openai`, Gemini: `${relay}/gemini` };
}

export interface Recipe extends ClientRecipe {
  client: string;
}

export function recipesFor(engineUrl: string, shared = false): Recipe[] {
  const baseUrls = baseUrlsOf(engineUrl, shared);
  const { Anthropic, OpenAI } = baseUrls;
  return [
    ...CLIENTS.flatMap(({ name, recipe }) => (recipe ? { client: name, ...recipe(baseUrls) } : [])),
    { client: 'Anthropic SDK', variables: { ANTHROPIC_BASE_URL: Anthropic } },
    { client: 'OpenAI SDK, Agents SDK, LangChain', variables: { OPENAI_BASE_URL: OpenAI } },
  ];
}

export function scriptOf({ variables, command }: Recipe, shell: Shell): string {
  const settings = Object.entries(variables).map(([name, value]) => shell.set(name, value));
  return [...settings, ...(command ? [command] : [])].join('\n');
}

export const GROUPING_EXAMPLES = {
  Python: `client = OpenAI(default_headers={"${GROUPING_HEADER}": run_id})`,
  TypeScript: `const client = new Anthropic({ defaultHeaders: { '${GROUPING_HEADER}': runId } });`,
};
