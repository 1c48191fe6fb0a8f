import { clientOf } from '../../clients';
import type { SubagentRoute } from '../../model/rules';
import { VERSION } from '../../model/version';
import type { HeaderList } from '../../model/wire';
import { joinPath } from '../../relay/target/join';
import { withUserinfo } from '../../relay/target/resolve';
import { canBeChanged, type RuledCall } from '../call';
import { answerAs, changeModel, NAMED_IN_URL } from '../model-name';
import { entryOf, type Rule, type RuleSources } from '../rule';
import { SubagentNames } from './names';
import { translateAnswer } from './translate/answer';
import { toOpenAiRequest, type OpenAiApi } from './translate/request';
import { asChatAnswer, checkRefusal } from './translate/responses';

/** Made from nothing, so that no header of the client's, credential or not, reaches the other host. */
const CHAT_HEADERS: HeaderList = [
  ['content-type', 'application/json'],
  ['user-agent', `tracepane/${VERSION}`],
];

/** Sends the calls of a named subagent to another model. */
export class SubagentRoutes implements Rule {
  readonly name = 'subagentRoutes';
  readonly #names = new SubagentNames();
  /** The hosts' models that refused Chat Completions. Asking is free, and no list stays right. */
  readonly #responsesOnly = new Set<string>();

  constructor(private readonly sources: RuleSources) {}

  get isOn(): boolean {
    return Object.keys(this.sources.settings().subagentRoutes).length > 0;
  }

  async apply(call: RuledCall): Promise<undefined> {
    const { headers } = call.head;
    const { subagents } = clientOf(headers);
    if (call.route?.dialect !== 'anthropic' || !subagents) return;
    if (call.route.generation) this.#names.watch(call);
    if (subagents.idOf(headers) === undefined || !call.canBeReadBy(this.name)) return;

    const routes = this.sources.settings().subagentRoutes;
    const names = await this.#names.candidates(call, Object.keys(routes));
    const [name = null, other] = names;
    const route = entryOf(routes, name);
    if (name === null || (other !== undefined && names.some((each) => entryOf(routes, each)))) {
      call.mark(this.name, 'Not applied: it is not certain which subagent this is.');
    } else if (route && !call.isSideCall && canBeChanged(call, this.name)) {
      this.#send(call, name, route);
    }
  }

  #send(call: RuledCall, name: string, route: SubagentRoute): void {
    if (route.provider === 'openai' && !call.route?.generation) {
      call.mark(this.name, 'Not applied: Chat Completions cannot count tokens.');
    } else if (route.provider === 'openai' && call.json?.thread !== undefined) {
      call.mark(this.name, 'Not applied: Anthropic holds the history of this conversation.');
    } else if (route.provider === 'openai') {
      this.#translate(call, route);
      call.mark(this.name, `${name} → ${route.model} at ${call.target.server.host}`);
    } else if (call.json?.model === undefined) {
      call.mark(this.name, NAMED_IN_URL);
    } else {
      changeModel(call, route.model);
      call.mark(this.name, `${name} → ${route.model}`);
    }
  }

  #translate(call: RuledCall, { model, baseUrl }: SubagentRoute): void {
    const configured = call.accepted.origin?.upstreams.openai ?? this.sources.upstreams().openai;
    const server = new URL(baseUrl ?? configured);
    const request = call.json ?? {};
    const { wantsStream } = call;
    const key = `${server.href} ${model}`;

    function address(api: OpenAiApi): Map<string, string> {
      const path = joinPath('openai', server.pathname, `/${api}`);
      const { body, toolNames } = toOpenAiRequest(request, model, api);
      call.target = { ...call.target, provider: 'openai', server, path, mount: null };
      call.replaceBody(JSON.stringify(body));
      return toolNames;
    }

    answerAs(call, call.model ?? model);
    call.headers = withUserinfo(CHAT_HEADERS, server);
    const isResponses = this.#responsesOnly.has(key);
    const toolNames = address(isResponses ? 'responses' : 'chat/completions');
    const translation = { host: server.host, model, toolNames, wantsStream };

    call.exchange = async (send) => {
      if (!isResponses) {
        const [answer, needsResponses] = await checkRefusal(call.decoded(await send()));
        if (!needsResponses) return translateAnswer(answer, translation);
        address('responses');
        call.mark(this.name, 'Chat Completions refused it, so it went to the Responses API.');
      }
      const answer = call.decoded(await send());
      if (answer.status === 200) this.#responsesOnly.add(key);
      return translateAnswer(asChatAnswer(answer, wantsStream), translation);
    };
  }
}
