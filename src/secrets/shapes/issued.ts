// Credentials that are known by their shape alone. The search is linear: a repeat is bounded, and a
// long one starts only once in a run of its characters. The bound also keeps megabytes of base64
// from overflowing the matcher's stack.

import { matchesIn } from '../../util/matches';
import { guess, looksRandom, WORD_START, type SecretShape } from './shape';

export const PRIVATE_KEY = 'private key';

/** A kind, its prefix, and what follows the prefix. The first that fits wins. */
const ISSUED: [kind: string, prefix: string, rest: string][] = [
  ['Anthropic key', 'sk-ant-', '[\\w-]{24,8192}'],
  ['OpenRouter key', 'sk-or-', '[\\w-]{32,8192}'],
  ['OpenAI key', 'sk-(?:proj|svcacct|admin)-', '[\\w-]{24,8192}'],
  ['Langfuse key', 'sk-lf-', '[\\da-f-]{36}'],
  ['API key', 'sk-', '[A-Za-z\\d]{32,8192}'],
  ['Google API key', 'AIza', '[\\w-]{35}(?![\\w+/-])'],
  ['Google OAuth token', 'ya29\\.|GOCSPX-', '[\\w-]{24}[\\w.-]*'],
  ['AWS access key', 'AKIA|ASIA', '[A-Z2-7\\d]{16}(?![\\w+/])'],
  ['GitHub token', 'gh[pousr]_|github_pat_', '\\w{36,8192}'],
  ['GitLab token', 'glpat-', '[\\w-]{20}[\\w.-]*'],
  ['Slack token', 'xox[abeprs]-|xapp-', '\\d[\\w-]{18,8192}'],
  ['Slack webhook', 'hooks\\.slack\\.com/services/', '[\\w/]{32,8192}'],
  ['Stripe key', '[sr]k_(?:live|test)_|whsec_', '[A-Za-z\\d]{20,8192}'],
  ['npm token', 'npm_', '[A-Za-z\\d]{36,8192}'],
  ['PyPI token', 'pypi-', 'AgE[\\w-]{48,8192}'],
  ['Hugging Face token', 'hf_', '[A-Za-z\\d]{34,8192}'],
  ['Groq key', 'gsk_', '[A-Za-z\\d]{48,8192}'],
  ['xAI key', 'xai-', '[A-Za-z\\d]{48,8192}'],
  ['SendGrid key', 'SG\\.', '[\\w-]{22}\\.[\\w-]{43}'],
  ['JSON Web Token', 'eyJ', '[\\w-]{8,8192}\\.eyJ[\\w-]{8,8192}\\.[\\w-]{16,8192}'],
];

const ISSUED_KEY = new RegExp(
  `${WORD_START}(?:${ISSUED.map(([, prefix, rest]) => `(${prefix})${rest}`).join('|')})`,
  'g',
);
/** Several times quicker to rule out, since it looks behind nothing. */
const ANY_PREFIX = new RegExp(ISSUED.map(([, prefix]) => prefix).join('|'));
const PLACEHOLDER = /example|placeholder|your|x{6}|0{8}/i;

/** The last word of a text that was cut short, after a prefix such as an issuer's. */
const CUT_KEY = /(?<![\w.-])(?:[a-z]{2,10}[_.-]){1,3}([\w-]{16,256})(?=…)/g;

const KEY_HEADER = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
/** The next line of a key, past line numbers, quotes or the headers of an encrypted key. */
const KEY_LINE = /(?:(?!-----)[^]){0,128}?[A-Za-z\d+/]{40,8192}/y;
const KEY_FOOTER = /[^]{0,128}?(?=-----END )/y;
/** What stands between a key's last line and its footer: blanks, or a new line with its number. */
const BLANKS = String.raw`(?:\\{1,4}[nr]|\s){0,4}`;
const NUMBERED_LINE = String.raw`(?:\\{1,4}[nr]|[\r\n])(?:\\{1,4}(?:[nrt]|u[\da-f]{4})|[^a-z\\]){0,24}`;
const LAST_RUN = String.raw`[a-z\d+/=]{1,15}(?=(?:${BLANKS}|${NUMBERED_LINE})$)`;
/** An escape, which stays, or a run of base64 that is long or closes the key. */
const KEY_TEXT = new RegExp(
  String.raw`(\\u[\da-f]{4}|\\[^/])|(?:[a-z\d+/=]|\\/){16,128}|${LAST_RUN}`,
  'gi',
);

export function* issuedKeys(text: string): Generator<SecretShape> {
  if (!ANY_PREFIX.test(text)) return;
  for (const match of matchesIn(text, ISSUED_KEY)) {
    const [whole, ...prefixes] = match;
    const which = prefixes.findIndex(Boolean);
    const prefix = prefixes[which] ?? '';
    const kind = ISSUED[which]?.[0] ?? 'key';
    const shape = guess(kind, whole.slice(prefix.length), match.index + prefix.length);
    yield { ...shape, prefix, sure: !PLACEHOLDER.test(whole) };
  }
}

/** Agents shorten what they show, so a key may have lost its end before it was recorded. */
export function* cutKeys(text: string): Generator<SecretShape> {
  if (!text.includes('…')) return;
  for (const { 1: rest = '', 0: whole, index } of matchesIn(text, CUT_KEY)) {
    if (looksRandom(rest)) yield guess('part of a key', rest, index + whole.length - rest.length);
  }
}

export function* privateKeys(text: string): Generator<SecretShape> {
  for (const header of matchesIn(text, KEY_HEADER)) {
    const start = header.index + header[0].length;
    let end = start;
    for (let next = endOf(KEY_LINE, text, end); next; next = endOf(KEY_LINE, text, end)) end = next;
    // A header alone is code that handles keys.
    if (end === start) continue;
    end = endOf(KEY_FOOTER, text, end) ?? end;
    yield { ...guess(PRIVATE_KEY, text.slice(start, end), start), sure: true };
  }
}

/** Stars for a private key's base64, which leave its lines and their numbers as they are. */
export function maskKeyLines(lines: string): string {
  return lines.replace(KEY_TEXT, (run, escape?: string) => escape ?? '*'.repeat(run.length));
}

function endOf(sticky: RegExp, text: string, from: number): number | null {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : null;
}
