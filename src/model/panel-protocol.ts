import type { Selection } from './analytics';
import type { EngineEvent } from './api';
import type { AcceptedFix, OfferedFix, Saving } from './savings';
import type { Limit } from './settings';
import type { Subject } from './subjects';
import type { DroppedFile, SessionChoice } from './transfer';

/** `forwarded` is the request as a rule sent it upstream. */
export type BodySide = 'request' | 'forwarded' | 'response';

/** What the Lit app asks of its host, beyond the API. */
export type HostAction =
  | { type: 'open-file'; path: string; line: number | null }
  /** Opens the file that is or defines a subject, or else goes to a place that shows it. */
  | ({ type: 'open-subject'; workspace: string | null; otherwise: Place } & Pick<
      Subject,
      'kind' | 'name' | 'path' | 'heading'
    >)
  /** Shows a tool call's edits as a diff. */
  | { type: 'open-edit'; sessionId: string; toolCallId: string }
  /** Shows the net diff of each file that a session, or one turn of it, changed. */
  | { type: 'open-changes'; sessionId: string; turn?: string }
  | { type: 'diff-requests'; beforeCallId: string; afterCallId: string }
  | { type: 'open-body'; callId: string; side: BodySide }
  | { type: 'reveal-terminal'; originId: string }
  | { type: 'price-as'; model: string }
  | { type: 'set-limit'; key: Limit; value: number }
  | { type: 'keep-figures-only'; folder: string; on: boolean }
  /** `edit` is for a host that cannot make it, and shows it instead. */
  | { type: 'review-fix'; offered: OfferedFix; edit: NonNullable<Saving['edit']> }
  | { type: 'undo-fix'; accepted: AcceptedFix }
  | { type: 'copy'; text: string }
  | { type: 'export'; selection: SessionChoice; title: string }
  /** With no file, the host asks for one. */
  | { type: 'import'; file?: DroppedFile }
  | { type: 'start-agent' }
  | { type: 'show-demo' }
  | { type: 'start-engine' };

/** A place in the app, as a deep link or a command names it. */
export interface Place extends Selection {
  /** A page, such as `sessions`, `session` or `spend`. */
  view: string;
  sessionId?: string;
  tab?: string;
  /** A part of the page to bring into view, such as `limits`. */
  part?: string;
  turnId?: string;
  agentId?: string;
  callId?: string;
  toolCallId?: string;
  q?: string;
  /** The search that led to a session. Its words are marked there, and it filters nothing. */
  mark?: string;
  /** The tab of the details. */
  pane?: string;
  /** The timeline's range, as `start..end` in milliseconds. */
  range?: string;
  /** The call that the Context tab shows. */
  step?: string;
  /** The session that `sessionId` is compared with. */
  otherId?: string;
  /** Of a page of figures, such as `7d`. */
  period?: string;
  /** These three are those of `GET /api/sessions`. Other lists have sorts of their own. */
  sort?: string;
  order?: string;
  failed?: string;
}

export type Connection = 'connecting' | 'up' | 'down';

export type TokenKind =
  | 'comment'
  | 'string'
  | 'number'
  | 'keyword'
  | 'function'
  | 'type'
  | 'variable';

export type TokenColours = Partial<Record<TokenKind, string>>;

export interface HostFacts {
  workspace: string | null;
  /** The launches whose terminal this window can reveal. */
  terminalOriginIds: string[];
  /** Those that this editor can undo. */
  acceptedFixes?: AcceptedFix[];
  /** There is no editor around the app. */
  inBrowser?: boolean;
  /** The app is an exported page, with no engine behind it. */
  inFile?: boolean;
  /** The engine refuses every write. */
  readOnly?: boolean;
  /** The viewer is not the engine's owner, and so may not change its settings. */
  isGuest?: boolean;
}

export type FromPanel =
  /** The first message; the host answers with `host`, `connection` and any `go`. */
  | { type: 'ready' }
  | { type: 'request'; id: number; method: string; path: string; body?: string; streamed?: boolean }
  | { type: 'cancel'; id: number }
  | { type: 'action'; action: HostAction };

export type ToPanel =
  | { type: 'host'; facts: HostFacts }
  /** How the editor's theme colours code, which a webview is not told by itself. */
  | { type: 'colours'; colours: TokenColours }
  /** Events may have been missed before each `up`, so the app reloads what it shows. */
  | { type: 'connection'; connection: Connection }
  /** Status 0 means that the engine did not answer, and `body` says why. */
  | { type: 'response'; id: number; status: number; body: string }
  /** A piece of the body of a `streamed` request, ahead of its response. */
  | { type: 'text'; id: number; text: string }
  | { type: 'event'; event: EngineEvent }
  /** With `from`, only if the user is still exactly there. */
  | { type: 'go'; place: Place; from?: Place };
