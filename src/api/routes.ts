import type {
  Health,
  LaunchList,
  LaunchRegistration,
  LaunchState,
  OriginRoute,
  WindowList,
  WindowRegistration,
  WindowState,
} from '../attach/control';
import type {
  Breakdown,
  CallFigures,
  Latency,
  Selection,
  TimeStep,
  ToolFigures,
} from '../model/analytics';
import type {
  CallDetail,
  CallList,
  Conversation,
  FileActivity,
  FilterValues,
  MessageList,
  SearchSlice,
  SessionDetail,
  SessionList,
  SessionMatches,
  SignIn,
  Status,
  StreamEventList,
  ToolCallDetail,
} from '../model/api';
import type { ChatPrompt, ChatSettings } from '../model/assistant';
import type { CheckoutKey } from '../model/checkout';
import type {
  Blame,
  BlameRequest,
  Changes,
  Fates,
  NetDiff,
  RangeCost,
  RangeQuery,
} from '../model/code';
import type { Comparison } from '../model/comparison';
import type { NetworkSettings } from '../model/origin';
import type { ContextProfile, FindingKind, Findings, Profile, Waste } from '../model/profile';
import type { Quota } from '../model/quota';
import type { Savings } from '../model/savings';
import type { SettingChange } from '../model/settings';
import type { Deletion, SessionChange, Storage } from '../model/storage';
import type { CacheTtl, SetupChange, Subjects, WhatIf } from '../model/subjects';
import type { Session } from '../model/trace';
import type { ExportRequest, ImportResult, OtlpResult, TransferProgress } from '../model/transfer';
import type { PriceUpdate } from '../model/usage';

// Types only, so that it adds nothing to a shim, the extension or a page.

interface Paged {
  limit?: number;
  cursor?: string;
}

interface Filtered {
  /** In the filter language. */
  q?: string;
  scope?: 'all' | 'summary';
  /** The IANA zone in which the filter's days begin. */
  timeZone?: string;
}

interface Listed<Sort> extends Paged, Filtered {
  sort?: Sort;
  order?: 'asc' | 'desc';
}

interface Clipped {
  full?: boolean;
}

interface Body {
  /** Asks for a binary event stream as text. */
  query: { readable?: boolean };
  answer: string;
}

interface Grouped<By> {
  by?: By | TimeStep | CheckoutKey | 'workspace' | 'client' | 'session';
  limit?: number;
  timeZone?: string;
}

/** The sessions that a filter and a selection leave. */
export interface ChosenSessions extends Filtered, Selection {
  failed?: boolean;
}

/** Without `since`, the `days` up to now. */
export interface Span extends Pick<Selection, 'since' | 'until' | 'workspace' | 'client'> {
  days?: number;
}

export interface Supposed {
  model?: string;
  /** `main`, or a subagent's type. */
  subagent?: string;
  cacheTtl?: CacheTtl;
  /** Subjects by id or name, one a line. */
  without?: string;
  compactAt?: number;
}

interface Transfer {
  transfer?: string;
}

interface ProviderAccess {
  baseUrl?: string;
  key?: string;
}

export type SessionSort =
  | 'attention'
  | 'started'
  | 'active'
  | 'title'
  | 'workspace'
  | 'client'
  | 'cost'
  | 'tokens'
  | 'calls'
  | 'tools'
  | 'duration';

export type CallSort = 'started' | 'cost' | 'duration';

/**
 * Every route of the engine, with its `query`, its `body` and its `answer`. An answer is JSON,
 * except that `string` is text, `Uint8Array` is a file and `undefined` is no body at all.
 */
export interface Routes {
  'GET /health': { query: { nonce?: string }; answer: Health };
  'GET /api/status': { answer: Status };
  'GET /api/events': { query: { window?: string }; answer: string };

  'GET /api/sessions': { query: Listed<SessionSort> & ChosenSessions; answer: SessionList };
  'GET /api/sessions/:id': { query: { since?: string }; answer: SessionDetail };
  'GET /api/sessions/:id/matches': { query: Filtered; answer: SessionMatches };
  'GET /api/sessions/:id/compare/:otherId': { answer: Comparison };
  'GET /api/sessions/:id/conversation': {
    query: Paged & Clipped & { agent?: string };
    answer: Conversation;
  };
  'GET /api/sessions/:id/tool-calls/:toolCallId': { query: Clipped; answer: ToolCallDetail };

  'GET /api/calls': { query: Listed<CallSort> & Selection; answer: CallList };
  'GET /api/calls/:id': { query: Clipped; answer: CallDetail };
  'GET /api/calls/:id/request': Body;
  'GET /api/calls/:id/forwarded': Body;
  'GET /api/calls/:id/response': Body;
  'GET /api/calls/:id/normalised': Body;
  'GET /api/calls/:id/messages': { query: Paged & Clipped; answer: MessageList };
  'GET /api/calls/:id/events': { query: Paged; answer: StreamEventList };

  'GET /api/search': {
    query: { q: string; cursor?: string; timeZone?: string } & Pick<Selection, 'since' | 'until'>;
    answer: SearchSlice;
  };
  'GET /api/filter-values': { answer: FilterValues };
  'GET /api/file-activity': { query: { path: string }; answer: FileActivity };
  'GET /api/models': { answer: { models: string[] } };

