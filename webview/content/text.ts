import './content.css';
import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { plural } from '../../src/model/format';
import { readNumberedLines } from '../../src/model/numbered-lines';
import { link } from '../controls';
import { memo } from '../core/collections';
import { highlight } from './highlight';
import { markdown } from './markdown';
import { elementOf, markFound, splitLines, type Run } from './runs';
import { ContentElement } from './sought';
import { terminalRuns } from './terminal';

/** A `file` keeps the line numbers that its tool gave it. A `whole-file` without any starts at 1. */
export type TextStyle = 'prose' | 'markdown' | 'code' | 'terminal' | 'file' | 'whole-file';

const FIRST_CHARACTERS = 6000;
/** Each "Show more" multiplies what is shown, so that megabytes never land on the page at once. */
const GROWTH = 8;
/** Further down than this, a sought phrase is shown without all that comes before it. */
const LONGEST_LEAD = 100_000;

interface Source {
  text: string;
  numbers?: (number | null)[];
}

function sourceOf(text: string, style: TextStyle): Source {
  if (style !== 'file' && style !== 'whole-file') return { text };
  const numbered = readNumberedLines(text);
  if (numbered || style === 'file') return numbered ?? { text };
  return { text, numbers: text.split('\n').map((_, at) => at + 1) };
}

/** The numbers are drawn by the style sheet, so that they are never copied with the code. */
function numberedLines(runs: Run[], numbers: (number | null)[]): HTMLElement {
  const block = elementOf('pre', 'code numbered', []);
  const lines = splitLines(runs);
  if (lines.at(-1)?.length === 0) lines.pop();
  for (const [at, line] of lines.entries()) {
    const number = numbers[at] ?? null;
    const plain = () => line.map(({ text, isFound }) => ({ text, isFound }));
    const row = elementOf('span', 'row', [...(number === null ? plain() : line), { text: '\n' }]);
    if (number !== null) row.dataset.line = String(number);
    block.append(row);
  }
  const widest = numbers.slice(0, lines.length).findLast((number) => number !== null);
  block.style.setProperty('--digits', String(String(widest ?? 0).length));
  return block;
}

/** Captured text of any length. */
@customElement('tp-text')
export class TextElement extends ContentElement {
  @property() text = '';
  @property() textStyle: TextStyle = 'prose';
  /** For code: its language, or the path of its file. */
  @property() language = '';
  @state() private start = 0;
  @state() private end = FIRST_CHARACTERS;
  private readonly sourceOf = memo(sourceOf);

  protected override willUpdate(changed: PropertyValues): void {
    const before = changed.get('text') as string | undefined;
    if (before && !this.text.startsWith(before.slice(0, FIRST_CHARACTERS))) {
      [this.start, this.end] = [0, FIRST_CHARACTERS];
    }
    if (changed.has('text') || changed.has('sought')) this.reachSought();
  }

  private reachSought(): void {
    const { text } = this.sourceOf(this.text, this.textStyle);
    const match = this.sought?.exec(text);
    if (!match) return;
    const matchEnd = match.index + match[0].length;
    if (match.index >= this.start && matchEnd <= this.end) return;
    const lead = Math.max(0, match.index - FIRST_CHARACTERS);
    const lineStart = text.indexOf('\n', lead) + 1;
    if (match.index < LONGEST_LEAD) this.start = 0;
    else this.start = lineStart > 0 && lineStart <= match.index ? lineStart : lead;
    this.end = matchEnd + FIRST_CHARACTERS;
  }

  protected override render() {
    const source = this.sourceOf(this.text, this.textStyle);
    const { start, end } = this;
    const rest = source.text.length - end;
    const earlier = link(`Show earlier (${plural(start, 'character')} before)`, () => {
      this.start = Math.max(0, start - (end - start) * GROWTH);
    });
    const more = link(`Show more (${plural(rest, 'character')} left)`, () => {
      this.end = start + (end - start) * GROWTH;
    });
    return html`${start > 0 ? earlier : nothing}${this.draw(source)}${rest > 0 ? more : nothing}`;
  }

  private draw({ text, numbers }: Source): HTMLElement {
    const { textStyle, sought } = this;
    const shown = text.slice(this.start, this.end);
    if (textStyle === 'markdown') {
      const formatted = markdown(shown, sought);
      // A phrase that holds Markdown's own signs can be marked only in the text as it was written.
      if (!sought?.test(shown) || formatted.querySelector('mark')) return formatted;
    }
    if (textStyle === 'markdown' || textStyle === 'prose') {
      return elementOf('pre', 'prose', markFound([{ text: shown }], sought));
    }
    const coloured =
      textStyle === 'terminal' ? terminalRuns(shown) : highlight(shown, this.language);
    const runs = markFound(coloured, sought);
    if (!numbers) return elementOf('pre', 'code', runs);
    const linesBefore = text.slice(0, this.start).split('\n').length - 1;
    return numberedLines(runs, numbers.slice(linesBefore));
  }
}

export function longText(text: string, style: TextStyle, language = ''): TemplateResult {
  return html`<tp-text .text=${text} .textStyle=${style} .language=${language}></tp-text>`;
}

/** Highlighted code. Its language is given by name, or by the path of its file. */
export function codeText(text: string, pathOrLanguage: string): TemplateResult {
  return longText(text, 'code', pathOrLanguage);
}
