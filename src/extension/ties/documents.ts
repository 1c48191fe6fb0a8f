import * as vscode from 'vscode';
import type { BodySide } from '../../model/panel-protocol';
import { indentedJson } from '../../util/exact-json';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';

const SCHEME = 'tracepane';
const DEMO_AUTHORITY = 'demo';
const CALL_PARTS = ['request', 'forwarded', 'response', 'normalised'];

type Side = 'before' | 'after';

/** Where a document's text comes from. It is all in the URI, so nothing need be remembered. */
export type DocumentSource =
  | { callId: string; part: BodySide | 'normalised' }
  /** One side of one of the edits of a tool call. */
  | { sessionId: string; toolCallId: string; edit: number; side: Side }
  /** One side of a file's net diff. A later edit gives it another address, so the editor reads it anew. */
  | { sessionId: string; path: string; turn?: string; lastEdit: string; side: Side };

/** A read-only document. `name` labels its tab, and its ending picks the language. */
export function documentUri(link: EngineLink, name: string, source: DocumentSource): vscode.Uri {
  return vscode.Uri.from({
    scheme: SCHEME,
    authority: link.isDemo ? DEMO_AUTHORITY : '',
    path: `/${name}`,
    query: Buffer.from(JSON.stringify(source)).toString('base64url'),
  });
}

function sourceOf(uri: vscode.Uri): DocumentSource {
  return JSON.parse(Buffer.from(uri.query, 'base64url').toString()) as DocumentSource;
}

export function toolCallOf({ api }: EngineLink, id: string, toolCallId: string) {
  return api.get('/api/sessions/:id/tool-calls/:toolCallId', { id, toolCallId, full: true });
}

export async function readDocument(link: EngineLink, source: DocumentSource): Promise<string> {
  if ('edit' in source) {
    const { edits } = await toolCallOf(link, source.sessionId, source.toolCallId);
    return edits[source.edit]?.[source.side] ?? '';
  }
  if ('path' in source) {
    const { sessionId: id, path, turn, side } = source;
    return (await link.api.get('/api/sessions/:id/diff', { id, path, turn }))[side];
  }
  if (!CALL_PARTS.includes(source.part)) throw new Error('This is not a document of Tracepane.');
  return indentedJson(
    await link.api.text(`GET /api/calls/:id/${source.part}`, { id: source.callId, readable: true }),
  );
}

export const recordedDocuments: Feature = ({ link, demoLink }) => {
  const changed = new vscode.EventEmitter<vscode.Uri>();

  /** An open response grows with its call. */
  function refreshResponse(callId: string): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      const source = uri.scheme === SCHEME && sourceOf(uri);
      const isResponse = source && 'part' in source && source.part === 'response';
      if (isResponse && source.callId === callId) changed.fire(uri);
    }
  }

  return [
    changed,
    link.onEvent((event) => event.type === 'call' && refreshResponse(event.callId)),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => {
        return readDocument(uri.authority === DEMO_AUTHORITY ? demoLink : link, sourceOf(uri));
      },
    }),
  ];
};
