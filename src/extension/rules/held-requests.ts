import * as vscode from 'vscode';
import type { HeldRequest } from '../../model/rules';
import { messageOf } from '../../util/errors';
import { notify, reportFailure } from '../common/notify';
import type { EngineLink } from '../engine/link';
import { HELD_SCHEME, HeldDocuments } from './held-documents';

export type Decision = 'continue' | 'unchanged' | 'reject';

interface Shown {
  uri: vscode.Uri;
  /** The text that it opened with. Null while that is being fetched. */
  original: string | null;
  isDecided: boolean;
}

function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

function requireJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    const message = `This is not valid JSON, so it was not sent and is still held. ${messageOf(error)}`;
    throw new Error(message, { cause: error });
  }
}

/** The requests that wait at a breakpoint for this window, each open as a document. */
export class HeldRequests {
  readonly documents = new HeldDocuments();
  private readonly shown = new Map<string, Shown>();

  constructor(private readonly link: EngineLink) {}

  /** Opens what is newly held, and closes what no longer is. */
  follow(held: HeldRequest[]): void {
    for (const request of held) {
      if (!this.shown.has(request.id)) void reportFailure(() => this.open(request));
    }
    for (const [id, shown] of this.shown) {
      if (held.some((request) => request.id === id)) continue;
      this.shown.delete(id);
      void reportFailure(() => this.close(shown));
    }
  }

  async reveal(id: string): Promise<void> {
    const shown = this.shown.get(id);
    if (shown) await vscode.window.showTextDocument(shown.uri, { preview: false });
  }

  /** Acts on the request in a document, or else on the only one that is held. */
  async decide(decision: Decision, uri = vscode.window.activeTextEditor?.document.uri) {
    const [only, other] = this.shown.keys();
    const id = uri?.scheme === HELD_SCHEME ? uri.query : other === undefined && only;
    if (id === false) throw new Error('Several requests are held. Open the one that you mean.');
    const shown = this.shown.get(id ?? '');
    if (!id || !shown) throw new Error('That request is no longer held.');

    const body = decision === 'continue' ? this.editsOf(shown) : undefined;
    if (body !== undefined) requireJson(body);
    shown.isDecided = true;
    try {
      if (decision === 'reject')
        await this.link.api.send('POST /api/rules/held/:id/reject', { id });
      else await this.link.api.send('POST /api/rules/held/:id/continue', { id, body: body ?? '' });
    } catch (error) {
      shown.isDecided = false;
      throw error;
    }
  }

  private editsOf({ uri, original }: Shown): string | undefined {
    if (original === null) return undefined;
    const text = documentAt(uri)?.getText() ?? Buffer.from(this.documents.readFile(uri)).toString();
    return text === original ? undefined : text;
  }

  private async open({ id, client, model, releaseAt }: HeldRequest): Promise<void> {
    const uri = vscode.Uri.from({ scheme: HELD_SCHEME, path: '/Held request.json', query: id });
    const shown: Shown = { uri, original: null, isDecided: false };
    this.shown.set(id, shown);
    // It may have been released meanwhile.
    const body = await this.link.api.text('GET /api/rules/held/:id', { id }).catch(() => null);
    if (body === null || !this.shown.has(id)) return;

    shown.original = JSON.stringify(JSON.parse(body), null, 2);
    this.documents.writeFile(uri, Buffer.from(shown.original));
    // The user may be typing to the agent, and those keys must not land in the request.
    await vscode.window.showTextDocument(uri, { preview: false, preserveFocus: true });
    const until = new Date(releaseAt).toLocaleTimeString();
    notify('info', `A request from ${client} to ${model ?? 'its model'} is held until ${until}.`, {
      Continue: () => this.decide('continue', uri),
      Reject: () => this.decide('reject', uri),
    });
  }

  private async close(shown: Shown): Promise<void> {
    const { uri, original, isDecided } = shown;
    if (original === null) return;
    if (!isDecided && this.editsOf(shown) !== undefined) {
      notify('warning', 'The request is no longer held. Your edits were not sent.');
      return;
    }
    // Saved, so that closing asks no question.
    await documentAt(uri)?.save();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(
        ({ input }) => input instanceof vscode.TabInputText && input.uri.query === uri.query,
      ),
    );
    this.documents.delete(uri);
  }
}
