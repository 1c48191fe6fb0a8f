import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { activityOf, type Activity, type Task } from '../../src/clients/tools/activity';
import { relativePath } from '../../src/model/format';
import { textOf, valuesOf, type Block } from '../../src/model/message';
import { holdsRoundedNumber, withExactNumbers } from '../../src/util/exact-json';
import { tryParseJson, type Json } from '../../src/util/json';
import { memo } from '../core/collections';
import { Query } from '../core/query';
import { icon } from '../ui/icon';
import { renderBlocks, toolInput } from './blocks';
import { inlineDiff } from './diff';
import { fold, foldLabel } from './fold';
import { ContentElement } from './sought';
import { codeText, longText } from './text';

/** A longer result is not parsed just to learn whether it is JSON. */
const LONGEST_PARSED = 200_000;
/** What a tool says in the place of a file that it could not give from its first line. */
const NOT_THE_FILE = /^\s*(IMPORTANT:|File unchanged|<system-reminder>)/;

const TASK_LOOKS = new Map([
  ['completed', { name: 'pass-filled', label: 'Done' }],
  ['in_progress', { name: 'circle-large-filled', label: 'In progress' }],
  ['cancelled', { name: 'circle-slash', label: 'Cancelled' }],
]);

export interface ToolUse {
  name: string;
  input: Json;
  result: Block[] | null;
  isError: boolean;
  /** The call whose reply asked for it. */
  callId: string;
  workspace: string | null;
}

function taskItem({ text, status }: Task): TemplateResult {
  const { name, label } = TASK_LOOKS.get(status) ?? { name: 'circle-large', label: 'To do' };
  return html`<li data-status=${status}>${icon(name, label)} ${longText(text, 'prose')}</li>`;
}

function renderRequest(activity: Activity, input: Json, workspace: string | null): unknown {
  switch (activity.kind) {
    case 'edit':
      return activity.edits.map((edit, _, all) => {
        const name = html`<p class="muted">${relativePath(edit.path, workspace)}</p>`;
        const isAmongOthers = all.some(({ path }) => path !== edit.path);
        const firstLine = activity.isWholeFile ? 1 : undefined;
        return html`${isAmongOthers ? name : nothing}${inlineDiff(edit, { firstLine })}`;
      });
    case 'command':
      return html`${activity.description && longText(activity.description, 'prose')}
      ${activity.commands.map((command) => html`<div class="command">${codeText(command, 'bash')}</div>`)}`;
    case 'tasks':
      return html`${activity.explanation && longText(activity.explanation, 'prose')}
        <ul class="tasks">
          ${activity.tasks.map(taskItem)}
        </ul>`;
    case 'plan':
      return longText(activity.markdown, 'markdown');
    case 'read':
      return nothing;
    case 'other':
      return toolInput(input);
  }
}

function renderResult(activity: Activity, result: Block[], isError: boolean): TemplateResult {
  const text = textOf(result);
  if (activity.kind === 'command' || text.includes('\x1b['))
    return renderBlocks(result, 'terminal');
  if (isError) return renderBlocks(result, 'code');
  if (activity.kind === 'read') {
    const isWhole = activity.isFromTop && !NOT_THE_FILE.test(text);
    return renderBlocks(result, isWhole ? 'whole-file' : 'file', activity.path);
  }
  // What a tool answers to an edit or a plan is a receipt, and not the work.
  if (activity.kind !== 'other')
    return html`<div class="muted">${renderBlocks(result, 'prose')}</div>`;
  const isJson = text.length <= LONGEST_PARSED && typeof tryParseJson(text) === 'object';
  return renderBlocks(result, 'code', isJson ? 'json' : '');
}

/** The parts of the input that an activity shows. */
function shownText(activity: Activity): string {
  if (activity.kind === 'edit')
    return activity.edits.map((edit) => `${edit.before}\n${edit.after}`).join('\n');
  return activity.kind === 'read' ? '' : valuesOf({ ...activity, kind: '' } as Json);
}

/** A tool call as the work that it is: a diff, a command and its output, a file, a list. */
@customElement('tp-tool-view')
export class ToolView extends ContentElement {
  @property({ attribute: false }) use!: ToolUse;
  /** Stands in the place of a result that has not come. */
  @property({ attribute: false }) noResult: unknown = nothing;
  private readonly activityOf = memo(activityOf);

  /** Parsing has rounded any very long number, and the response still has its digits. */
  private readonly exactInput = new Query(this, {
    key: () => [this.use.input],
    isDue: () => holdsRoundedNumber(this.use.input),
    load: async (signal) => {
      const { input, callId: id } = this.use;
      const route = 'GET /api/calls/:id/response';
      const body = await this.services.api.text(route, { id, readable: true }, signal);
      return { input, exact: withExactNumbers(input, body) };
    },
  });

  protected override render() {
    const { name, result, isError, workspace } = this.use;
    const restored = this.exactInput.value;
    const input = restored?.input === this.use.input ? restored.exact : this.use.input;
    const activity = this.activityOf(name, this.use.input);
    const rounded = html`<p class="unsure">Numbers of more than 15 digits may be rounded.</p>`;
    return html`<div class="blocks ${activity.kind}-use">
        ${renderRequest(activity, input, workspace)}
        <div class=${isError ? 'result failed' : 'result'}>
          ${result ? renderResult(activity, result, isError) : this.noResult}
        </div>
      </div>
      ${activity.kind === 'other' ? nothing : this.renderArguments(activity, input)}
      ${holdsRoundedNumber(input) ? rounded : nothing}`;
  }

  /** Nothing of the input is lost to the form above. It opens for a phrase that only it shows. */
  private renderArguments(activity: Activity, input: Json): TemplateResult {
    const { sought } = this;
    const isElsewhere = sought?.test(`${shownText(activity)}\n${textOf(this.use.result ?? [])}`);
    const text = () => (isElsewhere ? '' : `${valuesOf(input)}\n${JSON.stringify(input)}`);
    return html`<div class="muted">
      ${fold(foldLabel('Arguments'), () => toolInput(input), { text })}
    </div>`;
  }
}

export function toolView(use: ToolUse, noResult: unknown): TemplateResult {
  return html`<tp-tool-view .use=${use} .noResult=${noResult}></tp-tool-view>`;
}
