import { html, nothing, type TemplateResult } from 'lit';
import type { Api } from '../../../src/api/client';
import { changedFilesIn } from '../../../src/model/code';
import type { HostAction, Place } from '../../../src/model/panel-protocol';
import { editText } from '../../../src/model/savings';
import { messageOf } from '../../../src/util/errors';
import { indentedJson } from '../../../src/util/exact-json';
import { commandIn, usualShell } from '../../pages/connect/recipes';
import { showDialog } from '../../ui/dialog';
import { notice } from '../../ui/states';
import { saveSetting, showPriceAs } from './settings';
import { importFiles, pickFiles, showExport } from './transfers';
import { copy, copyButton, showDiff, showDocument } from './viewers';

/** What a page learns of its engine when it loads. */
export interface EngineFacts {
  readOnly: boolean;
  isGuest: boolean;
  demo: boolean;
  customDataDir?: string;
}

/** The app around an action. */
export interface PageHost extends EngineFacts {
  go: (place: Place) => void;
}

type Answers = {
  [Action in HostAction as Action['type']]: (action: Action, api: Api, host: PageHost) => unknown;
};

function command(name: string, { customDataDir }: PageHost): string {
  return commandIn(usualShell(), name, customDataDir);
}

function normalised(api: Api, id: string): Promise<string> {
  return api.text('GET /api/calls/:id/normalised', { id });
}

/** What the page does where the editor would act. */
const ANSWERS: Answers = {
  'open-file': ({ path, line }) => showFile(path, line),
  'open-subject': ({ otherwise }, _, { go }) => go(otherwise),
  'open-edit': async ({ sessionId, toolCallId }, api) => {
    const params = { id: sessionId, toolCallId, full: true };
    const { toolCall, edits } = await api.get('/api/sessions/:id/tool-calls/:toolCallId', params);
    if (edits.length === 0) throw new Error(`This ${toolCall.name} call changes no file.`);
    showDiff(toolCall.name, edits);
  },
  'open-changes': async ({ sessionId: id, turn }, api) => {
    const files = changedFilesIn(await api.get('/api/sessions/:id/changes', { id }), turn);
    const diffs = files.map(async ({ name, path }) => {
      return { path: name, ...(await api.get('/api/sessions/:id/diff', { id, path, turn })) };
    });
    showDiff('Changes', await Promise.all(diffs));
  },
  'diff-requests': async ({ beforeCallId, afterCallId }, api) => {
    const sides = [normalised(api, beforeCallId), normalised(api, afterCallId)] as const;
    const [before, after] = await Promise.all(sides);
    showDiff('What changed between the requests', [{ path: '', before, after }]);
  },
  'open-body': async ({ callId, side }, api) => {
    const title = side === 'response' ? 'Response body' : 'Request body';
    showDocument(
      title,
      indentedJson(await api.text(`GET /api/calls/:id/${side}`, { id: callId, readable: true })),
    );
  },
  'reveal-terminal': () => {
    throw new Error('Only the editor that holds a terminal can reveal it.');
  },
  'price-as': ({ model }, api, { isGuest }) => {
    if (isGuest)
      throw new Error(
        "Only the engine's owner can set prices, in a browser signed in with tracepane open.",
      );
    return showPriceAs(api, model);
  },
  'set-limit': ({ key, value }, api) => saveSetting(api, { key, value }),
  'keep-figures-only': ({ folder, on }, api) =>
    saveSetting(api, { key: 'figuresOnly', folder, on }),
  'review-fix': ({ offered, edit }) => {
    const advice = `${editText(edit)} Add it by hand, or accept the fix in VS Code.`;
    showAdvice(offered.title, advice, edit.text);
  },
  'undo-fix': () => {
    throw new Error('Only the editor that made a fix can undo it.');
  },
  copy: ({ text }) => copy(text),
  export: ({ selection, title }, _, { readOnly }) => showExport(selection, title, readOnly),
  import: (_action, _api, { go }) => pickFiles((files) => importFiles(files, go)),
  'start-agent': (_action, _api, host) => {
    const advice = "Run this in a terminal on the engine's machine. Its session appears here.";
    showAdvice('Start an agent', advice, `${command('run', host)} -- claude`);
  },
  'show-demo': (_action, _api, host) => {
    const advice = 'The demo has an engine of its own. This starts it, and opens it in a new tab.';
    showAdvice('Show the demo', advice, `${command('open', host)} --demo`);
  },
  'start-engine': (_action, _api, host) => {
    showAdvice(
      'Start the engine',
      'Run this, and the page reconnects by itself.',
      command(host.demo ? 'start --demo' : 'start', host),
    );
  },
};

// What a page cannot do itself, it tells the user how to do.

/** Not a network share, which the editor would contact. */
const LOCAL_PATH = /^(\/(?![/\\])|[a-z]:[/\\])/i;

function snippet(text: string): TemplateResult {
  return html`<div class="line">
    <pre class="code grow">${text}</pre>
    ${copyButton(text)}
  </div>`;
}

function showAdvice(title: string, advice: string, text: string): void {
  showDialog({
    title,
    body: html`<p>${advice}</p>
      ${snippet(text)}`,
  });
}

function showFile(path: string, line: number | null): void {
  const position = line === null ? '' : `:${line}`;
  const segments = path.split(/[/\\]/).filter(Boolean).map(encodeURIComponent);
  const url = `vscode://file/${segments.join('/')}${position}`;
  const body = html`<p>This file is on the machine where the agent ran.</p>
    ${snippet(path + position)}
    ${LOCAL_PATH.test(path) ? html`<p><a href=${url}>Open in VS Code</a></p>` : nothing}`;
  showDialog({ title: 'Open the file', body });
}

export async function perform(action: HostAction, api: Api, host: PageHost): Promise<void> {
  // TypeScript cannot pair an answer with the action that picked it.
  const answer = ANSWERS[action.type] as (action: HostAction, api: Api, host: PageHost) => unknown;
  try {
    await answer(action, api, host);
  } catch (error) {
    showDialog({ title: 'That did not work', body: notice('error', messageOf(error)) });
  }
}
