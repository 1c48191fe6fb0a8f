import { html, render } from 'lit';
import { createRef, ref } from 'lit/directives/ref.js';
import { messageOf } from '../../src/util/errors';
import { button } from '../controls';
import { showDialog } from './dialog';
import { notice } from './states';

export function tell(problem: string): void {
  showDialog({ title: 'That did not work', body: notice('error', problem) });
}

/** Runs something that the user asked for, and tells them if it fails. */
export function attempt(work: () => Promise<unknown>): void {
  work().catch((error: unknown) => tell(messageOf(error)));
}

interface Question {
  title: string;
  body: unknown;
  /** The label of the button that goes ahead. */
  verb: string;
  /** If it fails, the question stays open with the cause, and what was typed is kept. */
  proceed: () => unknown;
}

/** Asks before something is done. A webview has no `confirm` or `prompt` of its own. */
export function ask({ title, body, verb, proceed }: Question): void {
  const fault = createRef<HTMLElement>();
  let isBusy = false;
  const goAhead = async () => {
    if (isBusy) return;
    isBusy = true;
    try {
      await proceed();
      dialog.close();
    } catch (error) {
      if (dialog.open && fault.value) render(notice('error', messageOf(error)), fault.value);
      else tell(messageOf(error));
    }
    isBusy = false;
  };
  const enterInField = (event: KeyboardEvent) => {
    const isInField = event.composedPath()[0] instanceof HTMLInputElement;
    if (event.key !== 'Enter' || event.isComposing || !isInField) return;
    // Or the key would go on to press the button that gets the focus back.
    event.preventDefault();
    void goAhead();
  };
  const dialog: HTMLDialogElement = showDialog({
    title,
    body: html`<div class="question" @keydown=${enterInField}>${body}</div>
      <div class="fault" ${ref(fault)}></div>
      <div class="actions answers">
        ${button('Cancel', () => dialog.close())} ${button(verb, () => void goAhead(), 'primary')}
      </div>`,
  });
  dialog.querySelector<HTMLInputElement>('.question [type]')?.select();
}
