import './filter-box.css';
import { html, nothing, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { completeFilter, parseFilter, type Completion } from '../../src/filter';
import type { FilterValues } from '../../src/model/api';
import { messageOf } from '../../src/util/errors';
import { iconButton } from '../controls';
import { PanelElement } from '../core/element';
import { icon } from './icon';

const TYPING_PAUSE_MS = 150;

function problemOf(text: string): string | undefined {
  try {
    parseFilter(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Edits the place's `q`. Only a filter that parses gets there. */
@customElement('tp-filter-box')
export class FilterBox extends PanelElement {
  @property() label = 'Filter';
  @property() value = '';
  @property() iconName = 'filter';
  @state() private text = '';
  @state() private completions: Completion[] = [];
  @state() private active = -1;
  @query('input') private input!: HTMLInputElement;
  private observed: FilterValues = {};
  private pause: number | undefined;

  constructor() {
    super();
    this.whileConnected(() => {
      const focusOnFind = (event: KeyboardEvent) => {
        if (event.key !== 'f' || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
        event.preventDefault();
        this.input.select();
      };
      window.addEventListener('keydown', focusOnFind);
      return () => {
        window.removeEventListener('keydown', focusOnFind);
        clearTimeout(this.pause);
        this.services.navigation.noteDraft(false);
      };
    });
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('value') && this.value !== this.text.trim()) this.text = this.value;
  }

  protected override updated(): void {
    this.services.navigation.noteDraft(this.text.trim() !== this.value.trim());
    this.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: 'nearest' });
  }

  private edit(text: string, caret: number): void {
    this.text = text;
    this.suggest(text === '' ? [] : completeFilter(text, caret, this.observed));
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.apply(), TYPING_PAUSE_MS);
  }

  private suggest(completions: Completion[]): void {
    this.completions = completions.filter(({ query }) => query !== this.text);
    this.active = -1;
  }

  private apply(): void {
    const q = this.text.trim();
    if (q !== this.value && !problemOf(q)) this.services.navigation.update({ q });
  }

  private async accept({ query, caret }: Completion): Promise<void> {
    this.edit(query, caret);
    await this.updateComplete;
    this.input.setSelectionRange(caret, caret);
  }

  private async loadObserved(): Promise<void> {
    // Without them, completion still offers the keys and their fixed words.
    this.observed = await this.services.api.get('/api/filter-values').catch(() => ({}));
    if (this.text !== '' && this.input.matches(':focus')) this.suggestAtCaret();
  }

  private suggestAtCaret(): void {
    this.suggest(completeFilter(this.text, this.input.selectionStart ?? 0, this.observed));
  }

  private move(by: number): void {
    if (this.completions.length === 0) this.suggestAtCaret();
    const count = this.completions.length;
    if (count > 0) this.active = (Math.max(this.active, by < 0 ? 0 : -1) + by + count) % count;
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const chosen = this.completions[this.active];
    if (event.key === 'ArrowDown') this.move(1);
    else if (event.key === 'ArrowUp') this.move(-1);
    else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) void this.accept(chosen);
    else if (event.key === 'Enter') this.submit(event.shiftKey ? -1 : 1);
    else if (event.key === 'Escape' && this.completions.length > 0) this.suggest([]);
    else if (event.key === 'Escape') this.edit('', 0);
    else return;
    event.preventDefault();
  }

  /** Enter asks for the next match, and Shift+Enter for the previous one. */
  private submit(by: 1 | -1): void {
    this.suggest([]);
    if (this.text.trim() === this.value) this.services.navigation.stepped.emit(by);
    else this.apply();
  }

  protected override render() {
    const open = this.completions.length > 0;
    const problem = open ? undefined : problemOf(this.text);
    return html`<div class="field line">
        ${icon(this.iconName)}
        <input
          role="combobox"
          spellcheck="false"
          autocomplete="off"
          placeholder=${this.label}
          aria-label=${this.label}
          aria-autocomplete="list"
          aria-expanded=${open}
          aria-invalid=${problem !== undefined}
          aria-controls=${open ? 'completions' : nothing}
          aria-activedescendant=${this.active < 0 ? nothing : `completion-${this.active}`}
          .value=${live(this.text)}
          @input=${() => this.edit(this.input.value, this.input.selectionStart ?? 0)}
          @keydown=${this.onKey}
          @focus=${this.loadObserved}
          @blur=${() => this.suggest([])}
        />
        ${this.text ? iconButton('close', 'Clear', () => this.edit('', 0)) : nothing}
      </div>
      ${open ? this.renderCompletions() : nothing}
      ${problem ? html`<div class="popup problem" role="alert">${problem}</div>` : nothing}`;
  }

  private renderCompletions() {
    const option = (completion: Completion, index: number) =>
      html`<div
        id="completion-${index}"
        class="line"
        role="option"
        aria-selected=${index === this.active}
        @mousedown=${(event: Event) => event.preventDefault()}
        @click=${() => this.accept(completion)}
      >
        <span class="ellipsis">${completion.label}</span>
        <span class="hint grow ellipsis numeric">${completion.hint}</span>
      </div>`;
    return html`<div id="completions" class="popup" role="listbox" aria-label="Completions">
      ${this.completions.map(option)}
    </div>`;
  }
}
