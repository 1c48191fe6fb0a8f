import { journalIdOf } from '../../src/journal/files';
import type { SessionDetail } from '../../src/model/api';
import type { TestEngine } from './engine';
import type { ModelReply, ModelServer } from './model-server';

export interface ChatOptions {
  model?: string;
  system?: string;
  headers?: Record<string, string>;
}

/** A hand-driven Anthropic conversation through an engine, under a session header of its own. */
export class Chat {
  readonly sessionId: string;
  readonly messages: { role: string; content: unknown }[] = [];
  /** The body of the latest request. */
  sent = '';

  constructor(
    private readonly engine: TestEngine,
    private readonly server: ModelServer,
    private readonly name: string,
    public options: ChatOptions = {},
  ) {
    this.sessionId = journalIdOf(name);
  }

  /** Sends a user message, has the model give `reply`, and waits until it can be queried. */
  async say(content: unknown, reply: ModelReply = { text: 'Done.' }): Promise<void> {
    const { model = 'claude-sonnet-4-5', system, headers } = this.options;
    this.server.play(() => reply);
    this.messages.push({ role: 'user', content });
    this.sent = JSON.stringify({ model, max_tokens: 100, system, messages: this.messages });
    const response = await fetch(`${this.engine.baseUrl('anthropic')}/v1/messages`, {
      method: 'POST',
      headers: { 'x-tracepane-session': this.name, 'x-api-key': 'made-up', ...headers },
      body: this.sent,
    });
    const answer = (await response.json()) as { content?: unknown };
    if (response.ok) this.messages.push({ role: 'assistant', content: answer.content });
    else this.messages.pop();
    await this.engine.settled();
  }

  answerTool(id: string, content: string, reply?: ModelReply, isError = false): Promise<void> {
    return this.say([{ type: 'tool_result', tool_use_id: id, content, is_error: isError }], reply);
  }

  detail(query = ''): Promise<SessionDetail> {
    return this.engine.api(`/api/sessions/${this.sessionId}${query}`);
  }
}
