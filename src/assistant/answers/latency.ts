import type { Spread } from '../../model/analytics';
import { formatDuration, formatWhen, plural } from '../../model/format';
import { dotted } from '../section';
import { type Answerer, callFigures, callRow, durationText, lengthOf } from './parts';
import { listCalls, nothingIn, placeOf } from './parts';

function spreadText(name: string, spread: Spread | null): string {
  if (!spread) return `${name}: unknown.`;
  return `${name}: median ${formatDuration(spread.median)}, p95 ${formatDuration(spread.p95)}.`;
}

/** `first` says which models lead the list. */
export const latency =
  (first: 'fastest' | 'slowest'): Answerer =>
  async (asked) => {
    const { api, scope, limit } = asked;
    const [spreads, { total, groups }, slowest] = await Promise.all([
      api.get('/api/analytics/latency', scope.selection),
      callFigures(asked, 'model'),
      listCalls(asked, { q: 'status:ok', sort: 'duration', limit }),
    ]);
    if (total.callCount === 0) return nothingIn(asked, 'Latency');

    const sentences = [
      spreadText('First token', spreads.ttftMs),
      spreadText('Whole call', spreads.durationMs),
    ];
    const direction = first === 'fastest' ? 1 : -1;
    const models = groups
      .filter(({ meanTtftMs }) => meanTtftMs !== null)
      .sort((a, b) => direction * ((a.meanTtftMs ?? 0) - (b.meanTtftMs ?? 0)))
      .map(({ key, meanTtftMs, tokensPerSecond, callCount }) => ({
        label: key,
        figure: durationText(meanTtftMs),
        detail: dotted(
          'mean time to first token',
          tokensPerSecond !== null && `${Math.round(tokensPerSecond)} tokens/s`,
          plural(callCount, 'call'),
        ),
        place: placeOf({ ...scope.selection, model: key }),
      }));
    const notes = ['Times are those of the calls that succeeded'];
    const rows = slowest.map((call) => callRow(call, durationText(call.durationMs), asked));
    return [
      { title: 'Latency', scope: scope.label, summary: sentences.join(' '), rows: models, notes },
      ...(first === 'slowest' && rows.length > 0 ? [{ title: 'Slowest calls', rows }] : []),
    ];
  };

export const sessionsByLength =
  (first: 'Longest' | 'Shortest'): Answerer =>
  async (asked) => {
    const { api, scope, limit } = asked;
    const title = `${first} sessions`;
    const order = first === 'Longest' ? 'desc' : 'asc';
    const { sessions } = await api.get('/api/sessions', {
      ...scope.selection,
      sort: 'duration',
      order,
      limit,
    });
    if (sessions.length === 0) return nothingIn(asked, title, 'sessions');
    const rows = sessions.map((session) => ({
      label: session.title,
      figure: lengthOf(session),
      detail: `Began ${formatWhen(session.startedAt)}`,
      place: placeOf({ session: session.id }),
    }));
    return [{ title, scope: scope.label, rows, notes: ['From the first call to the last'] }];
  };
