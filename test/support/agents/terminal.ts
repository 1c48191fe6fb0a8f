import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { onTestFinished, vi } from 'vitest';
import { AGENTS_DIRECTORY } from './programs';
import type { Invocation, Sandbox } from './sandbox';

const WAIT = { timeout: 60_000, interval: 50 };
const SIZE = { cols: 160, rows: 50 };

export interface Terminal {
  /** Waits until the phrase is on the screen, whatever the spacing. */
  shows(phrase: string): Promise<void>;
  hides(phrase: string): Promise<void>;
  text(): string;
  /** Types a line, and presses Enter once the client has drawn it. */
  enter(line: string): Promise<void>;
  press(keys: string): void;
  close(): Promise<void>;
}

/** Interactive clients look for updates whatever their settings say; this proxy refuses them all. */
async function startDeadEndProxy() {
  const server = createServer((_request, response) => response.writeHead(403).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { HTTPS_PROXY: url, https_proxy: url, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' };
  return { env, close: () => server.close() };
}

function squeezed(text: string): string {
  return text.replace(/\s/g, '');
}

/** Clients redraw only the cells that changed, so their output cannot be searched as it comes. */
function textOn({ buffer: { active } }: xterm.Terminal): string {
  const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row));
  return lines.map((line) => line?.translateToString(true)).join('\n');
}

/** Runs an interactive client in a pseudo-terminal, until the test ends at the latest. */
export async function openTerminal(sandbox: Sandbox, invocation: Invocation): Promise<Terminal> {
  const { spawn } = createRequire(join(AGENTS_DIRECTORY, 'package.json'))('@lydell/node-pty');
  const proxy = await startDeadEndProxy();
  const terminal = spawn(invocation.command, invocation.args, {
    name: 'xterm-256color',
    ...SIZE,
    cwd: sandbox.workspace,
    env: { ...sandbox.env, ...proxy.env, ...invocation.env },
  });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  const screen = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  terminal.onData((data: string) => screen.write(data));

  const timesShown = (phrase: string) =>
    squeezed(textOn(screen)).split(squeezed(phrase)).length - 1;
  const until = (phrase: string, isDone: (times: number) => boolean) =>
    vi.waitFor(() => {
      if (isDone(timesShown(phrase))) return;
      throw new Error(`Still waiting on "${phrase}" in:\n${textOn(screen)}`);
    }, WAIT);

  let isOpen = true;
  async function close() {
    if (!isOpen) return;
    isOpen = false;
    terminal.kill();
    await exited;
    proxy.close();
  }
  onTestFinished(close);

  return {
    text: () => textOn(screen),
    shows: (phrase) => until(phrase, (times) => times > 0),
    hides: (phrase) => until(phrase, (times) => times === 0),
    async enter(line) {
      const before = timesShown(line);
      // As a paste, or a client would take fast typing and the Enter after it for one.
      terminal.write(`\x1b[200~${line}\x1b[201~`);
      await until(line, (times) => times > before);
      terminal.write('\r');
    },
    press: (keys) => terminal.write(keys),
    close,
  };
}
