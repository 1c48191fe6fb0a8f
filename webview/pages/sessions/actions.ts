import '../../figures/figures.css';
import { html, nothing } from 'lit';
import type { Params } from '../../../src/api/client';
import { asksForPinned, parseFilter } from '../../../src/filter';
import type { SessionList } from '../../../src/model/api';
import { plural } from '../../../src/model/format';
import type { Place } from '../../../src/model/panel-protocol';
import { isPartOf } from '../../../src/model/shares';
import type { SessionChange } from '../../../src/model/storage';
import type { Session } from '../../../src/model/trace';
import { iconButton, textField } from '../../controls';
import type { Services } from '../../core/services';
import { ask, attempt } from '../../ui/questions';
import { selectionParts, sessionFilterOf } from './filter';

const FOR_GOOD = 'This frees the disk and cannot be undone.';

function change({ api }: Services, { id }: Session, fields: SessionChange) {
  return api.send('PATCH /api/sessions/:id', { id, body: fields });
}

function rename(services: Services, session: Session): void {
  let { title } = session;
  ask({
    title: 'Rename session',
    verb: 'Rename',
    body: html`${textField('Title', title, (typed) => (title = typed))}
      <p class="muted">Leave it empty to go back to the agent's own title.</p>`,
    proceed: () => change(services, session, { title }),
  });
}

function remove({ api, navigation }: Services, { id, title, pinned }: Session): void {
  ask({
    title: 'Delete session',
    verb: 'Delete',
    body: html`<p>Delete “${title}”? ${pinned ? 'It is pinned.' : nothing} ${FOR_GOOD}</p>`,
    async proceed() {
      await api.send('DELETE /api/sessions/:id', { id });
      if (navigation.place.sessionId === id) navigation.back();
    },
  });
}

function askToRemove(
  { api }: Services,
  count: number,
  body: unknown,
  filter: Params<'DELETE /api/sessions'>,
): void {
  const verb = `Delete ${plural(count, 'session')}`;
  const proceed = () => api.send('DELETE /api/sessions', filter);
  ask({ title: verb, verb, body, proceed });
}

export function removeAll(services: Services, count: number): void {
  const which = `all of history (${plural(count, 'session')})`;
  const body = html`<p>Delete ${which}, pinned ones too? ${FOR_GOOD}</p>`;
  askToRemove(services, count, body, { all: true });
}

/** How many of a list's sessions a deletion by its filter keeps, as the engine decides it. */
export function keptCount({ pinnedCount }: SessionList, q = ''): number {
  return asksForPinned(parseFilter(q)) ? 0 : pinnedCount;
}

/** Deletes by the filter of the list on the screen, and only if the count still holds. */
export function removeListed(services: Services, list: SessionList, place: Place): void {
  const { q = '' } = place;
  const kept = keptCount(list, q);
  const count = list.total - kept;
  const parts = selectionParts(place).map(({ text }) => text);
  const body = html`<p>Delete ${plural(count, 'session')} that this filter finds? ${FOR_GOOD}</p>
    <pre class="code">${[...(q ? [q] : []), ...parts].join('\n')}</pre>
    ${
      isPartOf(list.sum, list.wholeSum)
        ? html`<p>Whole sessions are deleted, with their calls outside the filter.</p>`
        : nothing
    }
    ${
      kept > 0
        ? html`<p>
            This keeps ${plural(kept, 'pinned session')}. To delete pinned sessions, filter by
            <code>is:pinned</code>.
          </p>`
        : nothing
    }`;
  // In front, since an unclosed quote would take in whatever follows it.
  const unpinned = kept > 0 ? { q: `-is:pinned ${q}` } : {};
  askToRemove(services, count, body, { ...sessionFilterOf(place), ...unpinned, expected: count });
}

export function sessionActions(session: Session, services: Services) {
  if (services.facts.inFile) return nothing;
  const { id: sessionId, pinned } = session;
  const compare = () => services.navigation.go({ view: 'compare', sessionId });
  const togglePin = () => attempt(() => change(services, session, { pinned: !pinned }));
  const changes = html`${iconButton('edit', 'Rename', () => rename(services, session))}
  ${iconButton(pinned ? 'pinned' : 'pin', pinned ? 'Unpin' : 'Pin', togglePin)}
  ${iconButton('trash', 'Delete', () => remove(services, session))}`;
  // A click here must not open the row around it.
  return html`<span class="session-actions" @click=${(event: Event) => event.stopPropagation()}>
    ${iconButton('git-compare', 'Compare with…', compare)} ${services.readOnly ? nothing : changes}
  </span>`;
}
