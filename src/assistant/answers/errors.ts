import type { CallFigures } from '../../model/analytics';
import type { CallListing } from '../../model/api';
import { formatCount, formatRate, plural } from '../../model/format';
import { groupBy } from '../../util/group-by';
import { dotted, type Section } from '../section';
import { callFigures, callRow, EVERY, listCalls, nothingIn, placeOf, type Answerer } from './parts';
import { toolFailures } from './tools';

const TITLE = 'Failed model calls';

function rateOf({ failedCallCount, callCount }: CallFigures): string {
  return formatRate(failedCallCount / callCount);
}

function causeOf({ status, outcome }: CallListing): string {
  if (outcome === 'reset') return 'reset';
  if (status === null) return 'no connection';
  return status < 400 ? 'in the stream' : String(status);
}

function causesOf(failed: CallListing[]): string[] {
  const commonest = [...groupBy(failed, causeOf)].sort(([, a], [, b]) => b.length - a.length);
  return commonest.map(([cause, calls]) => `${cause} ×${calls.length}`);
}

export const errorsBy =
  (by: 'model' | 'session'): Answerer =>
  async (asked) => {
    const { scope, limit } = asked;
    const [{ total, groups }, failed] = await Promise.all([
      callFigures(asked, by),
      listCalls(asked, { q: 'is:error', limit: EVERY }),
    ]);
    if (total.callCount === 0) return nothingIn(asked, TITLE);

    const outOf = (figures: CallFigures) =>
      `${formatCount(figures.failedCallCount)} of ${plural(figures.callCount, 'call')}`;
    const failing = groups.filter(({ failedCallCount }) => failedCallCount > 0);
    const rates: Section = {
      title: TITLE,
      scope: scope.label,
      summary: dotted(`${outOf(total)} failed (${rateOf(total)})`, ...causesOf(failed)),
      rows: failing
        .sort((a, b) => b.failedCallCount - a.failedCallCount)
        .slice(0, limit)
        .map((group) => ({
          label: group.title ?? group.key,
          figure: outOf(group),
          detail: `${rateOf(group)} failed`,
          place: placeOf({ ...scope.selection, [by]: group.key }),
        })),
      notes:
        failed.length < total.failedCallCount
          ? [`The causes are those of the latest ${formatCount(failed.length)}`]
          : [],
    };
    const rows = failed.slice(0, limit).map((call) => callRow(call, causeOf(call), asked));
    return rows.length === 0 ? [rates] : [rates, { title: 'Latest failures', rows }];
  };

export const failuresOfBothKinds: Answerer = async (asked) =>
  (await Promise.all([errorsBy('model')(asked), toolFailures(asked)])).flat();

export const rateLimits: Answerer = async (asked) => {
  const { api, scope, limit } = asked;
  const title = 'Rate limits';
  const [{ total }, limited] = await Promise.all([
    callFigures(asked),
    api.get('/api/calls', { ...scope.selection, q: 'status:429', limit }),
  ]);
  if (total.callCount === 0) return nothingIn(asked, title);
  const count = limited.total === 0 ? 'No call' : plural(limited.total, 'call');
  const rows = limited.calls.map((call) => callRow(call, '429', asked));
  return [
    { title, scope: scope.label, summary: `${count} got status 429, “too many requests”.`, rows },
  ];
};
