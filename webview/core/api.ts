import { Api as TypedApi } from '../../src/api/client';
import type { Breakdown, CallFigures, Latency, ToolFigures } from '../../src/model/analytics';
import type {
  CallDetail,
  CallList,
  Conversation,
  FilterValues,
  MessageList,
  SearchSlice,
  SessionDetail,
  SessionList,
  SessionMatches,
  Status,
  StreamEventList,
  ToolCallDetail,
} from '../../src/model/api';
import type { ChatSettings } from '../../src/model/assistant';
import type { Comparison } from '../../src/model/comparison';
import { asObject, asString, tryParseJson } from '../../src/model/json';
import type { BodySide } from '../../src/model/panel-protocol';
import type { ContextProfile, Findings, Profile, Waste } from '../../src/model/profile';
import type { Quota } from '../../src/model/quota';
import type { Storage } from '../../src/model/storage';
import type { ApiRequest, Transport } from './transport';

/** What each `GET` route gives. A new route is one line here. */
interface Routes {
  '/api/status': Status;
  '/api/sessions': SessionList;
  '/api/sessions/:id': SessionDetail;
  '/api/sessions/:id/matches': SessionMatches;
  '/api/sessions/:id/conversation': Conversation;
  '/api/sessions/:id/tool-calls/:toolCallId': ToolCallDetail;
  '/api/sessions/:id/profile': Profile;
  '/api/sessions/:id/findings': Findings;
  '/api/sessions/:id/context': ContextProfile;
  '/api/waste': Waste;
  '/api/quota': Quota;
  '/api/sessions/:id/compare/:otherId': Comparison;
  '/api/analytics/calls': Breakdown<CallFigures>;
  '/api/analytics/tools': Breakdown<ToolFigures>;
  '/api/analytics/latency': Latency;
  '/api/storage': Storage;
  '/api/calls': CallList;
  '/api/calls/:id': CallDetail;
  '/api/calls/:id/messages': MessageList;
  '/api/calls/:id/events': StreamEventList;
  '/api/search': SearchSlice;
  '/api/assistant': ChatSettings;
  '/api/filter-values': FilterValues;
}

/** Those that the route names fill its path; the others, unless empty or false, are its query. */
export type Params = Record<string, string | number | boolean | null | undefined>;

export class ApiFailure extends Error {
  constructor(
    readonly status: number,
    body: string,
  ) {
    const reason = asString(asObject(tryParseJson(body))?.error) ?? body;
    super(reason || `The engine answered with status ${status}.`);
  }
}

export function pathOf(route: string, params: Params): string {
  const unused = new Map(Object.entries(params));
  const path = route.replace(/:(\w+)/g, (_, name: string) => {
    unused.delete(name);
    return encodeURIComponent(String(params[name]));
  });
  const query = new URLSearchParams();
  for (const [name, value] of unused) {
    if (value || value === 0) query.set(name, String(value));
  }
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

export class Api {
  readonly typed = new TypedApi((request, signal) => this.transport.request(request, signal));

  constructor(private readonly transport: Transport) {}

  async get<R extends keyof Routes>(
    route: R,
    params: Params = {},
    signal?: AbortSignal,
  ): Promise<Routes[R]> {
    const text = await this.send({ method: 'GET', path: pathOf(route, params) }, signal);
    return JSON.parse(text) as Routes[R];
  }

  body(callId: string, side: BodySide, signal?: AbortSignal): Promise<string> {
    const path = pathOf('/api/calls/:callId/:side', { callId, side });
    return this.send({ method: 'GET', path }, signal);
  }

  /** The body of the answer. Throws an `ApiFailure` for any status but success. */
  async send(request: ApiRequest, signal?: AbortSignal): Promise<string> {
    const { status, body } = await this.transport.request(request, signal);
    if (status < 200 || status >= 300) throw new ApiFailure(status, body);
    return body;
  }
}
