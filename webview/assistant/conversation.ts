import { computeAnswer, type Answer, type Setting } from '../../src/assistant/answer';
import { consult, destinationOf, firstPrompt } from '../../src/assistant/consult';
import { nearestQuestions, readQuestion, type Question } from '../../src/assistant/question';
import { sectionLines } from '../../src/assistant/section';
import type {
  ChatMessage,
  ChatPrompt,
  ChatProvider,
  ChatToolCall,
} from '../../src/model/assistant';
import { hashOf } from '../../src/model/place-link';
import { messageOf } from '../../src/util/errors';
import type { Services } from '../core/services';

/** One question, and what has come of it. */
export interface Exchange {
  typed: string;
  /** What was open when it was asked. */
  open: Setting['open'];
  question?: Question | null;
  computed?: Answer;
  /** What is offered in its place, where it cannot be computed. */
  nearest?: string[];
  /** What a model was sent, or would be. */
  prompt?: ChatPrompt;
  sentTo?: string;
  lookups: ChatToolCall[];
  reply: string;
  error?: string;
  stopped?: boolean;
}

/** As many as a model is told of. */
const EARLIER_EXCHANGES = 3;

/** The rail's exchanges. One is worked on at a time, and none outlives the page. */
export class Conversation {
  exchanges: Exchange[] = [];
  private work: { exchange: Exchange; controller: AbortController } | null = null;

  constructor(
    private readonly services: () => Services,
    private readonly changed: () => void,
  ) {}

  get working(): Exchange | undefined {
    return this.work?.exchange;
  }

  /** What a follow-up would ask again. */
  get previous(): Question | null | undefined {
    return this.exchanges.at(-1)?.question;
  }

  /** Computes the answer. Any other question goes to the provider, or gets the nearest forms. */
  ask(typed: string, provider: ChatProvider | undefined): Promise<void> {
    const { previous } = this;
    return this.begin(typed, async (exchange, signal) => {
      const setting = this.settingOf(exchange, signal);
      const context = {
        recorded: await setting.api.get('/api/filter-values'),
        now: new Date(),
        previous,
      };
      const question = (exchange.question = readQuestion(typed, context));
      if (question) exchange.computed = await computeAnswer(question, setting);
      else if (provider) await this.consult(exchange, provider, signal);
      else exchange.nearest = nearestQuestions(typed, context);
    });
  }

  /** Shows what a model would be sent first, and sends nothing. */
  preview(typed: string): Promise<void> {
    return this.begin(typed, async (exchange, signal) => {
      exchange.prompt = await this.promptFor(exchange, signal);
    });
  }

  /** Sends an exchange that was previewed, that has a computed answer, or that failed. */
  send(exchange: Exchange, provider: ChatProvider): Promise<void> {
    return this.run(exchange, (signal) => this.consult(exchange, provider, signal));
  }

  stop(): void {
    this.work?.controller.abort();
  }

  clear(): void {
    this.stop();
    this.exchanges = [];
    this.changed();
  }

  private begin(
    typed: string,
    answer: (exchange: Exchange, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { view, sessionId, callId, toolCallId } = this.services().navigation.place;
    const open = view === 'session' ? { sessionId, callId, toolCallId } : {};
    const exchange: Exchange = { typed, open, lookups: [], reply: '' };
    this.exchanges.push(exchange);
    return this.run(exchange, (signal) => answer(exchange, signal));
  }

  private async run(exchange: Exchange, task: (signal: AbortSignal) => Promise<void>) {
    this.stop();
    const controller = new AbortController();
    this.work = { exchange, controller };
    Object.assign(exchange, { reply: '', lookups: [], error: undefined, stopped: false });
    this.changed();
    try {
      await task(controller.signal);
    } catch (error) {
      if (controller.signal.aborted) exchange.stopped = true;
      else exchange.error = messageOf(error);
    }
    if (this.isAt(controller)) this.work = null;
    this.changed();
  }

  private isAt(controller: AbortController): boolean {
    return this.work?.controller === controller;
  }

  private async consult(exchange: Exchange, provider: ChatProvider, signal: AbortSignal) {
    // A preview is sent as it was shown, but a second try starts afresh.
    const previewed = exchange.sentTo ? undefined : exchange.prompt;
    const prompt = previewed ?? (await this.promptFor(exchange, signal));
    Object.assign(exchange, { prompt, sentTo: destinationOf(provider), nearest: undefined });
    this.changed();
    const onText = (text: string) => {
      exchange.reply += text;
      this.changed();
    };
    const onLookup = (toolCall: ChatToolCall) => {
      exchange.lookups.push(toolCall);
      this.changed();
    };
    await consult(this.services().api, { provider, prompt, onText, onLookup }, signal);
  }

  private async promptFor(exchange: Exchange, signal: AbortSignal): Promise<ChatPrompt> {
    const before = this.exchanges.slice(0, this.exchanges.indexOf(exchange));
    const answered = before.filter(({ reply, computed }) => reply || computed);
    const messages: ChatMessage[] = [];
    for (const earlier of answered.slice(-EARLIER_EXCHANGES)) {
      const text = earlier.reply || (await this.maskedAnswer(earlier, signal));
      messages.push({ role: 'user', text: earlier.typed }, { role: 'assistant', text });
    }
    messages.push({ role: 'user', text: exchange.typed });
    return firstPrompt(this.settingOf(exchange, signal), messages);
  }

  /** Computed again, since the one on the page may hold a title that was cut inside a secret. */
  private async maskedAnswer(exchange: Exchange, signal: AbortSignal): Promise<string> {
    const setting = this.settingOf(exchange, signal);
    const masked = { ...setting, api: setting.api.masked() };
    // Its session may have been deleted since.
    const answer =
      exchange.question && (await computeAnswer(exchange.question, masked).catch(() => null));
    const lines = answer?.sections.flatMap((section) => sectionLines(section, hashOf)) ?? [];
    return lines.join('\n') || 'No answer.';
  }

  private settingOf({ open }: Exchange, signal: AbortSignal): Setting {
    const { api, facts } = this.services();
    return { api: api.until(signal), open, workspace: facts.workspace };
  }
}
