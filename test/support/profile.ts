import { expect } from 'vitest';
import type { Profile } from '../../src/model/profile';
import type { ModelReply } from './model-server';
import type { Tracing } from './tracing';

type Message = { role: string; content: unknown };

/** Claude Sonnet 4.6, in dollars a token. */
export const SONNET = { input: 3e-6, read: 0.3e-6, write: 3.75e-6, output: 15e-6 };

/** A text that the scripted model counts as about this many tokens. */
export function prose(word: string, tokens: number): string {
  return `${word} `.repeat(Math.ceil((tokens * 4) / (word.length + 1)));
}

export function tool(name: string, tokens = 500) {
  return { name, description: prose(name, tokens), input_schema: { type: 'object' } };
}

/** The profile of the only session, once its attribution is seen to sum to its cost. */
export async function onlyProfile(tracing: Tracing): Promise<Profile> {
  const { session } = await tracing.onlySession();
  const profile = await tracing.engine.api<Profile>(`/api/sessions/${session.id}/profile`);
  const charged = profile.attribution.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  expect(charged).toBeCloseTo(session.costUsd ?? 0, 6);
  return profile;
}

export function causesOf({ findings }: Pick<Profile, 'findings'>): string[] {
  return findings.map(({ kind, cause }) => (cause === null ? kind : `${kind} ${cause}`));
}

/** A program that resends its history to Anthropic, and asks for all of it to be cached. */
export class Program {
  messages: Message[] = [];
  fields: Record<string, unknown> = {
    model: 'claude-sonnet-4-6',
    max_tokens: 100,
    cache_control: { type: 'ephemeral' },
    tools: [tool('Read'), tool('Bash'), tool('Edit')],
    // The model's cache outlives a test, so each program has a prompt of its own.
    system: `${crypto.randomUUID()} ${prose('rule', 2000)}`,
  };
  headers: Record<string, string> = {};
  private readonly name = crypto.randomUUID();
  private results: unknown[] = [];

  constructor(private readonly tracing: Tracing) {}

  /** Sends any tool results that are due, and then the text. A failed call leaves no history. */
  async say(text: string | null, reply: ModelReply = { text: `Reply ${this.messages.length}.` }) {
    const content = [...this.results, ...(text === null ? [] : [{ type: 'text', text }])];
    const messages = [...this.messages, { role: 'user', content }];
    this.tracing.model.play(() => reply);
    const response = await fetch(`${this.tracing.engine.baseUrl('anthropic')}/v1/messages`, {
      method: 'POST',
      headers: { 'x-tracepane-session': this.name, 'x-api-key': 'made-up', ...this.headers },
      body: JSON.stringify({ ...this.fields, messages }),
    });
    const answer = await response.text();
    if (!reply.error) {
      this.messages = [...messages, { role: 'assistant', content: JSON.parse(answer).content }];
      this.results = [];
    }
    return this.tracing.model.generations[0]!.answer.usage;
  }

  /** Has the model ask for a tool, whose result goes with the next call. */
  async use(name: string, input: Record<string, unknown>, content: string, isError = false) {
    const id = `toolu_${this.messages.length}`;
    const text = this.results.length > 0 ? null : 'Go on.';
    const usage = await this.say(text, { toolCalls: [{ id, name, input }] });
    this.results = [{ type: 'tool_result', tool_use_id: id, content, is_error: isError }];
    return usage;
  }
}
