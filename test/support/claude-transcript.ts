import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashOf } from '../../src/clients/claude-code/transcripts/requests';
import type { Json, JsonObject } from '../../src/util/json';

export interface TranscriptOptions {
  sessionId?: string;
  agentId?: string;
  workspace?: string;
  startAt?: number;
  /** The system prompt and tools. With them it writes its requests too, as 2.1.358 does. */
  shape?: JsonObject;
}

export interface Step {
  id?: string;
  text?: string;
  tool?: { name: string; input: JsonObject; result: string };
  usage?: JsonObject;
}

/** Writes rows as Claude Code does, for more of them, or stranger ones, than the real client gives. */
export class ClaudeTranscript {
  readonly sessionId: string;
  readonly path: string;
  /** Not yet written. */
  rows: JsonObject[] = [];
  at: number;
  private parentUuid: string | null = null;
  private request: { id?: string; length: number; tail: string[] } = { length: 0, tail: [] };

  constructor(
    configDir: string,
    private readonly options: TranscriptOptions = {},
  ) {
    const { sessionId = randomUUID(), agentId, workspace = '/work/shed', shape } = options;
    const session = join(configDir, 'projects', workspace.replace(/\W/g, '-'), sessionId);
    this.sessionId = sessionId;
    this.path = `${agentId ? join(session, 'subagents', `agent-${agentId}`) : session}.jsonl`;
    this.at = options.startAt ?? Date.now() - 600_000;
    if (shape) this.rows.push({ type: 'api-request-shape', sessionId, shapeHash: 'shape', shape });
  }

  prompt(text: string): this {
    this.note('user', [{ type: 'text', text }]);
    return this.row({ type: 'user', message: { role: 'user', content: text } });
  }

  /** One call, with a row for each block of its reply, and its tool's result. */
  step({ id = `msg_${randomUUID()}`, text = 'Done.', tool, usage }: Step = {}): this {
    const requestRef = this.logRequest();
    const use = tool && { type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: tool.input };
    const blocks = [{ type: 'text', text }, ...(use ? [use] : [])];
    const message = {
      id,
      type: 'message',
      role: 'assistant',
      model: 'claude-sonnet-4-6',
      stop_reason: tool ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 1000, output_tokens: 100, ...usage },
    };
    for (const block of blocks) {
      const reply = { ...message, content: [block] };
      this.row({ type: 'assistant', requestId: `req_${id}`, requestRef, message: reply });
    }
    this.note('assistant', blocks);
    if (!tool) return this;
    const content = [{ type: 'tool_result', tool_use_id: use?.id, content: tool.result }];
    this.note('user', content);
    const toolUseResult = { stdout: tool.result };
    return this.row({ type: 'user', message: { role: 'user', content }, toolUseResult });
  }

  /** Takes the rows that are not yet written, as lines. */
  take(ending = '\n'): string {
    return this.rows
      .splice(0)
      .map((row) => JSON.stringify(row) + ending)
      .join('');
  }

  write(text = this.take()): this {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, text);
    return this;
  }

  private note(role: string, content: Json[]): void {
    if (this.options.shape) this.request.tail.push(hashOf({ role, content }));
  }

  private logRequest(): string | undefined {
    if (!this.options.shape) return undefined;
    const { id: base, length: keep, tail } = this.request;
    const id = randomUUID();
    const last = keep + tail.length - 1;
    this.rows.push({
      type: 'api-request',
      id,
      timestamp: new Date(this.at).toISOString(),
      shapeHash: 'shape',
      params: { model: 'claude-sonnet-4-6', max_tokens: 64_000 },
      cacheControl: [{ path: ['messages', last, 'content', 0], value: { type: 'ephemeral' } }],
      base,
      keep,
      tail,
    });
    this.request = { id, length: last + 1, tail: [] };
    return id;
  }

  private row(fields: JsonObject): this {
    const { parentUuid, sessionId } = this;
    const { agentId, workspace: cwd = '/work/shed', shape } = this.options;
    const uuid = (this.parentUuid = randomUUID());
    const timestamp = new Date((this.at += 2000)).toISOString();
    const version = shape ? '2.1.358' : '2.1.114';
    const place = { cwd, sessionId, version, gitBranch: 'main', uuid, timestamp };
    this.rows.push({ parentUuid, isSidechain: !!agentId, agentId, ...fields, ...place });
    return this;
  }
}
