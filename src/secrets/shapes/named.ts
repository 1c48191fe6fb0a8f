// Secrets that are known by what stands around them: a name, a URL, a command's flag.

import { matchesIn } from '../../util/matches';
import { isSecretValue, SECRET_WORD, secretName, speaksOfSecret, type SecretName } from './names';
import { guess, looksRandom, type SecretShape } from './shape';

const MAX_NAME_LENGTH = 80;
/** In a log, or in JSON that is quoted in a sentence, quotes are escaped. */
const QUOTE = String.raw`\\{0,7}["'\`]`;
const GAP = String.raw`[ \t]{0,40}`;

/** The ways in which a name is given a value, each from the name's end to the value's start. */
const ASSIGNMENTS = [
  // password: str = "…"
  String.raw`: ?(?:&?[\w.[\]]{1,24}(?: \| \w{1,12})?) = (?=${QUOTE})`,
  // env.PASSWORD ?? "…"
  String.raw`(?:${QUOTE}[\])])? (?:\|\||\?\?|or) (?=${QUOTE})`,
  // PASSWORD=…, "password": …, env["PASSWORD"] = …, **Password:** …
  String.raw`(?:${QUOTE}\]?|\*\*)?${GAP}(?:=>(?= ?${QUOTE})|:-|[:?]?=(?![=>~])|:(?!:)(?:\*\*)?)${GAP}`,
  // getenv("PASSWORD", "…")
  String.raw`(?<=\(${QUOTE}[A-Z\d_]{1,80})${QUOTE}, ?(?=${QUOTE})`,
  // name: PASSWORD, and under it value: …
  String.raw`(?:${QUOTE})?,?\s{1,40}(?:\d{1,7}\s{1,40})?(?:${QUOTE})?value(?:${QUOTE})?[:=] ?`,
  // <password>…</password>
  String.raw`>(?=[^<>\n]{1,256}</)`,
  // --password …, ENV PASSWORD …
  String.raw`(?<=(?:\s--|\bENV )[\w-]{1,80}) (?!-)`,
];
const ASSIGNMENT = new RegExp(
  String.raw`(?:${SECRET_WORD.source})[\w-]{0,40}(?![\w-])(${ASSIGNMENTS.join('|')})`,
  'gi',
);
const NAME_END = /(?:\\[nrt])?([\w-]*)$/;
const QUOTED = /([bru]?(\\{0,7}["'`]))((?:(?!\2)(?:\\.|[^\n])){1,8192})(?:\2|$)/y;
/** Up to a space, an escaped line end, a closing tag, or a quote that closes something. */
const BARE = /(?:(?!\\{1,7}[nrt]|\\{0,7}["'`](?![a-z\d])|<\/)\S){1,256}/iy;
/** A value is judged by its start, which keeps the search linear. A longer one is base64 or hex. */
const JUDGED_LENGTH = 256;
const LONG_REST = /[\w+/=.-]{0,65536}/y;
/** What follows in a query, a connection string or a call's arguments. */
const NEXT_PAIR = /[&;,](?=[a-z][\w ]{0,24}=)/i;

/** A name as programmers write one: words, with at most one number among them. */
const IDENTIFIER = String.raw`[A-Za-z_$]{1,64}(?:\d{1,4}[A-Za-z_]{0,64})?`;
const MEMBER = new RegExp(
  String.raw`^[&*@!]{0,2}${IDENTIFIER}(?:(?:[?!]?\.|::|->)#?${IDENTIFIER})*`,
);
const READS_SETTINGS = /^(process\.env|import\.meta|os\.|env\.|settings\.|config\.|[a-z_.]+\()/;

const URL_LOGIN = /:\/\/[^\s:/@"'\\]{0,128}:(?!\d{1,5}[/?#])([^\s"\\]{0,255}[^\s"\\/])(?=@[\w[])/g;
const KEY_IN_SENTENCE = /\b(?:key|token|secret)(?: is)? ["'`]?([\w+/=-]{20,8192})/gi;
/** Each pattern ends with its secret, which is its only group. */
const PHRASES: [kind: string, pattern: RegExp][] = [
  ['password in a URL', URL_LOGIN],
  ['authorization header', /(?:Bearer|Basic) (?=[\w.~+/=-]{0,64}\d)([\w.~+/=-]{20,8192})/g],
  [
    'authorization header',
    /authorization\\?["']?: ?\\?["']?(?:basic|bearer|token) ([\w.~+/=|:-]{12,8192})/gi,
  ],
  ['cookie', /\bcookie: ?[\w.-]{1,64}=([^\n"'\\]{16,8192})/gi],
  ['password', /\bcurl [^\n|]{0,512}?(?<= )(?:-u|--user) ?["']?[^\s:"']{1,128}:([^\s"']{3,256})/g],
  ['password', /\b(?:mysql\w{0,8}|mariadb) [^\n|]{0,256}?(?<= )-p["']?([^\s"']{3,256})/g],
  ['password', /\b(?:sshpass -p|redis-cli [^\n|]{0,128}?(?<=\s)-a) ["']?([^\s"']{3,256})/g],
  ['password', /\b(?:IDENTIFIED BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) '([^'\n]{3,256})(?=')/gi],
  ['password', /\bmachine \S{1,256}\s{1,16}login \S{1,256}\s{1,16}password (\S{3,256})/g],
  // In a sentence, only a word that no language has can be told from the other words.
  [
    'password',
    /\b(?:password|passphrase)(?: is| to|) ["'`]?(?=[^\s"'`]{0,64}\d)(?=[^\s"'`]{0,64}[a-z])([^\s"'`\\]{5,255}[^\s"'`\\.,;:)])/gi,
  ],
  ['secret value', KEY_IN_SENTENCE],
];
const ANY_PASSWORD: SecretName = { holds: 'password', isVariable: true };

export function* phrasedSecrets(text: string): Generator<SecretShape> {
  for (const [kind, pattern] of PHRASES) {
    for (const { 0: whole, 1: value = '', index } of matchesIn(text, pattern)) {
      const isSecret =
        pattern === KEY_IN_SENTENCE ? looksRandom(value) : isSecretValue(ANY_PASSWORD, value);
      if (isSecret) yield guess(kind, value, index + whole.length - value.length);
    }
  }
}

export function* assignedSecrets(text: string): Generator<SecretShape> {
  let searched = 0;
  for (const { 0: whole, 1: operator = '', index } of matchesIn(text, ASSIGNMENT)) {
    if (index < searched) continue;
    const start = index + whole.length;
    const lead = text.slice(Math.max(0, index - MAX_NAME_LENGTH), start - operator.length);
    const name = NAME_END.exec(lead)?.[1] ?? '';
    const named = fieldName(name, operator);
    const literal = named && (quotedAt(text, start) ?? bareAt(text, start, named, operator));
    if (!literal || !isSecretValue(named, literal.value)) continue;
    searched = LONG_REST.lastIndex = literal.start + literal.value.length;
    if (literal.value.length === JUDGED_LENGTH && LONG_REST.test(text))
      searched = LONG_REST.lastIndex;
    yield guess(kindOf(named), text.slice(literal.start, searched), literal.start);
  }
}

/** The string of a JSON field, if its name makes it a secret. */
export function fieldSecret(name: string, value: string): SecretShape | null {
  const named = fieldName(name, ':');
  return named && isSecretValue(named, value) ? guess(kindOf(named), value, 0) : null;
}

function kindOf({ holds }: SecretName): string {
  return holds === 'password' ? 'password' : 'secret value';
}

/** A field called `key` is an entry's own, and `PASS:` is a test's result. */
function fieldName(name: string, operator: string): SecretName | null {
  return /^([kK]eys?|PASS)$/.test(name) && !operator.includes('=') ? null : secretName(name);
}

interface Literal {
  value: string;
  start: number;
}

function quotedAt(text: string, at: number): Literal | null {
  QUOTED.lastIndex = at;
  const [, opening, , value] = QUOTED.exec(text) ?? [];
  return opening && value ? { value, start: at + opening.length } : null;
}

/** A value without quotes is a literal in a shell, a .env or YAML file, and an expression in code. */
function bareAt(text: string, start: number, named: SecretName, operator: string): Literal | null {
  BARE.lastIndex = start;
  const word = BARE.exec(text)?.[0];
  if (word === undefined || /^\\*["'`]/.test(word)) return null;
  const isShell = named.isVariable && operator === '=';
  const written = isShell ? word : (word.split(NEXT_PAIR, 1)[0] ?? '');
  const value = withoutClosers(written);
  if (isShell) return READS_SETTINGS.test(value) ? null : { value, start };
  const following = text.slice(start + value.length, start + value.length + 3);
  return isCode(value, following, named, operator) ? null : { value, start };
}

/** Punctuation that ends a statement, or closes a bracket that opened before the value. */
function withoutClosers(word: string): string {
  return word.replace(/[([{]/.test(word) ? /[,;]$/ : /[,;)\]}]{1,8}:?$/, '');
}

function isCode(value: string, following: string, named: SecretName, operator: string): boolean {
  if (/^([([{<`/]|\d{1,5}$|[\d_.]+n?$)/.test(value) && !looksLikeData(value, operator)) return true;
  const member = MEMBER.exec(value)?.[0];
  if (member === undefined || (named.holds !== 'password' && looksRandom(member))) return false;
  const rest = value.slice(member.length);
  if (rest !== '')
    return /^([([<]|\?\.|!\.|[?!]$)/.test(rest) && !(/\d/.test(member) && rest === '!');
  if (/[.:>]/.test(member)) return true;
  // One word is left, which may be a variable, a type, the start of a sentence or a password.
  if (/\d/.test(value))
    return /^[A-Za-z][a-z]+\d+[A-Z][a-z]{2,}$/.test(value) && /^[;,)]/.test(following);
  if (/^[A-Z_]+$/.test(value) && value.includes('_')) return true;
  if (speaksOfSecret(value)) return !named.isVariable || (operator + following).includes('=');
  const endsLine = /^(\r?\n|\\+[nr]|\\*["'`]|<\/| #|$)/.test(following);
  // A connection string, a query or a flag goes on after its value.
  const isSetting = /^[= >]$/.test(operator) && !/^[,)]/.test(following);
  return !(endsLine || isSetting) || (value.length < 6 && !named.isVariable);
}

/** A PIN, or a generated value that happens to begin like a regular expression or a list. */
function looksLikeData(value: string, operator: string): boolean {
  if (/^\d{6,}$/.test(value)) return true;
  return looksRandom(value) && (operator === '=' || /^\/[\w+/=]+$/.test(value));
}
