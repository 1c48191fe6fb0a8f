import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { layers } from './scripts/layers.mjs';

const WITHOUT_IO = 'src/{model,filter,dialects,pricing,facts,trace,profile,assistant}/**';

const NO_VSCODE = { regex: '^vscode$', message: 'Only src/extension imports vscode.' };
const NO_IO = { regex: '^node:(?!crypto$|path$)', message: 'This folder does no I/O.' };
const NO_TOOLKIT = {
  regex: '^@vscode/webview-ui-toolkit',
  message: 'The toolkit is archived, so only webview/controls.ts imports it.',
};

const WHOLE_ZOD = {
  selector: "ImportDeclaration[source.value=/^zod/] > ImportSpecifier[imported.name='z']",
  message: 'Write "import * as z", or all of zod and its locales end up in the bundle.',
};

const CLIENT_NAME = {
  selector: 'Literal[value=/^(Claude Code|claude|Codex|codex|OpenCode|opencode|Gemini CLI)$/]',
  message: 'What is known of a client belongs in its folder of src/clients.',
};

function restrict(files, patterns) {
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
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
    plugins: { tracepane: { rules: { layers } } },
    rules: {
      'tracepane/layers': 'error',
      'no-restricted-syntax': ['error', WHOLE_ZOD, CLIENT_NAME],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  // Lit binds a template's listeners to its element.
  { files: ['webview/**/*.ts'], rules: { '@typescript-eslint/unbound-method': 'off' } },
  {
    // Prices name models, and the editor has commands for Claude Code's own extension.
    files: ['src/{clients,demo,pricing}/**', 'src/extension/capture/*'],
    rules: { 'no-restricted-syntax': ['error', WHOLE_ZOD] },
  },
  restrict('src/!(extension)/**', [NO_VSCODE]),
  restrict(WITHOUT_IO, [NO_VSCODE, NO_IO]),
  restrict('src/assistant/models/**', [NO_VSCODE]),
  restrict('webview/**', [NO_VSCODE, NO_TOOLKIT]),
  restrict('webview/controls.ts', [NO_VSCODE]),
);
