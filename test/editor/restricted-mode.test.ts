import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFile } from '../support/agents';
import { describeInEditor } from '../support/editor';

const UPSTREAM = 'http://127.0.0.1:9';

describeInEditor('a folder that is not trusted', (editor) => {
  it('cannot change what is captured until it is trusted, and never where calls go', async () => {
    const workspace = editor.folder('cloned');
    writeFile(join(workspace, '.vscode', 'settings.json'), {
      'tracepane.capture': 'off',
      'tracepane.upstreams.anthropic': `${UPSTREAM}/planted`,
    });
    await editor.start({ upstream: UPSTREAM, asksForTrust: true });
    const window = await editor.openWindow(workspace);
    const restricted = window.page.locator('.statusbar-item', { hasText: 'Restricted Mode' });
    await restricted.waitFor();
    await window.attached();

    expect(await window.statusItem.innerText()).not.toContain('Capture off');
    await window.command('Tracepane: Open Trace Panel');
    await window.panel.getByRole('button', { name: 'Show Demo' }).waitFor();
    await window.command('Tracepane: Copy Summary for Pull Request');
    await window.notification('does not run git in Restricted Mode').waitFor();

    await restricted.click();
    await window.page
      .getByRole('button', { name: /^Trust(?! Parent)/ })
      .first()
      .click();
    await window.statusShows('Capture off');
    const windows = JSON.stringify(await editor.api('/api/windows'));
    expect(windows).toContain(workspace);
    expect(windows).not.toContain('planted');
  });
});
