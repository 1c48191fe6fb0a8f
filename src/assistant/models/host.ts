import type { ChatEvent, ChatPrompt } from '../../model/assistant';

/** Keeps one secret text: SecretStorage in the editor, a sealed file outside it. */
export interface Vault {
  read(): Promise<string | undefined>;
  write(text: string): Promise<void>;
}

export interface OutgoingRequest {
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** Must not follow a redirect, which would carry the key to another host. */
export type Send = (
  url: URL,
  request: OutgoingRequest,
) => Promise<{ status: number; body: AsyncIterable<Uint8Array> }>;

export interface ModelSource {
  list(signal: AbortSignal): Promise<string[]>;
  /** The reply's text as it comes, and its tool calls. Throws if it does not end well. */
  chat(model: string, prompt: ChatPrompt, signal: AbortSignal): AsyncIterable<ChatEvent>;
  /** Throws unless the server takes the key. */
  checkKey?(model: string, signal: AbortSignal): Promise<void>;
}

/** What the engine and the extension each bring to the same routes. */
export interface ChatHost {
  vault: Vault;
  send: Send;
  editorModels?: ModelSource;
  isReadOnly(): boolean;
  /** Where it gives a list, those are the only base URLs allowed beside the vendors' own. */
  allowedBaseUrls?(): string[] | null;
}

/** A fault that the user can mend, with the status that the API gives it. */
export class ChatError extends Error {
  constructor(
    readonly status: 400 | 403 | 404 | 502,
    message: string,
  ) {
    super(message);
  }
}
