import './changes.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { NONE } from '../../../../src/model/analytics';
import type { ChangedFile, Changes, TurnChanges } from '../../../../src/model/code';
import { NO_PROMPT } from '../../../../src/model/code-text';
import { plural } from '../../../../src/model/format';
import { SECOND } from '../../../../src/model/units';
import { messageOf } from '../../../../src/util/errors';
import { dropdown, iconButton, link } from '../../../controls';
import { memo } from '../../../core/collections';
import { PanelElement } from '../../../core/element';
import { Query } from '../../../core/query';
import { lineCounts } from '../../../ui/figures';
import { emptyState, whenLoaded } from '../../../ui/states';
import type { Trace } from '../trace';
import type { SessionTab, SessionView } from '../view';
import { changedFile, fatesText } from './changed-file';

const GROUPINGS = [
  { value: 'file', label: 'By file' },
  { value: 'turn', label: 'By turn' },
];

/** The paths of the edits that were carried out, one for each edit. */
const editedPathsOf = memo(({ toolCalls, calls, turns }: Trace) => {
  return [...toolCalls.values()].flatMap(({ status, files, callId }) => {
    if (status !== 'ok' || files[0]?.action !== 'change') return [];
    const isRewound = turns.get(calls.get(callId)?.turnId ?? '')?.rewound;
    return isRewound ? [] : files.map(({ path }) => path);
  });
});

/** What a session did to files, and what became of it. */
@customElement('tp-changes')
export class ChangesElement extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  @state() private grouping = 'file';
  /** Commits and saves send no event, so the user asks to look again. */
  @state() private looks = 0;

  private readonly changes = new Query(this, {
    key: () => [this.sessionId],
    version: () => editedPathsOf(this.view.trace).length,
    load: (signal) =>
      this.services.api.get('/api/sessions/:id/changes', { id: this.sessionId }, signal),
    restMs: SECOND,
    yields: true,
  });

  private readonly fates = new Query(this, {
    key: () => [this.sessionId],
    version: () =>
      `${editedPathsOf(this.view.trace).length} ${this.view.trace.session.status} ${this.looks}`,
    isDue: () => !this.services.facts.inFile && Boolean(this.changes.value?.files.length),
    load: (signal) => this.services.api.get('/api/code/fates', { session: this.sessionId }, signal),
    restMs: SECOND,
    yields: true,
  });

  private get sessionId(): string {
    return this.view.trace.session.id;
  }

  protected override render() {
    return whenLoaded(this.changes, (changes) => {
      if (changes.files.length === 0)
        return emptyState('diff', 'No file was changed', changes.notes.join(' '));
      const { value, error } = this.fates;
      const notes = [...(error ? [messageOf(error)] : (value?.notes ?? [])), ...changes.notes];
      const list =
        this.grouping === 'turn'
          ? changes.turns.map((turn) => this.renderTurn(turn))
          : this.renderFiles(changes.files);
      return html`${this.renderBar(changes)}
        <div class="scroll changes">
          ${list}
          <p class="muted">${notes.join(' ')}</p>
        </div>`;
    });
  }

  private renderBar({ files }: Changes) {
    const fates = fatesText(Object.values(this.fates.value?.files ?? {}));
    const lookAgain = iconButton('refresh', 'Check the repository again', () => this.looks++);
    return html`<div class="bar">
      ${dropdown('Group', GROUPINGS, this.grouping, (grouping) => (this.grouping = grouping))}
      <span>${plural(files.length, 'file')} ${lineCounts(files)}</span>
      <span class="grow muted" role="status">${fates}</span>
      ${this.services.facts.inFile ? nothing : html`${lookAgain} ${this.renderOpener('Open All')}`}
    </div>`;
  }

  private renderOpener(label: string, turn?: string) {
    return link(label, () =>
      this.services.act({ type: 'open-changes', sessionId: this.sessionId, turn }),
    );
  }

  private renderTurn({ turnId, prompt, files }: TurnChanges) {
    const turn = turnId ?? NONE;
    return html`<section aria-label=${prompt}>
      <div class="line">
        <h3 class="grow ellipsis" title=${prompt}>${prompt || NO_PROMPT}</h3>
        ${this.services.facts.inFile ? nothing : this.renderOpener('Open', turn)}
      </div>
      ${this.renderFiles(files, turn)}
    </section>`;
  }

  private renderFiles(files: ChangedFile[], turn?: string) {
    const fatesOf = (path: string) =>
      turn === undefined ? this.fates.value?.files[path] : undefined;
    return repeat(
      files,
      ({ path }) => path,
      (file) => changedFile(this.view, file, turn, fatesOf(file.path)),
    );
  }
}

export const changesTab: SessionTab = {
  id: 'changes',
  label: 'Changes',
  badgeOf: ({ trace }) => new Set(editedPathsOf(trace)).size,
  render: (view) => html`<tp-changes class="column" .view=${view}></tp-changes>`,
};
