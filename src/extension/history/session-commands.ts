import * as vscode from 'vscode';
import { formatWhen, plural } from '../../model/format';
import { MAX_TITLE_LENGTH, type SessionChange } from '../../model/storage';
import type { Session } from '../../model/trace';
import { command } from '../common/commands';
import { withoutIcons } from '../common/inert';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';
import { costOf, joinFacts, titleOf } from '../sessions/describe';
import type { SessionRow } from '../sessions/items';

const CHOICES = 1000;
const DELETE = 'Delete';

interface Offer {
  placeHolder: string;
  only?: (session: Session) => boolean;
}

async function pickSession(link: EngineLink, { placeHolder, only = () => true }: Offer) {
  const { sessions } = await link.api.get('/api/sessions', { limit: CHOICES });
  const items = sessions.filter(only).map((session) => {
    const facts = joinFacts([session.client, costOf(session), formatWhen(session.startedAt)]);
    return { session, label: withoutIcons(titleOf(session)), description: withoutIcons(facts) };
  });
  if (items.length === 0) throw new Error('There is no session to choose.');
  const options = { placeHolder, matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.session;
}

async function change(link: EngineLink, { id }: Session, fields: SessionChange): Promise<void> {
  await link.api.send('PATCH /api/sessions/:id', { id, body: fields });
}

async function rename(session: Session, link: EngineLink): Promise<void> {
  const title = await vscode.window.showInputBox({
    title: 'Rename Session',
    prompt: 'Leave it empty to go back to the first prompt.',
    value: session.title,
    validateInput: (text) =>
      text.length > MAX_TITLE_LENGTH ? `A title has at most ${MAX_TITLE_LENGTH} characters.` : null,
  });
  if (title !== undefined) await change(link, session, { title });
}

async function confirmDeletion(what: string): Promise<boolean> {
  const options = { modal: true, detail: 'This frees the disk and cannot be undone.' };
  const answer = await vscode.window.showWarningMessage(`Delete ${what}?`, options, DELETE);
  return answer === DELETE;
}

function togglePin(session: Session, link: EngineLink): Promise<void> {
  return change(link, session, { pinned: !session.pinned });
}

async function remove(session: Session, link: EngineLink): Promise<void> {
  if (await confirmDeletion(`“${titleOf(session)}”`)) {
    await link.api.send('DELETE /api/sessions/:id', { id: session.id });
  }
}

/** Each acts on its row of the Sessions view, and from the palette asks for a session. */
export const sessionCommands: Feature = ({ link, panel }) => {
  function onSession(offer: Offer, act: (session: Session, link: EngineLink) => Promise<void>) {
    return async (row?: SessionRow) => {
      const session = row?.session ?? (await pickSession(link, offer));
      if (session) await act(session, link);
    };
  }

  async function compare({ id: sessionId }: Session): Promise<void> {
    const only = ({ id }: Session) => id !== sessionId;
    const other = await pickSession(link, { placeHolder: 'The session to compare it with', only });
    if (other) panel.show({ view: 'compare', sessionId, otherId: other.id });
  }

  async function deleteAll(): Promise<void> {
    const { sessionCount } = await link.api.get('/api/storage');
    const what = `all of history (${plural(sessionCount, 'session')}, pinned ones too)`;
    if (await confirmDeletion(what)) await link.api.send('DELETE /api/sessions', { all: true });
  }

  const to = (verb: string, only?: Offer['only']) => ({
    placeHolder: `The session to ${verb}`,
    only,
  });
  const toPin = to('pin', ({ pinned }) => !pinned);
  const toUnpin = to('unpin', ({ pinned }) => pinned);
  return [
    command('tracepane.renameSession', onSession(to('rename'), rename)),
    command('tracepane.pinSession', onSession(toPin, togglePin)),
    command('tracepane.unpinSession', onSession(toUnpin, togglePin)),
    command('tracepane.compareSessions', onSession(to('start from'), compare)),
    command('tracepane.deleteSession', onSession(to('delete'), remove)),
    command('tracepane.deleteAllSessions', deleteAll),
  ];
};
