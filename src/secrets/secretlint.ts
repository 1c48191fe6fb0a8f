// The formats of further issuers, from secretlint's recommended rules.

import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { guess, looksRandom, WORD_START, type SecretShape } from './shapes/shape';

/** Each rule is a pass over its input, so they get only the words that could be a key. */
const CANDIDATE = new RegExp(`${WORD_START}[a-zA-Z][\\w.+/=-]{23,4096}(?![\\w.+/=-])`, 'g');
const PREFIX = /^[a-z]{2,8}[_.-]/;

type Range = readonly [start: number, end: number];
type Rule = (typeof rules)[number];

/** What the rules have reported of the current word. Their own runner would make masking async. */
const reported: Range[] = [];
const context = {
  createTranslator: () => () => '',
  report: ({ range }: { range: Range }) => reported.push(range),
} as unknown as Parameters<Rule['create']>[0];

const scanners = rules
  .filter(({ meta }) => meta.type === 'scanner')
  .map((rule) => rule.create(context, {}) as { file(source: { content: string }): void });

export function* secretlintKeys(text: string): Generator<SecretShape> {
  for (const { 0: word, index } of text.matchAll(CANDIDATE)) {
    if (!looksRandom(word)) continue;
    for (const scanner of scanners) scanner.file({ content: word });
    for (const [start, end] of reported.splice(0)) {
      const prefix = PREFIX.exec(word.slice(start))?.[0] ?? '';
      const from = start + prefix.length;
      yield { ...guess('API key', word.slice(from, end), index + from), prefix, sure: true };
    }
  }
}
