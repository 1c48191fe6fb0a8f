import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { FATES, type ChangedFile, type Fate } from '../../../../src/model/code';
import { formatShare } from '../../../../src/model/format';
import { inlineDiff } from '../../../content/diff';
import { fold } from '../../../content/fold';
import { link } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { lineCounts } from '../../../ui/figures';
import { icon } from '../../../ui/icon';
import { whenLoaded } from '../../../ui/states';
import type { SessionView } from '../view';

const SIGNS = {
  created: ['diff-added', 'Created'],
  edited: ['diff-modified', 'Edited'],
  deleted: ['diff-removed', 'Deleted'],
} as const;

/** "committed", or "80% committed, 20% gone". */
export function fatesText(files: Record<Fate, number>[]): string {
  const counts = FATES.map((fate) => ({
    fate,
    lines: files.reduce((sum, file) => sum + file[fate], 0),
  }));
  const total = counts.reduce((sum, { lines }) => sum + lines, 0);
  const parts = counts
    .filter(({ lines }) => lines > 0)
    .map(({ fate, lines }) => {
      return lines === total ? fate : `${formatShare(lines / total)} ${fate}`;
    });
  return parts.join(', ');
}

/** One file's net diff, which is asked for only when its row is opened. */
@customElement('tp-net-diff')
export class NetDiffElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @property({ attribute: false }) file!: ChangedFile;
  @property({ attribute: false }) turn: string | undefined;

  private readonly diff = new Query(this, {
    key: () => [this.file.path, this.turn],
    version: () => this.file.toolCallId,
    isDue: () => !this.services.facts.inFile,
    load: (signal) => {
      const params = { id: this.view.trace.session.id, path: this.file.path, turn: this.turn };
      return this.services.api.get('/api/sessions/:id/diff', params, signal);
    },
  });

  protected override render() {
    const { path, toolCallId } = this.file;
    const lastEdit = link('Show last edit', () => this.view.select({ toolCallId }));
    if (this.services.facts.inFile) return html`<p class="actions">${lastEdit}</p>`;
    const open = link('Open file', () =>
      this.services.act({ type: 'open-file', path, line: null }),
    );
    return html`${whenLoaded(this.diff, (diff) => inlineDiff({ path, ...diff }))}
      <p class="actions">${open} ${lastEdit}</p>`;
  }
}

export function changedFile(
  view: SessionView,
  file: ChangedFile,
  turn?: string,
  fates?: Record<Fate, number>,
): TemplateResult {
  const [sign, meaning] = SIGNS[file.change];
  const summary = html`${icon(sign, meaning)}
    <span class="grow ellipsis" title=${file.path}>${file.name}</span>
    ${fates ? html`<span class="muted fate">${fatesText([fates])}</span>` : nothing}
    ${lineCounts([file])}`;
  return fold(
    summary,
    () => html`<tp-net-diff .view=${view} .file=${file} .turn=${turn}></tp-net-diff>`,
  );
}
