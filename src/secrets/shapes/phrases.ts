// Secrets that are known by the words around them: in a URL, a header, a command or a sentence.

import { matchesIn } from '../../util/matches';
import { isSecretValue } from './names';
import { guess, looksRandom, type SecretShape } from './shape';

interface Phrases {
  kind: string;
  /** All of the patterns need this, which spares most texts the search. */
  cue: RegExp;
  /** Each ends with its secret, which is its only group. */
  patterns: RegExp[];
  /** By default, all that could be a password. */
  isSecret?: (value: string) => boolean;
}

/** The arguments of a command, which a backslash carries on to the next line. */
const ARGUMENTS = String.raw`(?:[^\n|]|(?<=\\\r?)\n){0,512}?(?<=\s)`;

const PHRASES: Phrases[] = [
  {
    kind: 'password in a URL',
    cue: /@(?<=:\S{2,257})/,
    patterns: [
      /:\/\/[^\s:/@"'\\]{0,128}:(?!\d{1,5}[/?#])([^\s"\\]{0,255}[^\s"\\/])(?=@[\w[])/g,
      /:([^\s:"'`]{3,256})(?=@(?:tcp|unix)\()/g,
      /\bjdbc:oracle:\w{1,8}:\w{1,64}\/([^\s"'`]{3,256})(?=@)/g,
    ],
  },
  {
    kind: 'authorization header',
    cue: /Bearer |Basic |authorization/i,
    patterns: [
      /(?:Bearer|Basic) (?=[\w.~+/=-]{0,64}\d)([\w.~+/=-]{20,8192})/g,
      /authorization\\?["']?: ?\\?["']?(?:basic|bearer|token) ([\w.~+/=|:-]{12,8192})/gi,
    ],
  },
  { kind: 'cookie', cue: /cookie:/i, patterns: [/\bcookie: ?[\w.-]{1,64}=([^\n"'\\]{16,8192})/gi] },
  {
    kind: 'password',
    cue: /\s-(?:[upaP]|-user|-password-stdin)|SecureString/,
    patterns: [
      afterFlag('curl', String.raw`(?:-u|--user) ?["']?[^\s:"']{1,128}:`),
      afterFlag(String.raw`mysql\w{0,8}|mariadb`, '-p'),
      afterFlag(String.raw`(?:docker|podman|az|oc|registry) login|mongo\w{0,8}`, '-p '),
      afterFlag('sqlcmd|bcp', '-P ?'),
      afterFlag('redis-cli', '-a '),
      afterFlag('openssl', '-pass(?:in|out)? pass:'),
      /\b(?:sshpass -p|ConvertTo-SecureString(?: -String)?) ["']?([^\s"']{3,256})/g,
      /\becho (?:-n )?["']?([^\s"']{3,256})(?=["']? ?\|[^\n|]{0,256} --password-stdin)/g,
    ],
  },
  {
    kind: 'password',
    cue: /password |passphrase |identified by /i,
    patterns: [
      /\b(?:IDENTIFIED BY|(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \S{1,64}) PASSWORD) '([^'\n]{3,256})(?=')/gi,
      /\bmachine \S{1,256}\s{1,16}login \S{1,256}\s{1,16}password (\S{3,256})/g,
      // In a sentence, only a word that no language has can be told from the other words.
      /\b(?:password|passphrase)(?: is| to|) ["'`]?(?=[^\s"'`]{0,64}\d)(?=[^\s"'`]{0,64}[a-z])([^\s"'`\\]{5,255}[^\s"'`\\.,;:)])/gi,
    ],
  },
  {
    kind: 'secret value',
    cue: /key |token |secret |:\/\//i,
    patterns: [
      /\b(?:key|token|secret)(?: is)? ["'`]?([\w+/=-]{20,8192})/gi,
      /:\/\/([\w-]{16,255})(?=@\w)/g,
    ],
    isSecret: looksRandom,
  },
];

/** Finds the word that follows a flag of a command. */
function afterFlag(command: string, flag: string): RegExp {
  return new RegExp(String.raw`\b(?:${command}) ${ARGUMENTS}${flag}["']?([^\s"']{3,256})`, 'g');
}

function couldBePassword(value: string): boolean {
  return isSecretValue({ holds: 'password', isVariable: true }, value);
}

export function* phrasedSecrets(text: string): Generator<SecretShape> {
  for (const { kind, cue, patterns, isSecret = couldBePassword } of PHRASES) {
    if (!cue.test(text)) continue;
    const matches = patterns.flatMap((pattern) => matchesIn(text, pattern));
    for (const { 0: whole, 1: value = '', index } of matches) {
      if (isSecret(value)) yield guess(kind, value, index + whole.length - value.length);
    }
  }
}
