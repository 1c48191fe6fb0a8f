import type { ApiRequest, ApiResponse } from '../../src/api/client';
import type { FromPanel, HostAction, TokenColours, ToPanel } from '../../src/model/panel-protocol';
import type { HostMessage, SavedState, Transport } from '../core/transport';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): SavedState | undefined;
  setState(state: SavedState): void;
};

function colourCode(colours: TokenColours): void {
  const { style } = document.body;
  for (const name of [...style].filter((each) => each.startsWith('--token-')))
    style.removeProperty(name);
  for (const [kind, colour] of Object.entries(colours))
    style.setProperty(`--token-${kind}`, colour);
}

/** Reaches the engine through the extension, since a webview has no network of its own. */
export class VsCodeTransport implements Transport {
  private readonly vscode = acquireVsCodeApi();
  private readonly waiting = new Map<number, (response: ApiResponse) => void>();
  private readonly streams = new Map<number, ApiRequest['onText']>();
  // An answer to the page as it was before a reload must not meet a new request's id.
  private nextId = Date.now();

  connect(listener: (message: HostMessage) => void): void {
    window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
      if (data.type === 'response') this.waiting.get(data.id)?.(data);
      else if (data.type === 'text') this.streams.get(data.id)?.(data.text);
      else if (data.type === 'colours') colourCode(data.colours);
      else listener(data);
    });
    this.vscode.postMessage({ type: 'ready' });
  }

  request({ onText, ...request }: ApiRequest, signal?: AbortSignal): Promise<ApiResponse> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = this.nextId++;
      const cancel = () => {
        this.forget(id);
        this.vscode.postMessage({ type: 'cancel', id });
        reject(new DOMException('The request was cancelled.', 'AbortError'));
      };
      signal?.addEventListener('abort', cancel, { once: true });
      this.waiting.set(id, (response) => {
        this.forget(id);
        signal?.removeEventListener('abort', cancel);
        resolve(response);
      });
      this.streams.set(id, onText);
      this.vscode.postMessage({ type: 'request', id, ...request, streamed: onText !== undefined });
    });
  }

  act(action: HostAction): void {
    this.vscode.postMessage({ type: 'action', action });
  }

  loadState(): SavedState | undefined {
    return this.vscode.getState();
  }

  saveState(state: SavedState): void {
    this.vscode.setState(state);
  }

  private forget(id: number): void {
    this.waiting.delete(id);
    this.streams.delete(id);
  }
}
