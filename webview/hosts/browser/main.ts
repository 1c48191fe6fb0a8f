import { html, nothing, render } from 'lit';
import type { SignIn, Status } from '../../../src/model/api';
import { mountApp } from '../../app';
import { ApiFailure } from '../../core/api';
import { icon } from '../../ui/icon';
import { errorState } from '../../ui/states';
import { acceptDrops } from '../drops';
import { EngineTransport } from './engine-transport';
import { addFrame } from './frame';
import { showSignIn, signOutButton } from './sign-in';
import { restoreTheme } from './theme';
import { importFiles } from './transfers';

async function ask<T>(path: string): Promise<T> {
  const response = await fetch(path);
  if (!response.ok) throw new ApiFailure(response.status, await response.text());
  return (await response.json()) as T;
}

async function start(): Promise<void> {
  const { allowed, signedIn, isOwner } = await ask<SignIn>('/api/sign-in');
  if (!allowed) {
    showSignIn();
    return;
  }
  const { readOnly, customDataDir } = await ask<Status>('/api/status');
  addFrame([
    readOnly ? html`<span class="line">${icon('lock')} Read-only</span>` : nothing,
    signedIn ? signOutButton() : nothing,
  ]);
  const transport = new EngineTransport({ readOnly, isGuest: !isOwner, customDataDir });
  mountApp(transport);
  if (!readOnly) acceptDrops((files) => importFiles(files, transport.go));
}

restoreTheme();
start().catch((error: unknown) => {
  render(
    errorState(error, () => location.reload()),
    document.body,
  );
});
