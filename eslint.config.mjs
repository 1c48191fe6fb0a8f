import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** What each folder of `src` may import beside itself. docs/architecture.md gives the reasons. */
const LAYERS = {
  model: [],
  dialects: ['model'],
  secrets: ['model', 'dialects', 'clients'],
  pricing: ['model'],
  clients: ['model'],
  facts: ['model', 'dialects', 'pricing', 'clients'],
  trace: ['model', 'pricing', 'clients', 'facts'],
  profile: ['model', 'pricing', 'clients', 'facts', 'trace'],
  store: ['model', 'secrets', 'dialects', 'pricing', 'clients', 'facts', 'trace'],
  relay: ['model', 'dialects', 'clients'],
  demo: ['model', 'dialects'],
  transfer: ['model', 'secrets', 'dialects', 'clients', 'facts', 'trace', 'store', 'relay'],
  api: [
    'model',
    'secrets',
    'dialects',
    'pricing',
    'clients',
    'facts',
    'trace',
    'profile',
    'store',
    'transfer',
    'attach',
  ],
  config: ['model', 'pricing'],
  assistant: ['model'],
  chat: ['model', 'secrets', 'dialects', 'config'],
  mcp: ['model', 'assistant'],
  attach: ['model', 'config'],
  launch: ['model', 'clients', 'store', 'config', 'attach'],
  engine: [
    'model',
    'secrets',
    'pricing',
    'store',
    'relay',
    'demo',
    'transfer',
    'api',
    'config',
    'chat',
    'attach',
  ],
  cli: ['model', 'assistant', 'mcp', 'config', 'attach', 'launch', 'engine'],
  extension: ['model', 'pricing', 'clients', 'config', 'chat', 'attach', 'launch'],
};
/** The route table and its client, which every caller of the engine shares. */
const API_CALLERS = 'api/(routes|client)';
const FOLDER_DEPTHS = [0, 1, 2, 3];
const WITHOUT_IO = ['model', 'dialects', 'pricing', 'facts', 'trace', 'profile', 'assistant'];

const NO_VSCODE = { regex: '^vscode$', message: 'Only src/extension imports vscode.' };
const NO_IO = { regex: '^node:(?!crypto$|path$)', message: 'This folder does no I/O.' };
const NO_TOOLKIT = {
  regex: '^@vscode/webview-ui-toolkit',
  message: 'The toolkit is archived, so only webview/controls.ts imports it.',
};
const ONLY_MODEL = {
  regex: `/src/(?!model/|assistant/|${API_CALLERS}$)`,
  message: 'The webview imports only src/model, src/assistant and the API client.',
};

const WHOLE_ZOD = {
  selector: "ImportDeclaration[source.value=/^zod/] > ImportSpecifier[imported.name='z']",
  message: 'Write "import * as z", or all of zod and its locales end up in the bundle.',
};

function restrict(files, patterns) {
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

function boundaries([layer, allowed]) {
  const others = Object.keys(LAYERS).filter((name) => name !== layer && !allowed.includes(name));
  // How many steps up leave the layer depends on how deep the importing file lies.
  return FOLDER_DEPTHS.map((depth) => {
    const patterns = [
      {
        regex: `^(\\.\\./){${depth + 1}}(?!${API_CALLERS}$)(${others.join('|')})(/|$)`,
        message: `src/${layer} may import only: ${allowed.join(', ') || 'itself'}.`,
      },
    ];
    if (layer !== 'extension') patterns.push(NO_VSCODE);
    if (WITHOUT_IO.includes(layer)) patterns.push(NO_IO);
    return restrict(`src/${layer}/${'*/'.repeat(depth)}*.ts`, patterns);
  });
}

export default defineConfig(
  globalIgnores(['dist', 'test/output']),
  js.configs.recommended,
  { ignores: ['webview/**'], languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'webview/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-restricted-syntax': ['error', WHOLE_ZOD],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  // Lit binds a template's listeners to its element.
  { files: ['webview/**/*.ts'], rules: { '@typescript-eslint/unbound-method': 'off' } },
  Object.entries(LAYERS).map(boundaries),
  restrict('webview/**', [NO_VSCODE, ONLY_MODEL, NO_TOOLKIT]),
  restrict('webview/controls.ts', [NO_VSCODE, ONLY_MODEL]),
);
