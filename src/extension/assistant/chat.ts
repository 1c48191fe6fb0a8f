import { Readable } from 'node:stream';
import type * as vscode from 'vscode';
import type { Send } from '../../assistant/models/host';
import { chatRoutes } from '../../assistant/models/routes';
import { readBody } from '../../attach/read-body';
import { messageOf } from '../../util/errors';
import type { EngineLink } from '../engine/link';
import type { Server } from '../panel/requests';
import { editorModels } from './editor-models';

const SECRET = 'assistant';

/** The editor's own `fetch` follows its proxy settings and the system's certificates. */
const send: Send = async (url, request) => {
  try {
    const { status, body } = await fetch(url, { ...request, redirect: 'manual' });
    return { status, body: body ?? Readable.from([]) };
  } catch (error) {
    const cause = (error instanceof Error && error.cause) || error;
    throw new Error(`Could not reach ${url.origin}. ${messageOf(cause)}`, { cause: error });
  }
};

/** Answers `/api/assistant` in the engine's place, so that keys stay in SecretStorage. */
export function editorChat({ secrets }: vscode.ExtensionContext, link: EngineLink): Server {
  const routes = chatRoutes({
    vault: {
      read: async () => secrets.get(SECRET),
      write: async (text) => secrets.store(SECRET, text),
    },
    send,
    editorModels,
    isReadOnly: () => link.status?.readOnly ?? false,
  });
  return {
    async request(path, { onText, ...options } = {}) {
      const { status, body } = await routes.request(path, options);
      return { status, body: await readBody(body ?? Readable.from([]), onText) };
    },
  };
}
