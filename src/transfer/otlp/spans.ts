import { hash } from 'node:crypto';
import type { SessionDetail } from '../../model/api';
import { baseName } from '../../model/format';
import { hasFailed, type Agent, type Call, type ToolCall } from '../../model/trace';
import { SECOND, type Ms, type Timestamp } from '../../model/units';
import { promptTokens } from '../../model/usage';
import type { Span } from './span';

/** A span without content, and where in history the rest of it is. */
export interface Outline extends Span {
  subject: { type: 'session' } | { type: 'agent' | 'call' | 'tool'; id: string };
}

const TRACE_ID_DIGITS = 32;
const SPAN_ID_DIGITS = 16;

/** The conventions' names for providers, by host. Any other is named after its wire format. */
const PROVIDERS: [host: RegExp, name: string][] = [
  [/\.azure\.com$/, 'azure.ai.openai'],
  [/\.amazonaws\.com$/, 'aws.bedrock'],
  [/aiplatform\.googleapis\.com$/, 'gcp.vertex_ai'],
  [/^api\.deepseek\.com$/, 'deepseek'],
  [/^api\.groq\.com$/, 'groq'],
  [/^api\.mistral\.ai$/, 'mistral_ai'],
  [/^api\.x\.ai$/, 'x_ai'],
];

function providerOf({ upstream, dialect }: Call): string {
  const byFormat = dialect?.startsWith('gemini') ? 'gcp.gemini' : dialect?.replace(/-.*/, '');
  return PROVIDERS.find(([host]) => host.test(upstream))?.[1] ?? byFormat ?? upstream;
}

function timesOf(startedAt: Timestamp, duration: Ms | null) {
  const start = Date.parse(startedAt);
  return { start, end: start + (duration ?? 0) };
}

/** A session as a trace in the GenAI conventions. Ids follow from the session's, so they repeat. */
export class SessionTrace {
  private readonly traceId: string;
  private readonly generations: Call[];
  private readonly subagents: Map<string, Agent>;

  constructor(private readonly detail: SessionDetail) {
    this.traceId = hash('sha256', detail.session.id).slice(0, TRACE_ID_DIGITS);
    this.generations = detail.calls.filter(({ kind }) => kind !== 'other');
    const subagents = detail.agents.filter(({ parentId }) => parentId !== null);
    this.subagents = new Map(subagents.map((agent) => [agent.id, agent]));
  }

  /** The calls and tool calls that have ended. */
  steps(): Outline[] {
    const calls = this.generations.filter(({ outcome }) => outcome !== 'running');
    const tools = this.detail.toolCalls.filter(({ status }) => status !== 'running');
    return [...calls.map((call) => this.call(call)), ...tools.map((tool) => this.tool(tool))];
  }

  agents(): Outline[] {
    return [...this.subagents.values()].map((agent) => this.agent(agent));
  }

  root(): Outline {
    const { session } = this.detail;
    const [first] = this.generations;
    const duration = Date.parse(session.lastActiveAt) - Date.parse(session.startedAt);
    return this.outline({ type: 'session' }, null, 'invoke_agent', session.client, {
      ...timesOf(session.startedAt, duration),
      error: session.status === 'error' ? 'last_call_failed' : null,
      attributes: {
        'gen_ai.agent.name': session.client,
        'gen_ai.provider.name': first && providerOf(first),
        'tracepane.workspace': session.workspace && baseName(session.workspace),
        'vcs.repository.name': session.repository && baseName(session.repository),
        'vcs.ref.head.name': session.branches.at(-1) ?? null,
      },
    });
  }

  private agent(agent: Agent): Outline {
    const calls = this.generations.filter(({ agentId }) => agentId === agent.id);
    const start = Date.parse(agent.startedAt);
    const ends = calls.map((call) => timesOf(call.startedAt, call.durationMs).end);
    const parentId = agent.spawnedBy
      ? this.idOf({ type: 'tool', id: agent.spawnedBy })
      : this.idOfAgent(agent.parentId ?? '');
    return this.outline({ type: 'agent', id: agent.id }, parentId, 'invoke_agent', agent.name, {
      start,
      end: ends.reduce((latest, end) => Math.max(latest, end), start),
      error: null,
      attributes: {
        'gen_ai.agent.id': agent.id,
        'gen_ai.agent.name': agent.name,
        'gen_ai.provider.name': calls[0] && providerOf(calls[0]),
      },
    });
  }

  private call(call: Call): Outline {
    const { id, usage, status, billing, costUsd } = call;
    const operation = call.dialect?.startsWith('gemini') ? 'generate_content' : 'chat';
    const failure = status !== null && status >= 400 ? String(status) : call.outcome;
    const server = call.source === 'wire' ? URL.parse(`any://${call.upstream}`) : null;
    return this.outline({ type: 'call', id }, this.idOfAgent(call.agentId), operation, call.model, {
      ...timesOf(call.startedAt, call.durationMs),
      error: hasFailed(call.outcome) ? failure : null,
      attributes: {
        'gen_ai.provider.name': providerOf(call),
        'gen_ai.request.model': call.model,
        'gen_ai.response.time_to_first_chunk': call.ttftMs && call.ttftMs / SECOND,
        // The conventions count cached tokens as input too.
        'gen_ai.usage.input_tokens': usage && promptTokens(usage),
        'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
        'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
        'gen_ai.usage.output_tokens': usage?.output,
        'server.address': server?.hostname,
        'server.port': server?.port ? Number(server.port) : null,
        'tracepane.call.kind': call.kind,
        'tracepane.call.source': call.source,
        'tracepane.call.outcome': call.outcome,
        'tracepane.cost.metered_usd': billing === 'metered' ? costUsd : null,
        'tracepane.cost.subscription_equivalent_usd': billing === 'subscription' ? costUsd : null,
        'tracepane.cost.estimated_usd': call.estimatedUsd,
      },
    });
  }

  private tool({ id, name, agentId, startedAt, durationMs, status }: ToolCall): Outline {
    return this.outline({ type: 'tool', id }, this.idOfAgent(agentId), 'execute_tool', name, {
      ...timesOf(startedAt, durationMs),
      error: status === 'error' ? 'tool_error' : null,
      attributes: { 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': id },
    });
  }

  private outline(
    subject: Outline['subject'],
    parentId: string | null,
    operation: string,
    target: string | null,
    { error, attributes, ...times }: Facts,
  ): Outline {
    return {
      subject,
      traceId: this.traceId,
      id: this.idOf(subject),
      parentId,
      name: target ? `${operation} ${target}` : operation,
      isClient: subject.type === 'call',
      ...times,
      hasFailed: error !== null,
      attributes: {
        'gen_ai.operation.name': operation,
        'gen_ai.conversation.id': this.detail.session.id,
        'error.type': error,
        ...attributes,
      },
    };
  }

  /** The main agent's span is the session's. */
  private idOfAgent(id: string): string {
    return this.idOf(this.subagents.has(id) ? { type: 'agent', id } : { type: 'session' });
  }

  private idOf(subject: Outline['subject']): string {
    const name = `${this.traceId} ${subject.type} ${'id' in subject ? subject.id : ''}`;
    return hash('sha256', name).slice(0, SPAN_ID_DIGITS);
  }
}

interface Facts extends Pick<Span, 'start' | 'end' | 'attributes'> {
  error: string | null;
}
