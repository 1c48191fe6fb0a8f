import { html, nothing, type TemplateResult } from 'lit';
import type { FileEdit } from '../../../src/model/api';
import { colouredDiff, linesView } from '../../content/diff';
import { documentLines } from '../../content/lines';
import { iconButton } from '../../controls';
import { notice } from '../../ui/states';
import { showDialog } from '../../ui/dialog';

/** A page that came over plain HTTP from another machine has no clipboard. */
export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const body = html`<p>
        The browser keeps this page from the clipboard. Click the text and copy it.
      </p>
      <pre class="code">${text}</pre>`;
    showDialog({ title: 'Copy', body });
  }
}

export function copyButton(text: string): TemplateResult {
  return iconButton('copy', 'Copy', () => void copy(text));
}

export function showDocument(title: string, text: string): void {
  const body = text === '' ? notice('info', 'It is empty.') : linesView(documentLines(text));
  showDialog({ title, body, tools: copyButton(text), wide: true });
}

/** Each edit under its `path`, where it has one. */
export function showDiff(title: string, edits: FileEdit[]): void {
  const body = edits.map(
    ({ path, before, after }) =>
      html`<section>
        ${path ? html`<h3>${path}</h3>` : nothing}
        ${before === after ? notice('info', 'There is no difference.') : nothing}
        ${linesView(colouredDiff({ path, before, after }))}
      </section>`,
  );
  showDialog({ title, body, wide: true });
}
