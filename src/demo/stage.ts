import { errorBody } from '../dialects/anthropic/writer';
import { eventOf, eventText } from '../dialects/writer';
import type { Block } from '../model/message';
import type { EpochMs, Ms } from '../model/units';
import type { HeaderList, RequestHead } from '../model/wire';
import type { Project } from './content/projects';
import type { Exchange } from './exchange';
import type { Occasion, Persona } from './personas/persona';
import { PromptCache } from './prompt-cache';
import type { Random } from './random';
import { linksOf, tokensOf, type Request } from './thread';

const MS_PER_OUTPUT_TOKEN = 14;
const FRESH_TOKENS_PER_MS = 25;

const REFUSALS = {
  overloaded: { status: 529, message: 'The service is overloaded.' },
  'rate-limited': { status: 429, message: 'Too many tokens a minute.' },
  'out-of-credit': { status: 402, message: 'The account has no credit.' },
};

export type Refusal = keyof typeof REFUSALS;
/** The ways in which a reply that has begun fails to end. */
export type Break = 'stream-error' | 'reset' | 'aborted';

export interface Attempt {
  at: EpochMs;
  request: Request;
  occasion: Occasion;
}

/** Plays the provider for all the agents of one session, and keeps their calls. */
export class Stage {
  readonly exchanges: Exchange[] = [];
  readonly sessionId: string;
  private readonly cache = new PromptCache();

  constructor(
    readonly persona: Persona,
    readonly project: Project,
    readonly random: Random,
  ) {
    this.sessionId = random.uuid();
  }

  answer(attempt: Attempt, blocks: Block[], broken?: Break): Exchange {
    const { at, request, occasion } = attempt;
    const headersMs = this.random.between(350, 1100);
    const caching = request.cacheTtlMs === null ? null : this.persona.caching(occasion.agent);
    const prompt = this.cache.use(request, caching, at, at + headersMs);
    const usage = { ...prompt, output: tokensOf(blocks) };
    const reasoningTokens = tokensOf(blocks.filter((block) => block.type === 'reasoning'));
    const { model, cacheTtlMs, settings } = request;
    const reply = { id: this.random.hex(24), model, blocks, usage, reasoningTokens, cacheTtlMs };

    const { writer } = this.persona;
    const whole = settings.stream === true ? undefined : writer.whole?.(reply);
    const texts = whole ? [JSON.stringify(whole)] : writer.events(reply).map(eventText);
    const readingMs =
      this.random.between(150, 900) + (usage.input + usage.cacheWrite) / FRESH_TOKENS_PER_MS;
    const chunks = timed(texts, headersMs, readingMs, usage.output * MS_PER_OUTPUT_TOKEN);
    const responseHeaders: HeaderList = [
      ['content-type', texts.length > 1 ? 'text/event-stream' : 'application/json'],
      ...(this.persona.responseHeaders?.(at, usage) ?? []),
    ];
    const transfer = broken ? breakOff(chunks, broken) : { chunks, ending: 'complete' as const };
    return this.keep(attempt, { status: 200, responseHeaders, ...transfer });
  }

  refuse(attempt: Attempt, refusal: Refusal, retryAfterSeconds: number): Exchange {
    const { status, message } = REFUSALS[refusal];
    const responseHeaders: HeaderList = [
      ['content-type', 'application/json'],
      ...(refusal === 'rate-limited' ? [['retry-after', String(retryAfterSeconds)] as const] : []),
    ];
    const text = JSON.stringify(errorBody(status, message));
    const chunks = [{ text, atMs: this.random.between(120, 600) }];
    return this.keep(attempt, { status, responseHeaders, chunks, ending: 'complete' });
  }

  private keep(attempt: Attempt, response: Omit<Exchange, `request${string}` | 'startedAt'>) {
    const exchange: Exchange = {
      startedAt: attempt.at,
      request: this.headOf(attempt),
      requestBody: () => {
        const messages = linksOf(attempt.request.history).map(({ entry }) => entry);
        return JSON.stringify(this.persona.writer.request({ ...attempt.request, messages }));
      },
      ...response,
    };
    this.exchanges.push(exchange);
    return exchange;
  }

  private headOf({ request, occasion }: Attempt): RequestHead {
    const { persona, project } = this;
    return {
      method: 'POST',
      url: persona.baseUrl + persona.writer.path(request.model),
      provider: persona.provider,
      headers: [['content-type', 'application/json'], ...persona.requestHeaders(occasion)],
      transport: 'http',
      origin: { id: 'demo', kind: 'window', workspace: project.workspace },
      checkout: project.checkout,
    };
  }
}

function timed(texts: string[], headersMs: Ms, readingMs: Ms, writingMs: Ms): Exchange['chunks'] {
  return texts.map((text, index) => {
    const opensStream = index === 0 && texts.length > 1;
    const sinceHeaders = opensStream ? 0 : readingMs + (writingMs * (index + 1)) / texts.length;
    return { text, atMs: Math.round(headersMs + sinceHeaders) };
  });
}

function breakOff(whole: Exchange['chunks'], how: Break): Pick<Exchange, 'chunks' | 'ending'> {
  const chunks = whole.slice(0, Math.ceil(whole.length / 2));
  if (how !== 'stream-error') return { chunks, ending: how };
  const { status, message } = REFUSALS.overloaded;
  const text = eventText(eventOf(errorBody(status, message)));
  return { chunks: [...chunks, { text, atMs: whole.at(-1)?.atMs ?? 0 }], ending: 'complete' };
}
