import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Random } from '../../../src/demo/random';
import type { Blame } from '../../../src/model/code';
import { DAY } from '../../../src/model/units';
import {
  authored,
  formatted,
  statementsOf,
  textOf,
  type Author,
  type AuthoredLine,
  type Span,
} from './authored-file';
import { Coder, CODERS } from './coder';
import { Repository } from './repository';

const LONGEST_FUNCTION = 70;
const STYLES = [
  { printWidth: 60, singleQuote: false },
  { printWidth: 120, singleQuote: true, useTabs: true, arrowParens: 'avoid' },
  { printWidth: 80, singleQuote: true, trailingComma: 'none', semi: false },
] as const;

/** Real code for both sides to type: the functions of undici, and the statements in them. */
function readMaterial() {
  const folder = path.join(path.dirname(createRequire(import.meta.url).resolve('undici')), 'lib');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.js'),
  );
  const functions = names
    .sort()
    .flatMap((name) => {
      const text = readFileSync(path.join(folder, name), 'utf8');
      const lines = text.split('\n');
      return statementsOf(text).top.map((span) => lines.slice(...span));
    })
    .filter(
      (lines) =>
        lines.length <= LONGEST_FUNCTION && lines.some((line) => /^(async )?function/.test(line)),
    );
  const statements = functions.flatMap((lines) => {
    return statementsOf(lines.join('\n')).inner.map((span) => lines.slice(...span));
  });
  return {
    functions,
    statements: statements.filter((lines) => lines.length <= 6 && !/^\s*[([`;]/.test(lines[0])),
  };
}

let material: ReturnType<typeof readMaterial> | undefined;

/** Lines that take the place of a span. `word` is set where they differ from it in one word. */
interface Splice {
  span: Span;
  texts: string[];
  word?: { old: string; next: string };
}

export interface Score {
  attributed: number;
  right: number;
  surviving: number;
  found: number;
}

/** A repository in which four agents and a person take turns, and the true author of every line. */
export class KnownHistory {
  readonly repository: Repository;
  readonly files = new Map<string, AuthoredLine[]>();
  private readonly random: Random;
  private readonly functions: string[][];
  private readonly statements: string[][];
  private serial = 0;

  constructor(
    private readonly seed: string,
    private readonly dataDir: string,
  ) {
    material ??= readMaterial();
    this.functions = [...material.functions];
    this.statements = material.statements;
    this.random = new Random(seed);
    for (const name of ['src/first.js', 'src/second.js'])
      this.files.set(name, authored(this.newFile(), null));
    const texts = [...this.files].map(([name, lines]) => [name, textOf(lines)] as const);
    this.repository = Repository.create(Object.fromEntries(texts), { now: Date.now() - 30 * DAY });
    this.repository.git('switch', '--create', 'feature');
  }

  /** Sessions of four turns, with a person's work after each, and then a rebase and a squash. */
  async play(sessions: number): Promise<void> {
    const { repository, random } = this;
    for (let session = 0; session < sessions; session++) {
      const coder = new Coder(
        CODERS[session % CODERS.length],
        repository,
        `${this.seed} ${session}`,
      );
      for (let turn = 0; turn < 4; turn++) {
        const prompt = `Task ${turn} of session ${session}`;
        coder.turn(prompt, () => random.times(1, 4, () => this.agentWorks(coder, prompt)));
        if (random.chance(0.5)) repository.commit(prompt);
        random.times(0, 3, () => this.personWorks());
        if (random.chance(0.25)) await this.format(random.pick([...this.files.keys()]));
      }
      coder.store(this.dataDir);
    }
    for (const name of this.files.keys()) {
      if (random.chance(0.3)) await this.format(name);
      if (random.chance(0.3))
        repository.write(name, repository.read(name).replaceAll('\n', '\r\n'));
    }
    repository.commit('Finish');
    repository.git('switch', 'main');
    repository.write('README.md', 'Meanwhile.\n');
    repository.commit('Move on');
    repository.git('rebase', 'main', 'feature');
    repository.git('switch', '--create', 'squashed');
    repository.git('reset', '--soft', 'main');
    repository.commit('All of it');
  }

  async score(
    blame: (path: string, text: string) => Promise<Blame>,
    onMiss?: (note: string) => void,
  ): Promise<Score> {
    const score = { attributed: 0, right: 0, surviving: 0, found: 0 };
    for (const [name, lines] of this.files) {
      const text = this.repository.read(name);
      assert.equal(text.replaceAll('\r\n', '\n'), textOf(lines));
      const answer = await blame(this.repository.pathOf(name), text);
      const named = new Map(answer.lines.map(({ line, prompt }) => [line - 1, prompt]));
      for (const [at, { authors, text: line }] of lines.entries()) {
        const prompt = named.get(at);
        const isRight = prompt !== undefined && authors.includes(prompt);
        const isAgents = !authors.includes(null);
        score.attributed += Number(prompt !== undefined);
        score.right += Number(isRight);
        score.surviving += Number(isAgents);
        score.found += Number(isAgents && isRight);
        if (!isRight && (isAgents || prompt))
          onMiss?.(`${name}:${at + 1} by ${authors.join()}, named ${prompt}: ${line}`);
      }
    }
    return score;
  }

  private agentWorks(coder: Coder, prompt: string): void {
    const { random } = this;
    if (random.chance(0.12)) {
      const name = `src/file${this.serial++}.js`;
      this.files.set(name, authored(this.newFile(), prompt));
      coder.write(name, textOf(this.linesOf(name)));
      return;
    }
    const name = random.pick([...this.files.keys()]);
    const lines = this.linesOf(name);
    const splice = this.chooseSplice(lines);
    const { before, after } = this.quote(lines, splice, coder.name === 'codex');
    // Gemini CLI may edit a file that it has not read, and Codex never shows its reads.
    const reads = coder.name !== 'gemini' || random.chance(0.7);
    if (reads) coder.read(name);

    if (random.chance(0.06)) {
      coder.edit(name, before, after, { fails: 'The text to replace was not found.' });
      this.splice(name, splice, null);
    } else if (coder.name !== 'codex' && reads && random.chance(0.1)) {
      this.splice(name, splice, prompt);
      coder.write(name, textOf(lines));
    } else {
      coder.edit(name, before, after);
      this.splice(name, splice, prompt);
    }
  }

  private personWorks(): void {
    const { random, repository } = this;
    const name = random.pick([...this.files.keys()]);
    const lines = this.linesOf(name);
    const { top } = statementsOf(textOf(lines));
    const kind = random.pick([
      'type',
      'type',
      'type',
      'type',
      'comment',
      'move',
      'move away',
      'rename',
    ]);
    if (kind === 'rename') {
      const renamed = `lib/renamed${this.serial++}.js`;
      repository.write(renamed, '');
      repository.git('add', name);
      repository.git('mv', '--force', name, renamed);
      this.files.delete(name);
      this.files.set(renamed, lines);
    } else if (kind === 'comment') {
      const [, end] = random.pick(top);
      this.splice(
        name,
        { span: [end - 1, end], texts: [`${lines[end - 1].text} // checked by hand`] },
        null,
      );
    } else if (kind !== 'type' && top.length > 2) {
      const [from, to] = random.pick(top);
      const moved = lines.splice(from, to - from + Number(lines[to]?.text === ''));
      const target = kind === 'move' ? name : random.pick([...this.files.keys()]);
      this.linesOf(target).unshift(...moved);
      for (const each of [name, target]) repository.write(each, textOf(this.linesOf(each)));
    } else {
      this.splice(name, this.chooseSplice(lines), null);
    }
  }

  /** A new function, a new statement, a changed word or a statement taken out. */
  private chooseSplice(lines: AuthoredLine[]): Splice {
    const { random } = this;
    const { top, inner } = statementsOf(textOf(lines));
    const kind =
      inner.length === 0
        ? 'function'
        : random.pick(['function', 'statement', 'statement', 'word', 'word', 'removal']);
    if (kind === 'function') {
      const [at] = random.pick(top);
      return { span: [at, at], texts: [...this.newFunction(), ''] };
    }
    const [from, to] = random.pick(inner);
    if (kind === 'removal' && to - from < 10) return { span: [from, to], texts: [] };
    const { text } = lines[from];
    const old = /\b[a-z]\w{3,}(?=[.(),]| =)/.exec(text)?.[0];
    if (
      kind === 'word' &&
      old &&
      !/^(function|return|catch|while|switch|super|this|async)$/.test(old)
    ) {
      const next = `${old}${random.pick(['Safely', 'Once', 'Next', 'Cached'])}`;
      return {
        span: [from, from + 1],
        texts: [text.replace(new RegExp(`\\b${old}\\b`), next)],
        word: { old, next },
      };
    }
    return { span: [from, from], texts: random.pick(this.statements) };
  }

  /** What a model would send: as little around the change as makes it unique, or a patch's three lines. */
  private quote(
    lines: AuthoredLine[],
    { span: [from, to], texts, word }: Splice,
    isPatch: boolean,
  ) {
    const whole = textOf(lines);
    const all = lines.map(({ text }) => text);
    const isUnique = (text: string) =>
      text.trim() !== '' && whole.indexOf(text) === whole.lastIndexOf(text);
    if (word && !isPatch) {
      const part = (line: string) =>
        line.slice(all[from].search(new RegExp(`\\b${word.old}\\b`))).replace(/ [^ ]*$/, '');
      if (isUnique(part(all[from])) && this.random.chance(0.5))
        return { before: part(all[from]), after: part(texts[0]) };
    }
    for (let around = isPatch ? 3 : 0; ; around++) {
      const [above, below] = [
        all.slice(Math.max(0, from - around), from),
        all.slice(to, to + around),
      ];
      const joined = (middle: string[]) =>
        [...above, ...middle, ...below].map((line) => `${line}\n`).join('');
      const [before, after] = [joined(all.slice(from, to)), joined(texts)];
      if (isUnique(before))
        return isPatch || after === ''
          ? { before, after }
          : { before: before.slice(0, -1), after: after.slice(0, -1) };
    }
  }

  private splice(name: string, { span: [from, to], texts }: Splice, author: Author): void {
    const lines = this.linesOf(name);
    lines.splice(from, to - from, ...authored(texts, author));
    this.repository.write(name, textOf(lines));
  }

  private async format(name: string): Promise<void> {
    this.files.set(name, await formatted(this.linesOf(name), this.random.pick(STYLES)));
    this.repository.write(name, textOf(this.linesOf(name)));
  }

  private linesOf(name: string): AuthoredLine[] {
    return this.files.get(name) ?? assert.fail(`There is no ${name}.`);
  }

  /** Each is typed once. Statements are typed again and again, by anyone. */
  private newFunction(): string[] {
    return this.functions.splice(this.random.between(0, this.functions.length - 1), 1)[0];
  }

  private newFile(): string[] {
    return this.random
      .times(3, 6, () => [...this.newFunction(), ''])
      .flat()
      .slice(0, -1);
  }
}
