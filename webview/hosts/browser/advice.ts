import { html, nothing, type TemplateResult } from 'lit';
import { showDialog } from '../../ui/dialog';
import { copyButton } from './viewers';

// What a page cannot do itself, it tells the user how to do.

/** Not a network share, which the editor would contact. */
const LOCAL_PATH = /^(\/(?![/\\])|[a-z]:[/\\])/i;

function snippet(text: string): TemplateResult {
  return html`<div class="line">
    <pre class="code grow">${text}</pre>
    ${copyButton(text)}
  </div>`;
}

export function showAdvice(title: string, advice: string, text: string): void {
  showDialog({
    title,
    body: html`<p>${advice}</p>
      ${snippet(text)}`,
  });
}

export function showFile(path: string, line: number | null): void {
  const position = line === null ? '' : `:${line}`;
  const segments = path.split(/[/\\]/).filter(Boolean).map(encodeURIComponent);
  const url = `vscode://file/${segments.join('/')}${position}`;
  const body = html`<p>This file is on the machine where the agent ran.</p>
    ${snippet(path + position)}
    ${LOCAL_PATH.test(path) ? html`<p><a href=${url}>Open in VS Code</a></p>` : nothing}`;
  showDialog({ title: 'Open the file', body });
}
