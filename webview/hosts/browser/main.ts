import { html, nothing, render } from 'lit';
import { RefusedError } from '../../../src/api/client';
import { mountApp } from '../../app';
import { icon } from '../../ui/icon';
import { errorState } from '../../ui/states';
import { acceptDrops } from '../drops';
import { engineApi } from './engine-api';
import { EngineTransport } from './engine-transport';
import { addFrame } from './frame';
import { noteSignedIn, reloadWhen, showSignIn, signOutButton } from './sign-in';
import { restoreTheme } from './theme';
import { importFiles } from './transfers';

async function start(): Promise<void> {
  const { allowed, signedIn, isOwner } = await engineApi.get('/api/sign-in');
  if (!allowed) {
    showSignIn();
    return reloadWhen((isAllowed) => isAllowed);
  }
  noteSignedIn();
  const { readOnly, demo, customDataDir } = await engineApi.get('/api/status');
  addFrame([
    readOnly ? html`<span class="line">${icon('lock')} Read-only</span>` : nothing,
    signedIn ? signOutButton() : nothing,
  ]);
  const transport = new EngineTransport({ readOnly, isGuest: !isOwner, demo, customDataDir });
  mountApp(transport);
  if (!readOnly) acceptDrops((files) => importFiles(files, transport.go));
}

restoreTheme();
start().catch((error: unknown) => {
  render(
    errorState(error, () => location.reload()),
    document.body,
  );
  if (error instanceof RefusedError && error.status === 0) void reloadWhen(() => true);
});
