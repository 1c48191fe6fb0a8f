import { html, nothing, render, type TemplateResult } from 'lit';
import { createRef, ref } from 'lit/directives/ref.js';
import { messageOf } from '../../../src/util/errors';
import { button } from '../../controls';
import { icon } from '../../ui/icon';
import { emptyState } from '../../ui/states';
import { engineApi } from './engine-api';

/** The page is loaded again afterwards, at the same place. */
async function reloadAfter(change: Promise<void>): Promise<void> {
  await change;
  location.reload();
}

export function signOutButton(): TemplateResult {
  const signOut = () => void reloadAfter(engineApi.send('DELETE /api/sign-in'));
  return html`<button class="line" @click=${signOut}>${icon('sign-out')} Sign out</button>`;
}

export function showSignIn(fault = ''): void {
  const field = createRef<HTMLInputElement>();
  const submit = () => {
    const body = { token: field.value?.value ?? '' };
    reloadAfter(engineApi.send('POST /api/sign-in', { body })).catch((error: unknown) =>
      showSignIn(messageOf(error)),
    );
  };
  const explanation = html`Run <code>tracepane open</code> on the engine's machine for a new link,
    since each works once and for an hour. On a shared host, enter its access token.`;
  const form = html`<input
      ${ref(field)}
      class="token"
      type="password"
      autocomplete="current-password"
      aria-label="Access token"
      placeholder="Access token"
      @keydown=${(event: KeyboardEvent) => event.key === 'Enter' && submit()}
    />
    ${button('Sign in', submit, 'primary')}
    ${fault ? html`<span class="tone-error" role="alert">${fault}</span>` : nothing}`;
  render(
    html`<main>${emptyState('lock', 'Sign in to Tracepane', explanation, form)}</main>`,
    document.body,
  );
  field.value?.select();
}
