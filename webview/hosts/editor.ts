import { mountApp } from '../app';
import { acceptDrops } from './drops';
import { VsCodeTransport } from './vscode';

const transport = new VsCodeTransport();
mountApp(transport);
acceptDrops(async (files) => {
  for (const file of files) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    transport.act({ type: 'import', file: { name: file.name, bytes } });
  }
});
