const NUMBERS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');

/** A pattern for a count, in digits or in words. */
export const COUNT = ['[1-9]\\d{0,3}', ...NUMBERS].join('|');
const IS_COUNT = new RegExp(`^(?:${COUNT})$`);

/** The only words that a form need not account for. None of them changes what is asked. */
const GRAMMAR = new Set(
  'the my our i we me us it ive weve im there please is are was were am been being do does did have has had'.split(
    ' ',
  ),
);

/** Each word of the catalogue, and those that mean the same. Plurals need no entry. */
const SYNONYMS = {
  what: 'which',
  by: 'per',
  session: 'conversation chat',
  call: 'called step request',
  project: 'workspace repo repository folder',
  subagent: 'sub-agent',
  spend: 'spent spending pay paid bill',
  expensive: 'costly pricey',
  'most expensive': 'dearest costliest priciest',
  use: 'used using usage',
  fail: 'failed failing failure error errored',
  waste: 'wasted wasting wasteful',
  take: 'took taking',
  make: 'made',
  go: 'went going gone',
  get: 'got getting',
  average: 'avg mean',
};
const MEANING_OF = new Map(
  Object.entries(SYNONYMS).flatMap(([word, others]) =>
    others.split(' ').map((other) => [other, word]),
  ),
);

export function isCount(word: string): boolean {
  return IS_COUNT.test(word);
}

export function countOf(word: string): number {
  return NUMBERS.indexOf(word) + 1 || Number(word);
}

/** Lower case, without punctuation. Signs such as $, % and > stay, since they carry meaning. */
export function normalise(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['’]s\b|['’]/g, '')
    .replace(/[–—]/g, '-')
    .replace(/\b(?:1|one) hour(?= cache)/g, '1-hour')
    .replace(/\b(?:5|five) minutes?(?= cache)/g, '5-minute')
    .replace(/(?:[\s?!,;"“”()]|[.:](?![\p{L}\p{N}]))+/gu, ' ')
    .trim();
}

/** A word as the catalogue knows it: none for mere grammar, and # for a count. */
export function termsOf(word: string): string[] {
  if (GRAMMAR.has(word)) return [];
  if (isCount(word)) return ['#'];
  const singular = word.replace(/(?<=\w{3})s$/, '');
  return (MEANING_OF.get(singular) ?? singular).split(' ');
}
