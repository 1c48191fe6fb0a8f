import { hash } from 'node:crypto';
import { asObject, tryParseJson, type Json } from '../../src/util/json';

/** The marks by which `src/clients` and the profiler read a client's text. All else is replaced. */
const CONVENTIONS = [
  /<\/?[\w-]+(?: \w+="[^"\s]*")*>/,
  /\/home\/dev\/[^\s"'<>`),:]+/,
  /^Contents of (?=\/)|^# AGENTS\.md instructions|^Instructions from: |^--- (?:End of )?Context from: /,
  /(?<=\.md) \(|\):$| ---$/,
  /[Ww]orking directory: |Workspace Directories:\W*?- /,
  /^x-anthropic-billing-header:|^agentId: \w+/,
  /^This session is being continued from|create a detailed summary of/,
  /^Script failed|^Exit code: \d+|^\{"chunk_id":[^{]*?"exit_code":\d+/,
  /^You are |title generator|summari|^What did we do so far\?$/,
  /Continue if you have next steps, or stop and ask/,
];
const FILLER = 'lorem ipsum dolor sit amet ';
const TAG_LENGTH = 4;

/** As long as the text, and equal only for equal texts. */
function fillerFor(text: string): string {
  return text.replace(/\S(?:.*\S)?/s, (words) => {
    const tag = hash('sha256', words).slice(0, TAG_LENGTH);
    return `${tag}.`.padEnd(words.length, FILLER).slice(0, words.length).replace(/ $/, '.');
  });
}

/** Replaces a client's own prose, which is its vendor's, with filler of the same size. */
export class Filler {
  private readonly kept: RegExp;

  /** `ownTexts` are those that the scenario wrote itself. */
  constructor(ownTexts: Iterable<string>) {
    const literals = [...ownTexts]
      .sort((first, second) => second.length - first.length)
      .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    const patterns = [...literals, ...CONVENTIONS.map(({ source }) => source)];
    this.kept = new RegExp(`(${patterns.join('|')})`, 'm');
  }

  json(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((element) => this.json(element));
    if (typeof value !== 'object' || value === null) return value;
    const fields = Object.entries(value).map(([name, field]) => [name, this.json(field ?? null)]);
    return Object.fromEntries(fields);
  }

  private text(text: string): string {
    // A single word is a name, an id or a type.
    if (!/\s/.test(text)) return text;
    const inner = asObject(tryParseJson(text));
    if (inner) return JSON.stringify(this.json(inner));
    const stretches = text.split(this.kept);
    return stretches.map((stretch, at) => (at % 2 === 1 ? stretch : fillerFor(stretch))).join('');
  }
}

/** Every text in a value that has more than one word. */
export function phrasesIn(value: unknown): string[] {
  if (typeof value === 'string') return value.includes(' ') ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(phrasesIn) : [];
}
