// Whether a value is a secret, going by the name that it is given.

import { looksRandom } from './shape';

export interface SecretName {
  /** A person chooses a password, so it can look like anything. Most keys are keys of a map. */
  holds: 'password' | 'token' | 'key';
  /** Written as environment variables are, which code seldom assigns anything but a literal. */
  isVariable: boolean;
}

const PASSWORD_WORD = /(password|passwd|passphrase|passcode|secret)$/;
/** `bypass` and `oldpwd` end so too, so a longer word must name what is opened. */
const SHORT_PASSWORD_WORD =
  /^(salt|pepper)$|(^|db|sql|pg|redis|mongo|root|admin|user|mail|smtp|ftp|ssh|wifi|store|key|require)(pass|pwd|pw)$/;
const TOKEN = /(token|apikey|accesskey|secretkey|privatekey)$|^(credentials?|pat)$/;
const KEY = /^(key|keys|tokens|secrets|auth|authorization|cookie|sig)$/;
const KEY_OF_TOKEN =
  /^(api|access|private|master|signing|encryption|license|account|subscription)$/;
/** Before the word, these make a flag or a count of it: `showPassword`, `MAX_TOKENS`. */
const FLAG = /^(is|has|show|no|max|min|num)$/;
/** Before the word: `public_key`, `nextPageToken`, `second_pass`. */
const HARMLESS_KIND =
  /^(pub|public|publishable|cache|sort|idempotency|foreign|partition|page|next|continuation|first|second|render|input|output)$/;
/** After the word, these leave its meaning as it is: `SECRET_KEY_BASE`, `password_2`. */
const SAME_THING =
  /^(\d+|v\d|base|b64|base64|hex|data|value|old|new|prod|production|dev|confirmation)$/;
/** After the word, these speak about the secret: `PASSWORD_FILE`, `TOKEN_URL`. */
const ABOUT_IT =
  /^(file|path|dir|ur[il]|endpoint|host|name|names|ids?|arn|type|kind|len|length|size|bytes|ttl|expiry|timeout|header|field|param|parameter|label|prompt|pattern|regex|prefix|env|var|mode|method|provider|policy|format|algorithm|version|enabled|required|error|message|user|username|command|sock)$/;

/** Every name that `secretName` accepts holds one of these. */
export const SECRET_WORD =
  /pass|pw|secret|token|key|salt|pepper|credential|auth|cookie|(?<![a-z])(?:sig|pat)(?![a-z])/i;

const PLACEHOLDER =
  /^[^\p{L}\p{N}]*$|^\$(\{.*|\(.*|[A-Z_][A-Z_\d]*|[a-z_][a-zA-Z_.:]*)$|\$\{|\{\{|#\{|^\{[\w.]*\}$|^<.*>$|^\[\D*\]$|^%(s|\(\w+\)s|\w+%)$|\*{3}|^x+$|^your[-_ ]/u;
const KEYWORD =
  /^(true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string|str|number|int|bool|boolean|bytes|text|any|unknown|never|object|include|omit|same-origin)$/i;
const LOCATION = /^(\.{0,2}\/|~\/|[A-Z]:\\)[\w./\\-]*$|^\w+:\/\//;
const VARIABLE_NAME = /^[A-Z_]+$/;

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function isPasswordWord(word: string): boolean {
  return PASSWORD_WORD.test(word) || SHORT_PASSWORD_WORD.test(word);
}

export function secretName(name: string): SecretName | null {
  if (!SECRET_WORD.test(name)) return null;
  const isVariable = /^[A-Z\d_]+$/.test(name);
  const words = wordsOf(name);
  const at = words.findLastIndex(
    (word) => isPasswordWord(word) || TOKEN.test(word) || KEY.test(word),
  );
  const [before = '', word = ''] = [words[at - 1], words[at]];
  const after = words.slice(at + 1);
  if (at === -1 || FLAG.test(before)) return null;
  // In `CACHE_PASSWORD` and `RENDER_TOKEN`, the first word is a service.
  const isSecretAnyway = PASSWORD_WORD.test(word) || (isVariable && !KEY.test(word));
  if (HARMLESS_KIND.test(before) && !isSecretAnyway) return null;
  // Vault signs in with a secret ID. Elsewhere that is a secret's name, which does not look random.
  if (word === 'secret' && after.join() === 'id') return { holds: 'key', isVariable: false };
  if (ABOUT_IT.test(after.at(-1) ?? '')) return null;
  // Any other ending may name a use of the secret, as in `API_KEY_BILLING`, or something else.
  if (!after.every((ending) => SAME_THING.test(ending))) {
    return isVariable ? { holds: 'key', isVariable } : null;
  }
  if (isPasswordWord(word) || isPasswordWord(before)) return { holds: 'password', isVariable };
  const isToken = TOKEN.test(word) || KEY_OF_TOKEN.test(before);
  return { holds: isToken ? 'token' : 'key', isVariable };
}

/** Whether a name, or a sentence, speaks of a secret: `hashed_password`, "Wrong password". */
export function speaksOfSecret(text: string): boolean {
  const isSecretWord = /^(pass(word|wd|phrase)?|pwd?|secret|token|key|credential)s?$/;
  return !/\d/.test(text) && wordsOf(text).some((word) => isSecretWord.test(word));
}

/** Whether a literal is the secret that its name says, and no reference, label or placeholder. */
export function isSecretValue({ holds, isVariable }: SecretName, value: string): boolean {
  if (PLACEHOLDER.test(value) || KEYWORD.test(value)) return false;
  if (LOCATION.test(value) && !(value.startsWith('/') && looksRandom(value))) return false;
  if (VARIABLE_NAME.test(value) && speaksOfSecret(value)) return false;
  const hasSpace = /\s/.test(value);
  if (holds === 'password') {
    const isLabel = speaksOfSecret(value) && (hasSpace || wordsOf(value).length === 1);
    const isSentence = /^\p{Lu}\p{Ll}* .* /u.test(value);
    return value.length >= (isVariable ? 3 : 4) && (isVariable || !(isLabel || isSentence));
  }
  if (hasSpace || value.length < 8) return false;
  const isMixed = /\d/.test(value) && /[a-z]/i.test(value);
  const isOneLongWord = /^([a-z]{16,}|[A-Z]{16,})$/.test(value);
  if (holds === 'token') return isVariable || isMixed || isOneLongWord || looksRandom(value);
  const isOneMixedWord = isMixed && !/[-_.:/]/.test(value);
  return looksRandom(value) || (isVariable && (isOneMixedWord || isOneLongWord));
}
