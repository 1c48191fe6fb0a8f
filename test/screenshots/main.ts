// Takes the manual's pictures from the demo, in real VS Code with `tracepane.vsix` installed.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import UPNG from 'upng-js';
import { provideCodeServer } from '../support/editor/code-server';
import { Editor } from '../support/editor/editor';
import type { Workbench } from '../support/editor/workbench';
import { SCENES } from './scenes';

const IMAGES = path.resolve(import.meta.dirname, '../../docs/images');
/** For what no element tells of: a diff's colours, a scroll bar that fades. */
const SETTLING_MS = 1500;

async function showDemo(editor: Editor): Promise<Workbench> {
  const window = await editor.openWindow(editor.folder('api-server'));
  await window.attached();
  await window.command('View: Close Primary Side Bar');
  await window.command('Tracepane: Show Demo');
  // The live session is the last to be recorded.
  await window.panel.getByText('Paginate the invoice list').first().waitFor();
  await window.command('Notifications: Clear All Notifications');
  return window;
}

/** The README's pictures go into the VSIX, which has little room. */
function withPalette(png: Buffer): Buffer {
  const image = UPNG.decode(png);
  return Buffer.from(UPNG.encode(UPNG.toRGBA8(image), image.width, image.height, 128));
}

async function photograph({ page, panel }: Workbench, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await panel.getByRole('progressbar').first().waitFor({ state: 'detached' });
  await page.waitForTimeout(SETTLING_MS);
  const parts = page.locator('.monaco-workbench .part, .notifications-toasts');
  const shown = [...(await parts.allInnerTexts()), await panel.locator('body').innerText()].join();
  if (shown.includes('tracepane-')) throw new Error(`${name}.png would show a temporary path.`);
  writeFileSync(path.join(IMAGES, `${name}.png`), withPalette(await page.screenshot()));
  console.log(`Wrote docs/images/${name}.png`);
}

async function main(): Promise<void> {
  await provideCodeServer();
  const editor = new Editor();
  try {
    await editor.start({ upstream: 'http://127.0.0.1:9' });
    const window = await showDemo(editor);
    for (const [name, arrange] of Object.entries(SCENES)) {
      await arrange(window);
      await photograph(window, name);
    }
  } catch (error) {
    await editor.photograph('failed screenshots');
    throw error;
  } finally {
    await editor.stop();
    rmSync(editor.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

void main();
