// The project's own lint rules, as a plugin for Oxlint.

import { layers } from './layers.mjs';

const CLIENT_NAME = /^(Claude Code|claude|Codex|codex|OpenCode|opencode|Gemini CLI)$/;

/** A rule that reports every node that the selector finds. */
function forbid(selector, message) {
  return { create: (context) => ({ [selector]: (node) => context.report({ node, message }) }) };
}

export default {
  meta: { name: 'tracepane' },
  rules: {
    layers,
    'no-whole-zod': forbid(
      "ImportDeclaration[source.value=/^zod/] > ImportSpecifier[imported.name='z']",
      'Write "import * as z", or all of zod and its locales end up in the bundle.',
    ),
    'no-client-name': forbid(
      `Literal[value=${CLIENT_NAME}]`,
      'What is known of a client belongs in its folder of src/clients.',
    ),
  },
};
