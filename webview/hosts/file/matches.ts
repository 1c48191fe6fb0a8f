import type { Filter } from '../../../src/filter';
import { isJsonPhrase, patternOf } from '../../../src/filter/phrase';
import type { Comparison, Condition } from '../../../src/filter/terms';
import type { SessionMatches } from '../../../src/model/api';
import type { EmbeddedSession } from '../../../src/model/embedded';
import { hasFailed, type Call, type ToolCall } from '../../../src/model/trace';

// The filter language over one session, with no database. A test holds it to the engine's answers.

const COMPARE: Record<Comparison, (left: number, right: number) => boolean> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '=': (left, right) => left === right,
};

function contains(texts: (string | null | undefined)[], text: string): boolean {
  return texts.some((candidate) => candidate?.toLowerCase().includes(text));
}

class Matcher {
  private readonly holders = new Map<string, Set<string>>();

  constructor(private readonly session: EmbeddedSession) {}

  call(call: Call, condition: Condition): boolean {
    const { session, turns, toolCalls } = this.session.detail;
    switch (condition.key) {
      case 'text': {
        const prompt = turns.find(({ id }) => id === call.id)?.prompt;
        const targets = toolCalls.flatMap((tool) => (tool.callId === call.id ? tool.target : []));
        const summaries = [call.preview, call.error ?? call.purpose, prompt, ...targets];
        return this.holds(call.id, condition.text) || contains(summaries, condition.text);
      }
      case 'header':
        return contains(this.headers(call), condition.text.replace(/^([\w-]+)\s*[=:]\s*/, '$1='));
      case 'model':
      case 'upstream':
      case 'worktree':
      case 'branch':
        return contains([call[condition.key]], condition.text);
      case 'tool':
        return contains(call.toolNames, condition.text);
      case 'client':
      case 'workspace':
      case 'repository':
        return contains([session[condition.key]], condition.text);
      case 'pinned':
        return session.pinned;
      case 'billing':
        return call.billing === condition.word;
      case 'is':
      case 'state':
        return condition.word === 'error'
          ? hasFailed(call.outcome)
          : call.outcome === condition.word;
      case 'http-status':
        return call.status !== null && call.status >= condition.from && call.status <= condition.to;
      case 'cost':
        return call.costUsd !== null && COMPARE[condition.comparison](call.costUsd, condition.usd);
      case 'since':
        return Date.parse(call.startedAt) >= condition.time;
      case 'until':
        return Date.parse(call.startedAt) <= condition.time;
    }
  }

  toolCall({ id, name, target, status, callId }: ToolCall, condition: Condition): boolean {
    switch (condition.key) {
      case 'text':
        return this.holds(id, condition.text) || contains([`${name} ${target}`], condition.text);
      case 'tool':
        return contains([name], condition.text);
      case 'is':
      case 'state':
        return status === condition.word;
      default: {
        const call = this.session.calls[callId]?.detail.call;
        return call !== undefined && this.call(call, condition);
      }
    }
  }

  private holds(id: string, text: string): boolean {
    const ids = this.holders.get(text) ?? this.findHolders(text);
    this.holders.set(text, ids);
    return ids.has(id);
  }

  private findHolders(text: string): Set<string> {
    const { passages, toolCalls } = this.session;
    // A passage has only the values of a tool's input.
    const inputs = Object.values(isJsonPhrase(text) ? toolCalls : {}).map(({ toolCall, input }) => {
      return { ids: [toolCall.callId, toolCall.id], text: JSON.stringify(input) };
    });
    const pattern = patternOf(text);
    const found = [...passages, ...inputs].filter((passage) => pattern.test(passage.text));
    return new Set(found.flatMap(({ ids }) => ids));
  }

  private headers({ id }: Call): string[] {
    const { requestHeaders = [], responseHeaders = [] } = this.session.calls[id]?.detail ?? {};
    return [...requestHeaders, ...responseHeaders].map((header) => header.join('='));
  }
}

export function matchesIn(session: EmbeddedSession, filter: Filter): SessionMatches {
  const matcher = new Matcher(session);
  const asks = (key: string) => filter.some((term) => term.key === key && !term.negated);
  const calls = (asks('tool') ? [] : session.detail.calls).filter((call) =>
    filter.every((term) => matcher.call(call, term) !== term.negated),
  );
  const toolCalls = (asks('cost') ? [] : session.detail.toolCalls).filter((tool) =>
    filter.every((term) => matcher.toolCall(tool, term) !== term.negated),
  );
  return { callIds: calls.map(({ id }) => id), toolCallIds: toolCalls.map(({ id }) => id) };
}
