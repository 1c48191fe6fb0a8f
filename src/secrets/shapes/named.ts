// Secrets that are known by the name that they are assigned to.

import { matchesIn } from '../../util/matches';
import { isSecretValue, SECRET_WORD, secretName, speaksOfSecret, type SecretName } from './names';
import { guess, looksRandom, type SecretShape } from './shape';

const MAX_NAME_LENGTH = 80;
/** In a log, or in JSON that is quoted in a sentence, quotes are escaped. */
const QUOTE = String.raw`\\{0,7}["'\`]`;
const GAP = String.raw`[ \t]{0,40}`;
/** A file that an agent read has a number before each line. */
const NEXT_LINE = String.raw`${GAP}\r?\n(?: {0,8}\d{1,7}[\t→])?${GAP}`;

/** The ways in which a name is given a value, each from the name's end to the value's start. */
const ASSIGNMENTS = [
  // password: str = "…"
  String.raw`: ?(?:&?[\w.[\]]{1,24}(?: \| \w{1,12})?) = (?=${QUOTE})`,
  // env.PASSWORD ?? "…"
  String.raw`(?:${QUOTE}[\])])? (?:\|\||\?\?|or) (?=${QUOTE})`,
  // "password":, or password: |, with the value on the next line
  String.raw`(?:${QUOTE})?(?:: [|>]-?${NEXT_LINE}|${GAP}[:=]${NEXT_LINE}(?=${QUOTE}[^\n:]{1,256}(?:\n|$)))`,
  // variable "password" { default = "…"
  String.raw`" \{[^{}]{0,200}?\bdefault +=${GAP}(?=")`,
  // PASSWORD=…, "password": …, env["PASSWORD"] = …, password[] = …, **Password:** …
  String.raw`(?:${QUOTE}\]?|\*\*|\[\d{0,4}\])?${GAP}(?:=>(?= ?${QUOTE})|:-|[:?]?=(?![=>~])|:(?!:)(?:\*\*)?)${GAP}`,
  // getenv("PASSWORD", "…")
  String.raw`(?<=\( ?${QUOTE}[A-Z\d_]{1,80})${QUOTE},${GAP}(?=${QUOTE})`,
  // setPassword("…")
  String.raw`(?<=\.(?:set|with)\w{1,80})\((?=${QUOTE})`,
  // name: PASSWORD, and under it value: …
  String.raw`(?:${QUOTE})?,?\s{1,40}(?:\d{1,7}\s{1,40})?(?:${QUOTE})?value(?:${QUOTE})?[:=] ?`,
  // <password>…</password>
  String.raw`>(?=[^<>\n]{1,256}</)`,
  // --password …, ENV PASSWORD …, aws configure set aws_secret_access_key …
  String.raw`(?<=(?:\s--|\b(?:ENV|setx|setenv|set -\w{1,3}|config(?:ure)? set) )[\w-]{1,80}) (?!-)`,
  String.raw`(?<=\s-(?:store|key)pass|\brequirepass) (?!-)`,
  // #define PASSWORD "…"
  String.raw`(?<=#define \w{1,80}) ${GAP}(?=")`,
];
const ASSIGNMENT = new RegExp(
  String.raw`(?:${SECRET_WORD.source})[\w-]{0,40}(?![\w-])(${ASSIGNMENTS.join('|')})`,
  'gi',
);
const NAME_END = /(?:\\[nrt])?([\w-]*)$/;
const QUOTED = /(\[? ?[bru]?("{3}|'{3}|\\{0,7}["'`]))((?:(?!\2)(?:\\.|[^\n])){1,8192})(?:\2|$)/y;
/** Up to a space, an escaped line end, a closing tag, or a quote that closes something. */
const BARE = /(?:(?!\\{1,7}[nrt]|\\{0,7}["'`](?![a-z\d])|<\/)\S){1,256}/iy;
/** Up to a name that begins its line, as in a .env or YAML file. */
const LINE_START = /(?:^|\n)(?: {0,8}\d{1,7}[\t→])? {0,40}[\w-]+$/;
/** One word, whose quote closes nothing. */
const ENV_VALUE = /\w\S{0,255}(?=\r?\n|$)/y;
/** Words without the signs of code, up to a comment. */
const YAML_VALUE = /[\w!@$%&*+-]{1,64}(?: [\w!@$%&*+-]{1,64}){1,7}(?= #|\r?\n|$)/y;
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

export function* assignedSecrets(text: string): Generator<SecretShape> {
  let searched = 0;
  for (const { 0: whole, 1: operator = '', index } of matchesIn(text, ASSIGNMENT)) {
    if (index < searched) continue;
    const start = index + whole.length;
    const lead = text.slice(Math.max(0, index - MAX_NAME_LENGTH), start - operator.length);
    const name = NAME_END.exec(lead)?.[1] ?? '';
    const named = fieldName(name, operator);
    if (!named) continue;
    const literal =
      quotedAt(text, start) ??
      (LINE_START.test(lead) ? restOfLineAt(text, start, named, operator) : null) ??
      bareAt(text, start, named, operator);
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

/** A password that has its line to itself may hold a quote or a space. */
function restOfLineAt(text: string, start: number, named: SecretName, operator: string) {
  const isEnv = named.isVariable && operator === '=';
  if (named.holds !== 'password' || !(isEnv || operator === ': ')) return null;
  const pattern = isEnv ? ENV_VALUE : YAML_VALUE;
  pattern.lastIndex = start;
  const value = pattern.exec(text)?.[0] ?? '';
  const isPassword = isEnv
    ? /^\w+["'`][^"'`]{2,}$/.test(value)
    : /[a-z]{3}\d|\d[a-z]{3}/i.test(value) ||
      (named.isVariable && /^[a-z ]+$/.test(value) && !speaksOfSecret(value));
  return isPassword ? { value, start } : null;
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