  'GET /api/sessions/:id/profile': { answer: Profile };
  'GET /api/sessions/:id/findings': { answer: Findings };
  'GET /api/sessions/:id/context': { query: { call?: string }; answer: ContextProfile };
  'PUT /api/dismissed-findings/:kind': { answer: { kinds: FindingKind[] } };
  'DELETE /api/dismissed-findings/:kind': { answer: { kinds: FindingKind[] } };
  'GET /api/savings': { query: Omit<Span, 'client'>; answer: Savings };
  'GET /api/waste': { query: { workspace?: string; days?: number }; answer: Waste };
  'GET /api/sessions/:id/what-if': { query: Supposed; answer: WhatIf };
  'GET /api/subjects': { query: Span; answer: Subjects };
  'GET /api/what-if': { query: Span & Supposed; answer: WhatIf };
  'GET /api/setup-changes': { query: Span; answer: { changes: SetupChange[] } };
  'GET /api/quota': { query: { hours?: number }; answer: Quota };

  'GET /api/sessions/:id/changes': { answer: Changes };
  'GET /api/sessions/:id/diff': { query: { path: string; turn?: string }; answer: NetDiff };
  'POST /api/code/blame': { body: BlameRequest; answer: Blame };
  'GET /api/code/fates': { query: { session: string }; answer: Fates };
  'GET /api/code/cost': { query: RangeQuery; answer: RangeCost };
  'GET /api/code/summary': { query: RangeQuery & { prompts?: boolean }; answer: string };

  'GET /api/analytics/calls': {
    query: Selection & Grouped<'model' | 'subagent'>;
    answer: Breakdown<CallFigures>;
  };
  'GET /api/analytics/tools': {
    query: Selection & Grouped<'tool'>;
    answer: Breakdown<ToolFigures>;
  };
  'GET /api/analytics/latency': { query: Selection; answer: Latency };

  'GET /api/storage': { answer: Storage };
  'POST /api/storage/prune': { answer: Deletion };
  'PATCH /api/settings': { body: SettingChange; answer: undefined };
  'POST /api/prices/update': { body: { network?: NetworkSettings }; answer: PriceUpdate };
  'PATCH /api/sessions/:id': { body: SessionChange; answer: { session: Session } };
  'DELETE /api/sessions/:id': { answer: Deletion };
  'DELETE /api/sessions': {
    query: ChosenSessions & { all?: boolean; expected?: number };
    answer: Deletion;
  };

  'GET /api/export': {
    query: Partial<ExportRequest> & ChosenSessions & Transfer;
    answer: Uint8Array;
  };
  /** The request's body is the file. */
  'POST /api/import': { query: Transfer & { name?: string }; answer: ImportResult };
  'POST /api/transcripts/import': { body: { path: string }; answer: ImportResult };
  /** The request's body is the file, and the answer a web page. */
  'POST /api/preview': { answer: Uint8Array };
  'POST /api/otlp': { query: ChosenSessions & Transfer; answer: OtlpResult };
  'GET /api/transfers/:id': { answer: TransferProgress };

  'GET /api/assistant': { answer: ChatSettings };
  'PUT /api/assistant/providers/:id': {
    body: ProviderAccess & { model: string };
    answer: ChatSettings;
  };
  'DELETE /api/assistant/providers/:id': { answer: ChatSettings };
  'POST /api/assistant/providers/:id/models': {
    body: ProviderAccess;
    answer: { models: string[] };
  };
  /** Each line of the answer is a `ChatEvent`. */
  'POST /api/assistant/providers/:id/chat': { body: ChatPrompt; answer: string };

  'GET /': { query: { ticket?: string }; answer: string };
  'GET /assets/:name': { answer: Uint8Array };
  'GET /api/sign-in': { answer: SignIn };
  'POST /api/sign-in': { body: { token: string }; answer: undefined };
  'DELETE /api/sign-in': { answer: undefined };

  'PUT /api/rules/hold-next': { answer: undefined };
  'DELETE /api/rules/hold-next': { answer: undefined };
  'GET /api/rules/held/:id': { answer: string };
  /** The body is the edited request's JSON, or empty to send it as it was. */
  'POST /api/rules/held/:id/continue': { body: string; answer: undefined };
  'POST /api/rules/held/:id/reject': { answer: undefined };
  /** Keys by base URL. */
  'PUT /api/rules/alerts/:id/limit': { body: { limitUsd: number }; answer: undefined };
  'PUT /api/rules/keys': { body: Record<string, string>; answer: undefined };

  'GET /api/windows': { answer: WindowList };
  'PUT /api/windows/:id': { body: WindowRegistration; answer: WindowState };
  'GET /api/launches': { answer: LaunchList };
  'POST /api/launches': { body: LaunchRegistration; answer: LaunchState };
  'PATCH /api/launches/:id': { body: OriginRoute; answer: undefined };
  'DELETE /api/launches/:id': { answer: undefined };
  'POST /api/engine/stop': { answer: undefined };
  'POST /api/engine/handover': { query: { to?: string }; answer: undefined };
}

export type Route = keyof Routes;

export type Answer<R extends Route> = Routes[R]['answer'];

export type Query<R extends Route> = Routes[R] extends { query: infer Fields } ? Fields : object;

type NamesIn<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | NamesIn<Tail>
    : Rest
  : never;

export type PathParams<R extends Route> = Record<NamesIn<R>, string>;

/** The routes whose answer is of that type. */
export type RouteGiving<Type> = { [R in Route]: Answer<R> extends Type ? R : never }[Route];
