import { html, nothing } from 'lit';
import {
  type Context,
  nearestQuestions,
  readQuestion,
  wordingOf,
} from '../../src/assistant/question';

export const SUGGESTIONS_ID = 'assistant-suggestions';

/** The questions that are offered while one is typed, and which of them the arrow keys have reached. */
export class Suggestions {
  private questions: string[] = [];
  /** What is typed is a whole question, and the first suggestion is how it will be read. */
  private isRead = false;
  private index = -1;

  get chosen(): string | undefined {
    return this.questions[this.index];
  }

  get chosenId(): string | undefined {
    return this.index < 0 ? undefined : `${SUGGESTIONS_ID}-${this.index}`;
  }

  get isOpen(): boolean {
    return this.questions.length > 0;
  }

  offerFor(draft: string, context: Context): void {
    this.close();
    if (draft.trim() === '') return;
    const question = readQuestion(draft, context);
    this.isRead = question !== null;
    const own = question ? [wordingOf(question)] : [];
    this.questions = [...new Set([...own, ...nearestQuestions(draft, context)])];
  }

  close(): void {
    this.questions = [];
    this.index = -1;
  }

  /** Past either end it comes back to what was typed. */
  move(step: 1 | -1): void {
    const stops = this.questions.length + 1;
    this.index = ((this.index + 1 + step + stops) % stops) - 1;
  }

  render(ask: (question: string) => void) {
    if (!this.isOpen) return nothing;
    const option = (question: string, index: number) =>
      html`<div
        id="${SUGGESTIONS_ID}-${index}"
        class="line"
        role="option"
        aria-selected=${index === this.index}
        @click=${() => ask(question)}
      >
        <span class="grow">${question}</span>
        ${this.isRead && index === 0 ? html`<small>Your question</small>` : nothing}
      </div>`;
    return html`<div
      id=${SUGGESTIONS_ID}
      class="suggestions"
      role="listbox"
      aria-label="Questions that can be computed"
    >
      ${this.questions.map(option)}
    </div>`;
  }
}
