import { clientOf } from '../clients';
import { parsePrompt, routeOf, type Route } from '../dialects';
import type { Prompt } from '../model/message';
import type { Tap } from '../model/recording';
import type { UnsentRequest } from '../model/rule-queries';
import type { RuleMark, RuleName } from '../model/rules';
import { headerValue, type HeaderList, type RequestHead } from '../model/wire';
import type { Accepted, Changes } from '../relay/accepted';
import { requestHeadOf } from '../relay/calls';
import { Refusal } from '../relay/refusal';
import { urlOf, type Target } from '../relay/target/resolve';
import { asObject, asString, tryParseJson, type JsonObject } from '../util/json';
import { decodeBody, forNewBody, refusalAnswer, type Answer, type Decoder } from './answer';

export type CreateDecoder = (side: 'request' | 'response', headers: HeaderList) => Decoder;

/** One request while rules are on. They change where it goes, what it says and how it is answered. */
export class RuledCall {
  /** As the client sent it. */
  readonly head: RequestHead;
  /** The client's dialect. Null for plain HTTP, whose body no rule reads. */
  readonly route: Route | null;
  marks: RuleMark[] = [];
  target: Target;
  headers: HeaderList;
  /** The decoded body as it stands, or null where it is not read. */
  text: string | null = null;
  isBodyReplaced = false;

  /** Makes the exchange with the upstream. What it gives is what gets recorded. */
  exchange: (send: () => Promise<Answer>) => Promise<Answer> = (send) => send();
  /** Change what the client gets, after the record is taken. The first one has the last word. */
  readonly alterations: ((answer: Answer) => Answer)[] = [];
  /** Gets the same copy of the call as the recorder, even where nothing is recorded. */
  watcher: Tap | undefined;

  #json: JsonObject | null | undefined;
  #prompt: Prompt | null | undefined;
  /** Set once a rule has replaced the body. */
  #namedModel: string | null | undefined;

  constructor(
    readonly accepted: Accepted,
    /** Aborts when the client leaves. */
    readonly signal: AbortSignal,
    readonly createDecoder: CreateDecoder,
  ) {
    const { request, target, headers, origin } = accepted;
    this.head = requestHeadOf(request, target, headers, origin);
    this.route = routeOf(this.head.method, this.head.url);
    this.target = target;
    this.headers = headers;
  }

  get json(): JsonObject | null {
    if (this.#json === undefined) this.#json = asObject(tryParseJson(this.text ?? '')) ?? null;
    return this.#json;
  }

  get prompt(): Prompt | null {
    const { route, json, head } = this;
    return (this.#prompt ??= route && json && parsePrompt(route.dialect, json, head.url));
  }

  get model(): string | null {
    return asString(this.json?.model) ?? this.prompt?.model ?? null;
  }

  /** The model that the client asked for. */
  get namedModel(): string | null {
    return this.#namedModel === undefined ? this.model : this.#namedModel;
  }

  get wantsStream(): boolean {
    return this.json?.stream === true;
  }

  /** A title, a suggestion or the like, which the client asks for beside its work. */
  get isSideCall(): boolean {
    const { prompt } = this;
    const { headers } = this.head;
    return prompt !== null && clientOf(headers).read(headers, prompt).kind === 'side';
  }

  get unsent(): UnsentRequest {
    return { head: this.head, body: this.json };
  }

  /** What the record says of the request, beside what the client sent. */
  get changes(): Changes {
    const { target, headers, accepted } = this;
    const isChanged = target !== accepted.target || headers !== accepted.headers;
    return {
      marks: this.marks.length > 0 ? [...this.marks] : undefined,
      forwarded: isChanged ? { url: urlOf(target), headers, model: this.model } : undefined,
    };
  }

  mark(rule: RuleName, note: string): void {
    this.marks.push({ rule, note });
  }

  /** False where the body cannot be read. The call then says that the rule was not applied. */
  canBeReadBy(rule: RuleName): boolean {
    if (this.json === null) this.mark(rule, 'Not applied: the request is not a JSON object.');
    return this.json !== null;
  }

  replaceBody(text: string): void {
    this.#namedModel = this.namedModel;
    const length = String(Buffer.byteLength(text));
    this.headers = [...forNewBody(this.headers), ['content-length', length]];
    this.text = text;
    this.isBodyReplaced = true;
    this.#json = undefined;
    this.#prompt = undefined;
  }

  /** The answer without its content coding, for a rule that is going to change the body. */
  decoded(answer: Answer): Answer {
    const body = decodeBody(answer.body, this.createDecoder('response', answer.headers));
    return { ...answer, headers: forNewBody(answer.headers), body };
  }

  /** The error at which the client stops at once and shows the message. Codex retries a 402. */
  halt(message: string): Answer {
    const status = clientOf(this.head.headers).haltStatus ?? 402;
    return refusalAnswer(new Refusal(status, this.head.provider, message));
  }
}

/** False where AWS's signature covers the request. The call then says so. */
export function canBeChanged(call: RuledCall, rule: RuleName): boolean {
  const isSigned = headerValue(call.head.headers, 'authorization')?.startsWith('AWS4-') ?? false;
  if (isSigned) call.mark(rule, 'The request was not changed, since it is signed for AWS.');
  return !isSigned;
}
