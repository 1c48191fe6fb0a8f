import { distance } from 'fastest-levenshtein';
import type { FilterValues } from '../../model/api';
import { type Form, FORMS, type Slot, SPEND } from './forms';
import { NAME_KEYS, type Phrase, phrasesOf, qualified, type Qualifiers } from './qualifiers';
import { countOf, isCount, normalise, termsOf } from './words';

/** A form that accounts for every word that was typed. */
export interface Question extends Qualifiers {
  form: Form;
  /** How many rows it asks for. */
  count?: number;
}

/** What a question is read against. */
export interface Context {
  /** The names of the models, tools, clients and workspaces in the history. */
  recorded: FilterValues;
  now: Date;
  /** What "and yesterday?" asks again. */
  previous?: Question | null;
}

const MAX_WORDS = 30;
const MAX_QUALIFIERS = 8;
const OFFERED = 5;
const OPENING = '[(can|could) you] [show|tell|list|give] [what]';
const TARGET_SLOTS = {
  call: 'call',
  session: 'session',
  latest: 'session',
  here: 'workspace',
  history: 'period',
} as const;
/** All that a follow-up may hold beside its qualifiers. */
const FOLLOW_UP = /^(and|now)? ?((what|how) about)?$/;
/** Without one of these, "the cost of opus" may ask for its price. */
const SAYS_SPENT = /\b(spen[dt]|spending|paid|bill|did|has|have|total|so far)\b/;

const WORD = /[\w#-]+/g;
const joined = (terms: string[]) => terms.map((term) => `${term};`).join('');
const termsIn = (text: string) => (text.toLowerCase().match(WORD) ?? []).flatMap(termsOf);

function patternOf(wordings: string[]): RegExp {
  const source = `${OPENING} (${wordings.join('|')})`
    .replace(WORD, (word) => joined(termsOf(word)))
    .replaceAll('[', '(')
    .replaceAll(']', ')?');
  return new RegExp(`^${source.replaceAll(' ', '')}$`);
}

const CATALOGUE = FORMS.map((form) => {
  const wordings = [
    normalise(form.question).replace(/^(what|which) /, ''),
    ...form.wordings.split('\n').filter((line) => line.trim()),
  ];
  const [own, all] = [termsIn(wordings.slice(0, 2).join(' ')), termsIn(wordings.join(' '))];
  return { form, pattern: patternOf(wordings), own, all };
});

function slotsOf(qualifiers: Qualifiers): Slot[] {
  const { periods, target } = qualifiers;
  const slots: Slot[] = NAME_KEYS.filter((key) => qualifiers[key]);
  return slots.concat(periods ? 'period' : [], target ? TARGET_SLOTS[target] : []);
}

function fits({ takes, needs }: Form, qualifiers: Qualifiers): boolean {
  const slots = slotsOf(qualifiers);
  const isContrary =
    new Set(slots).size < slots.length || (slots.includes('call') && slots.length > 1);
  return (
    !isContrary &&
    slots.every((slot) => takes.includes(slot)) &&
    (needs === undefined || needs === 'session' || slots.includes(needs))
  );
}

/** Each way to take the phrases. Plain words come first, since a project may be named "tools". */
function readingsOf([first, ...rest]: Phrase[]): { words: string[]; qualifiers: Qualifiers }[] {
  if (!first) return [{ words: [], qualifiers: {} }];
  const { says } = first;
  const later = readingsOf(rest);
  const asWords = later.map((each) => ({ ...each, words: [...first.words, ...each.words] }));
  if (!says) return asWords;
  const asQualifier = later
    .filter(({ qualifiers }) => !Object.keys(says).some((key) => key in qualifiers))
    .map((each) => ({ ...each, qualifiers: { ...each.qualifiers, ...says } }));
  return [...asWords, ...asQualifier];
}

function phrasesIn(typed: string, { recorded, now }: Context): Phrase[] {
  // One word more than a question may have, so that a longer text is never read as its start.
  return phrasesOf(normalise(typed).split(' ', MAX_WORDS + 1), recorded, now);
}

function followUp(previous: Question, qualifiers: Qualifiers): Question | null {
  const isElsewhere = qualifiers.periods ?? qualifiers.target;
  const target = previous.target === 'here' && qualifiers.periods ? previous.target : undefined;
  const question = {
    ...previous,
    ...(isElsewhere && { periods: undefined, target }),
    ...qualifiers,
  };
  return slotsOf(qualifiers).length > 0 && fits(question.form, question) ? question : null;
}

/** Null unless one form accounts for the whole question. */
export function readQuestion(typed: string, context: Context): Question | null {
  const phrases = phrasesIn(typed, context);
  if (phrases.flatMap(({ words }) => words).length > MAX_WORDS) return null;
  if (phrases.filter(({ says }) => says).length > MAX_QUALIFIERS) return null;

  for (const { words, qualifiers } of readingsOf(phrases)) {
    const text = joined(words.flatMap(termsOf));
    if (context.previous && FOLLOW_UP.test(words.join(' ')))
      return followUp(context.previous, qualifiers);
    const { form } =
      CATALOGUE.find((each) => each.pattern.test(text) && fits(each.form, qualifiers)) ?? {};
    if (!form) continue;
    const isOfModelAlone = slotsOf(qualifiers).join() === 'model';
    if (form === SPEND && isOfModelAlone && !SAYS_SPENT.test(normalise(typed))) return null;
    return { form, ...qualifiers, count: words.filter(isCount).map(countOf)[0] };
  }
  return null;
}

/** The question in the catalogue's own words. */
export function wordingOf(question: Question): string {
  return qualified(question.form.question, question);
}

/** The same word, the start of it, or a slip of the keys. */
function resembles(typed: string, term: string): boolean {
  return term.startsWith(typed) || distance(typed, term) <= (typed.length - 2) / 3;
}

/** Those of the qualifiers that a form can take together. */
function takenBy(form: Form, phrases: Phrase[]): Qualifiers {
  return phrases.reduce<Qualifiers>((taken, { says }) => {
    const more = { ...says, ...taken };
    return fits({ ...form, needs: undefined }, more) ? more : taken;
  }, {});
}

/** The forms that are most like a text, whole or half typed. Each works as it stands. */
export function nearestQuestions(typed: string, context: Context): string[] {
  const phrases = phrasesIn(typed, context);
  const terms = phrases.flatMap(({ words, says }) => (says ? [] : words.flatMap(termsOf)));
  const scored = CATALOGUE.map((entry) => ({
    ...entry,
    taken: takenBy(entry.form, phrases),
    score: 0,
  }));
  for (const term of new Set(terms.filter((each) => each.length > 1))) {
    const has = (known: string[]) => known.some((each) => resembles(term, each));
    const holders = scored.filter(({ own, all }) => has(own) || has(all));
    // A word that few forms have says more, and most of all in a form's first wordings.
    const weight = Math.log(1 + scored.length / holders.length);
    for (const holder of holders) holder.score += has(holder.own) ? weight : weight / 2;
  }
  for (const entry of scored) entry.score += slotsOf(entry.taken).length;

  const offered = scored.filter(({ form, taken }) => fits(form, taken));
  const best = Math.max(...offered.map(({ score }) => score));
  return offered
    .filter(({ score }) => score >= best / 3)
    .sort((a, b) => b.score - a.score)
    .slice(0, OFFERED)
    .map(({ form, taken }) => wordingOf({ form, ...taken }));
}
