import { html, nothing, render, type TemplateResult } from 'lit';
import { createRef, ref } from 'lit/directives/ref.js';
import { SECOND } from '../../../src/model/units';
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

const WAS_SIGNED_OUT = 'tracepane-signed-out';

/** Reloads at the same place once the engine gives that answer to "may this browser come in?". */
export async function reloadWhen(isDue: (allowed: boolean) => boolean): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, SECOND));
    const answer = document.hidden ? null : await engineApi.get('/api/sign-in').catch(() => null);
    if (answer && isDue(answer.allowed)) break;
  }
  location.reload();
}

/** The engine refused a request. If the sign-in is gone, the page that comes back says so. */
export async function checkSignIn(): Promise<void> {
  const answer = await engineApi.get('/api/sign-in').catch(() => null);
  if (answer?.allowed !== false) return;
  sessionStorage.setItem(WAS_SIGNED_OUT, 'true');
  location.reload();
}

export function noteSignedIn(): void {
  sessionStorage.removeItem(WAS_SIGNED_OUT);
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
  const explanation = html`Run <code>tracepane open</code> on the engine's machine and open its
    link, which works once. This page then goes on by itself. On a shared host, enter its access
    token.`;
  const title = sessionStorage.getItem(WAS_SIGNED_OUT)
    ? 'You are signed out. Sign in to Tracepane again'
    : 'Sign in to Tracepane';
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
  render(html`<main>${emptyState('lock', title, explanation, form)}</main>`, document.body);
  field.value?.select();
}
