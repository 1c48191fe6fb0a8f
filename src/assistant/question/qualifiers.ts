import type { FilterValues } from '../../model/api';
import { baseName } from '../../model/format';
import { type Period, readPeriod } from './periods';

// The phrases that narrow any form: a period, a recorded name, or what the user has open.

/** In order of precedence: Codex is a client before it is part of a model's name. */
export const NAME_KEYS = ['client', 'workspace', 'model', 'tool'] as const;
export type NameKey = (typeof NAME_KEYS)[number];

export interface Names {
  said: string;
  /** One word may fit several names: "opus" is every version of it. */
  names: string[];
}

export type Target = 'call' | 'session' | 'latest' | 'here' | 'history';

export interface Qualifiers extends Partial<Record<NameKey, Names>> {
  periods?: Period[];
  target?: Target;
}

/** A run of words, with what it says if it is a qualifier. */
export interface Phrase {
  words: string[];
  says?: Qualifiers;
}

const SESSION = '(session|run|conversation|chat|task)';
const TARGETS: [Target, RegExp, string][] = [
  ['call', /^(this|that|selected) (call|step|request)$/, 'for this call'],
  ['session', RegExp(`^(this|that|(this|that|current) ${SESSION})$`), 'in this session'],
  ['latest', RegExp(`^(last|latest|most recent) ${SESSION}$`), 'in my last session'],
  ['here', /^(this|current) (project|workspace|repo|folder)$/, 'in this project'],
  ['history', /^(overall|ever|all[ -]time|all history|(across )?all (my )?sessions)$/, 'overall'],
];
/** These leave the question to be about whatever it was about. */
const NEUTRAL = /^(so far|in total|right now|the agent|(in |of |for )?the (session|run|task))$/;
const INTRODUCTION = /^(?:(?:on|for|in|with|by|of|from|using) )?(?:(?:the|my) )?/;
const KIND = / (model|project|workspace|repo|tool|client)s?$/;
const COMPARISON = / (?:vs|versus|and|compared (?:to|with)) /;
const MOST_WORDS = 12;

/** "Opus 4.5", "opus-4-5" and "opus_4_5" are the same. */
function partsOf(name: string): string {
  return ` ${name
    .toLowerCase()
    .split(/[\s._:/-]+/)
    .join(' ')} `;
}

const FITS: Record<NameKey, (name: string, said: string) => boolean> = {
  client: (name, said) => partsOf(name) === said,
  workspace: (name, said) => partsOf(baseName(name)) === said,
  model: (name, said) => /[a-z]/.test(said) && partsOf(name).includes(said),
  // An MCP tool is also named by its server, or by its own short name.
  tool: (name, said) => [name, ...name.split('__')].some((part) => partsOf(part) === said),
};

function namesOf(key: NameKey, phrase: string, recorded: FilterValues): string[] {
  const said = partsOf(phrase);
  const names = (recorded[key] ?? []).filter((name) => FITS[key](name, said));
  const exact = names.filter((name) => partsOf(name) === said);
  return exact.length > 0 ? exact : names;
}

function readQualifier(text: string, recorded: FilterValues, now: Date): Qualifiers | undefined {
  if (NEUTRAL.test(text)) return {};
  const bare = text.replace(INTRODUCTION, '');
  const [target] = TARGETS.find(([, pattern]) => pattern.test(bare)) ?? [];
  if (target) return { target };

  const period = readPeriod(text, now);
  const periods = period ? [period] : text.split(COMPARISON).map((each) => readPeriod(each, now));
  if (periods.every((each) => each !== null)) return { periods };

  const said = bare.replace(KIND, '');
  for (const key of NAME_KEYS) {
    const found = said.split(COMPARISON).map((each) => namesOf(key, each, recorded));
    if (found.every(({ length }) => length > 0)) {
      return { [key]: { said, names: [...new Set(found.flat())] } };
    }
  }
  return undefined;
}

/** Splits words into the longest qualifiers that they hold, and the single words between. */
export function phrasesOf(words: string[], recorded: FilterValues, now: Date): Phrase[] {
  if (words.length === 0) return [];
  let length = Math.min(words.length, MOST_WORDS) + 1;
  let says: Qualifiers | undefined;
  while (!says && length > 1)
    says = readQualifier(words.slice(0, --length).join(' '), recorded, now);
  return [
    { words: words.slice(0, length), says },
    ...phrasesOf(words.slice(length), recorded, now),
  ];
}

/** A question with its qualifiers, in words that read back as the same. */
export function qualified(question: string, qualifiers: Qualifiers): string {
  const introductions = { client: 'with', workspace: 'in', model: 'on', tool: 'for' };
  const parts = [
    question.replace(/\?$/, ''),
    ...NAME_KEYS.map((key) => qualifiers[key] && `${introductions[key]} ${qualifiers[key].said}`),
    TARGETS.find(([target]) => target === qualifiers.target)?.[2],
    qualifiers.periods?.map(({ phrase }) => phrase).join(' vs '),
  ];
  return `${parts.filter(Boolean).join(' ')}?`;
}
