import Prism from 'prismjs';
import 'prismjs/components/prism-bash';
import 'prismjs/components/prism-c';
import 'prismjs/components/prism-cpp';
import 'prismjs/components/prism-csharp';
import 'prismjs/components/prism-diff';
import 'prismjs/components/prism-go';
import 'prismjs/components/prism-java';
import 'prismjs/components/prism-json';
import 'prismjs/components/prism-jsx';
import 'prismjs/components/prism-kotlin';
import 'prismjs/components/prism-markup-templating';
import 'prismjs/components/prism-php';
import 'prismjs/components/prism-python';
import 'prismjs/components/prism-ruby';
import 'prismjs/components/prism-rust';
import 'prismjs/components/prism-sql';
import 'prismjs/components/prism-swift';
import 'prismjs/components/prism-toml';
import 'prismjs/components/prism-typescript';
import 'prismjs/components/prism-tsx';
import 'prismjs/components/prism-yaml';
import type { TokenKind } from '../../src/model/panel-protocol';
import type { Run } from './runs';

Prism.manual = true;

/** Past these a text is data or minified, and a grammar's patterns could take seconds. */
const LONGEST_TEXT = 150_000;
const LONGEST_LINE = 2000;

/** The file endings that are not themselves the name of a grammar. */
const GRAMMARS = new Map(
  Object.entries({
    bash: 'zsh',
    c: 'h',
    cpp: 'cc cxx hpp',
    css: 'scss less',
    diff: 'patch',
    javascript: 'mjs cjs',
    json: 'jsonc jsonl ipynb',
    markup: 'htm vue svelte',
    rust: 'rs',
    typescript: 'mts cts',
  }).flatMap(([grammar, endings]) => endings.split(' ').map((ending) => [ending, grammar])),
);

/** The grammars' many types of token, by the few colours that they get. */
const TYPES: Record<TokenKind, string> = {
  comment: 'comment prolog doctype coord shebang',
  string: 'string char attr-value regex template-string triple-quoted-string scalar deleted',
  number: 'number datetime inserted',
  keyword: 'keyword boolean tag atrule important directive null',
  function: 'function function-variable function-definition macro selector decorator',
  type: 'class-name builtin namespace type-definition table',
  variable: 'property attr-name variable constant key parameter interpolation environment',
};

const KINDS = new Map(
  Object.entries(TYPES).flatMap(([kind, types]) => types.split(' ').map((type) => [type, kind])),
);

function grammarOf(pathOrLanguage: string): Prism.Grammar | undefined {
  const ending = pathOrLanguage.toLowerCase().replace(/^.*\./s, '');
  const name = GRAMMARS.get(ending) ?? ending;
  const grammar = Object.hasOwn(Prism.languages, name) ? Prism.languages[name] : undefined;
  return typeof grammar === 'object' ? grammar : undefined;
}

function runsOf(stream: Prism.TokenStream, className?: string): Run[] {
  if (typeof stream === 'string') return [{ text: stream, className }];
  if (Array.isArray(stream)) return stream.flatMap((token) => runsOf(token, className));
  const kind = [stream.type, stream.alias].flat().find((type) => KINDS.has(type));
  return runsOf(stream.content, kind ? `token-${KINDS.get(kind)}` : className);
}

/** Code as coloured runs. Its language is given by name, or by the path of its file. */
export function highlight(text: string, pathOrLanguage: string): Run[] {
  const grammar = text.length <= LONGEST_TEXT && grammarOf(pathOrLanguage);
  if (!grammar || text.split('\n').some((line) => line.length > LONGEST_LINE)) return [{ text }];
  return runsOf(Prism.tokenize(text, grammar));
}
