import type { Group, ToolFigures } from '../../model/analytics';
import { formatCount, formatRate, formatTokens, formatWhen, plural } from '../../model/format';
import { isWithin } from '../scopes';
import { dotted, type Row, type Section } from '../section';
import { type Answerer, type Asked, durationText, EVERY, nothingIn, placeOf } from './parts';

type Tool = Group<ToolFigures>;

interface Ranking {
  title: string;
  size: (tool: Tool) => number;
  figure: (tool: Tool) => string;
}

const BY_CALLS: Ranking = {
  title: 'Tools by calls',
  size: (tool) => tool.toolCallCount,
  figure: (tool) => formatCount(tool.toolCallCount),
};
const BY_TOKENS: Ranking = {
  title: 'Tools by tokens returned',
  size: (tool) => tool.resultTokens ?? 0,
  figure: (tool) => `~${formatTokens(tool.resultTokens ?? 0)} est.`,
};
const BY_FAILURES: Ranking = {
  title: 'Tool failures',
  size: (tool) => tool.failedToolCallCount,
  figure: (tool) =>
    `${formatCount(tool.failedToolCallCount)} of ${formatCount(tool.toolCallCount)}`,
};
const BY_DURATION: Ranking = {
  title: 'Tools by mean duration',
  size: (tool) => tool.meanDurationMs ?? 0,
  figure: (tool) => durationText(tool.meanDurationMs),
};

function failuresText({ toolCallCount, failedToolCallCount }: ToolFigures): string {
  if (failedToolCallCount === 0) return 'none failed';
  const share = formatRate(failedToolCallCount / toolCallCount);
  return `${formatCount(failedToolCallCount)} failed (${share})`;
}

async function rank(asked: Asked, { title, size, figure }: Ranking): Promise<Section[]> {
  const { api, scope, limit } = asked;
  const query = { ...scope.selection, by: 'tool', limit: EVERY } as const;
  const { total, groups } = await api.get('/api/analytics/tools', query);
  if (total.toolCallCount === 0) return nothingIn(asked, title, 'tool calls');

  const ranked = groups.filter((tool) => size(tool) > 0).sort((a, b) => size(b) - size(a));
  const rows = ranked.slice(0, limit).map((tool) => ({
    label: tool.key,
    figure: figure(tool),
    detail: dotted(failuresText(tool), `mean time ${durationText(tool.meanDurationMs)}`),
    place: placeOf({ ...scope.selection, tool: tool.key }),
  }));
  const notes = [];
  if (ranked.length > limit) notes.push(`Shows ${limit} of ${plural(ranked.length, 'tool')}`);
  if (total.inferredDurationCount > 0) notes.push('Times may include a wait for approval');
  const summary = dotted(plural(total.toolCallCount, 'tool call'), failuresText(total));
  return [{ title, scope: scope.label, summary, rows, notes }];
}

async function latestFailures({ api, scope, limit }: Asked): Promise<Row[]> {
  const { session: sessionId, tool } = scope.selection;
  if (sessionId === undefined) return [];
  const { toolCalls } = await api.get('/api/sessions/:id', { id: sessionId });
  const failed = toolCalls.filter(
    ({ status, name, startedAt }) =>
      status === 'error' && name === (tool ?? name) && isWithin(scope, startedAt),
  );
  return failed
    .slice(-limit)
    .reverse()
    .map(({ id, name, target, startedAt }) => ({
      label: `${name} ${target}`,
      figure: formatWhen(startedAt),
      place: { view: 'session', sessionId, toolCallId: id },
    }));
}

export const toolUse: Answerer = (asked) => rank(asked, BY_CALLS);

export const toolTokens: Answerer = (asked) => rank(asked, BY_TOKENS);

export const toolLatency: Answerer = (asked) => rank(asked, BY_DURATION);

export const toolFailures: Answerer = async (asked) => {
  const [sections, rows] = await Promise.all([rank(asked, BY_FAILURES), latestFailures(asked)]);
  return rows.length === 0 ? sections : [...sections, { title: 'Latest failed tool calls', rows }];
};
