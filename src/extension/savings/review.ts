import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { writeFileSync } from 'atomically';
import * as vscode from 'vscode';
import { fixerOf } from '../../clients/fixers';
import { applyEdit, readContent, undoEdit, type Content, type MadeEdit } from '../../fixes/edit';
import { editText, type AcceptedFix, type OfferedFix } from '../../model/savings';
import { execute } from '../common/commands';
import { notify } from '../common/notify';

export interface StoredFix extends AcceptedFix {
  made: MadeEdit;
}

export interface ReviewHost {
  scheme: string;
  /** That of a terminal, which says where the clients keep their files. */
  environment(): Record<string, string>;
  stored(): StoredFix[];
  store(fixes: StoredFix[]): Promise<void>;
}

/** A change to one file, which is made only when the user accepts it. */
interface Proposal {
  title: string;
  file: string;
  before: Content;
  after: Content;
  /** Shows it again, from the file as it is now. */
  renew(): Promise<void>;
  onAccepted(): Promise<void>;
}

function isSameFix(first: AcceptedFix, second: AcceptedFix): boolean {
  return first.id === second.id && first.workspace === second.workspace;
}

/** Shows fixes and their undoing as diffs, and writes those that are accepted. */
export class Review {
  private readonly proposals = new Map<string, Proposal>();
  private readonly texts = new Map<string, string>();

  constructor(private readonly host: ReviewHost) {}

  textOf(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? '';
  }

  async offer(offered: OfferedFix, isDemo: boolean): Promise<void> {
    const { id, workspace, client, title, fix } = offered;
    const edit = fixerOf(client)?.editFor(fix, { workspace, env: this.host.environment() });
    if (!edit) throw new Error(`Tracepane knows no setting of ${client} for this.`);
    const { file } = edit;
    if (isDemo || !existsSync(workspace)) {
      await this.showDiff(title, file, null, applyEdit(edit, null).after);
      notify('info', `${workspace} is not on this machine, so this fix is only shown.`);
      return;
    }

    const before = readContent(file);
    const { after, made } = applyEdit(edit, before);
    if (made.settings.length === 0) {
      notify('info', `${file} already has this setting.`);
      return;
    }
    const accepted = { id, workspace, title };
    const onAccepted = async () => {
      await this.host.store([...this.othersThan(accepted), { ...accepted, made }]);
      notify('info', `Saved ${basename(file)}. It takes effect when ${client} next starts.`, {
        Undo: () => this.undo(accepted),
      });
    };
    const renew = () => this.offer(offered, isDemo);
    await this.propose({ title, file, before, after, renew, onAccepted }, editText(edit));
  }

  async undo(accepted: AcceptedFix): Promise<void> {
    const { made } = this.host.stored().find((fix) => isSameFix(fix, accepted)) ?? {};
    if (!made) throw new Error('That fix has already been undone.');
    const { file } = made;
    const before = readContent(file);
    const after = undoEdit(made, before);
    const onAccepted = () => this.host.store(this.othersThan(accepted));
    if (after === before) {
      await onAccepted();
      notify('info', `${file} no longer has this setting, so there is nothing to undo.`);
      return;
    }
    const renew = () => this.undo(accepted);
    const proposal = { title: `Undo: ${accepted.title}`, file, before, after, renew, onAccepted };
    await this.propose(proposal, `This ${after === null ? 'deletes' : 'changes'} ${file}.`);
  }

  /** `uri` is the right side of a proposal's diff. */
  async accept(uri: vscode.Uri): Promise<void> {
    const proposal = this.proposals.get(uri.toString());
    if (!proposal) throw new Error('This fix cannot be accepted. Open it again from Savings.');
    if (!vscode.workspace.isTrusted) throw new Error('Trust this workspace to accept a fix.');
    const { file, before, after } = proposal;
    if (vscode.workspace.textDocuments.some((it) => it.isDirty && it.uri.fsPath === file)) {
      throw new Error(`Save your changes to ${basename(file)} first.`);
    }
    const isCurrent = readContent(file) === before;
    if (isCurrent && after === null) rmSync(file);
    if (isCurrent && after !== null) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, after);
    }

    await this.close(uri);
    if (isCurrent) return proposal.onAccepted();
    notify('warning', `${basename(file)} has changed meanwhile, so nothing was saved yet.`);
    return proposal.renew();
  }

  private othersThan(accepted: AcceptedFix): StoredFix[] {
    return this.host.stored().filter((fix) => !isSameFix(fix, accepted));
  }

  private async propose(proposal: Proposal, explanation: string): Promise<void> {
    const { title, file, before, after } = proposal;
    const uri = await this.showDiff(title, file, before, after);
    this.proposals.set(uri.toString(), proposal);
    notify('info', `${title}? ${explanation}`, {
      Accept: () => this.accept(uri),
      Cancel: () => this.close(uri),
    });
  }

  private async showDiff(title: string, file: string, ...sides: [Content, Content]) {
    const [before, after] = [this.documentOf(file, sides[0]), this.documentOf(file, sides[1])];
    const beside = { viewColumn: vscode.ViewColumn.Beside, preview: true };
    await execute('vscode.diff', before, after, `${basename(file)} (${title})`, beside);
    return after;
  }

  private documentOf(file: string, content: Content): vscode.Uri {
    // A diff that VS Code restores after a reload must not stand for a new proposal.
    const uri = vscode.Uri.file(file).with({ scheme: this.host.scheme, query: randomUUID() });
    this.texts.set(uri.toString(), content ?? '');
    return uri;
  }

  private async close(uri: vscode.Uri): Promise<void> {
    this.proposals.delete(uri.toString());
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const own = tabs.filter(({ input }) => {
      return input instanceof vscode.TabInputTextDiff && input.modified.query === uri.query;
    });
    await vscode.window.tabGroups.close(own);
  }
}
