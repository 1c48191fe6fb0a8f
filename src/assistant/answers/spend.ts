import { NONE, type CallFigures, type Group, type Selection } from '../../model/analytics';
import { costFigure, tallyOf, tokensFigure } from '../../model/figures';
import { formatCount, plural } from '../../model/format';
import { sumOf } from '../../model/shares';
import { totalTokens } from '../../model/usage';
import type { Names } from '../question/qualifiers';
import { dotted, type Row, type Section } from '../section';
import {
  callFigures,
  callRow,
  costText,
  EVERY,
  listCalls,
  nothingIn,
  placeOf,
  tokensText,
  type Answerer,
  type Asked,
} from './parts';

export const DIMENSIONS = [
  'model',
  'session',
  'day',
  'week',
  'month',
  'subagent',
  'workspace',
  'branch',
  'client',
] as const;
export type Dimension = (typeof DIMENSIONS)[number];

type Figures = Group<CallFigures>;

const MEASURES = {
  cost: {
    size: (group: Figures) => (group.costUsd ?? 0) + (group.estimatedUsd ?? 0),
    text: costText,
  },
  tokens: {
    size: (group: Figures) => totalTokens(group.usage),
    text: (group: Figures) => tokensFigure(group).text || 'no usage',
  },
  calls: {
    size: (group: Figures) => group.callCount,
    text: (group: Figures) => formatCount(group.callCount),
  },
};

type Measure = keyof typeof MEASURES;

const MOST_TIME_STEPS = 31;
const TIME_NAMES: Partial<Record<Dimension, Intl.DateTimeFormatOptions>> = {
  day: { weekday: 'short', month: 'short', day: 'numeric' },
  week: { month: 'short', day: 'numeric' },
  month: { month: 'long', year: 'numeric' },
};

function labelOf(by: Dimension, { key, title }: Figures): string {
  if (by in TIME_NAMES) {
    const start = new Date(key).toLocaleDateString(undefined, TIME_NAMES[by]);
    return by === 'week' ? `Week from ${start}` : start;
  }
  if (key === NONE) return by === 'subagent' ? 'Main agents' : `No ${by}`;
  return title ?? key;
}

function rowOf(by: Dimension, measure: Measure, group: Figures, { scope }: Asked): Row {
  const own: Selection =
    by in TIME_NAMES ? { since: group.key, until: group.until } : { [by]: group.key };
  return {
    label: labelOf(by, group),
    figure: MEASURES[measure].text(group),
    detail: dotted(
      measure !== 'cost' && costText(group),
      plural(group.callCount, 'call'),
      tokensText(group),
    ),
    place: placeOf({ ...scope.selection, ...own }),
  };
}

function summaryOf(total: CallFigures, { scope }: Asked): string {
  const sessions = scope.session ? '' : ` in ${plural(total.sessionCount, 'session')}`;
  const cost = `${costText(total)} for ${plural(total.callCount, 'call')}${sessions}`;
  return dotted(cost, tokensText(total));
}

function meanOf(total: CallFigures, count: number, by: Dimension): string {
  const each = (usd: number | null) => (usd === null ? null : usd / count);
  const mean = costText({
    ...total,
    costUsd: each(total.costUsd),
    subscriptionUsd: each(total.subscriptionUsd),
    estimatedUsd: each(total.estimatedUsd),
  });
  return `mean ${mean} ${by === 'session' ? 'a session' : `an active ${by}`}`;
}

/** What several models cost together, such as the versions of one. */
export async function spendOnModels(asked: Asked, models: Names): Promise<Section[]> {
  const scope = dotted(models.said, asked.scope.label);
  const { groups } = await callFigures(asked, 'model');
  const own = groups.filter(({ key, callCount }) => callCount > 0 && models.names.includes(key));
  if (own.length === 0)
    return nothingIn({ ...asked, scope: { ...asked.scope, label: scope } }, 'Spend');
  const total = sumOf(own);
  const summary = dotted(
    `${costText(total)} for ${plural(total.callCount, 'call')}`,
    tokensText(total),
  );
  const rows = own.map((group) => rowOf('model', 'cost', group, asked));
  return [{ title: 'Spend', scope, summary, rows }];
}

/** The total, and its largest parts. */
export function ranking(by: Dimension, measure: Measure, title?: string): Answerer {
  const heading = title ?? `${by.replace(/^./, (first) => first.toUpperCase())}s by ${measure}`;
  return breakdown(by, measure, heading, 'largest');
}

/** The total, and its latest steps in order of time. */
export function series(step: Dimension, measure: Measure): Answerer {
  return breakdown(
    step,
    measure,
    `${measure === 'cost' ? 'Cost' : 'Tokens'} per ${step}`,
    'latest',
  );
}

function breakdown(
  by: Dimension,
  measure: Measure,
  heading: string,
  kept: 'largest' | 'latest',
): Answerer {
  return async (asked) => {
    const { scope, limit } = asked;
    const { total, groups, groupCount } = await callFigures(asked, by);
    if (total.callCount === 0) return nothingIn(asked, heading);

    const { size } = MEASURES[measure];
    const used = groups.filter(({ callCount }) => callCount > 0);
    const ranked = used.toSorted((a, b) => size(b) - size(a));
    const isTime = by in TIME_NAMES;
    const shown =
      kept === 'latest' ? used.slice(-Math.max(limit, MOST_TIME_STEPS)) : ranked.slice(0, limit);
    const count = isTime ? used.length : groupCount;
    const kinds = measure === 'tokens' ? tokensFigure(total).notes : [];
    const notes = [...new Set([...kinds, ...costFigure(total).notes])];
    if (count > shown.length) notes.push(`Shows ${shown.length} of ${plural(count, by)}`);
    if (count > EVERY && measure !== 'cost')
      notes.push(`Ranks the ${formatCount(EVERY)} most expensive`);
    const [largest] = ranked;
    const peak = kept === 'latest' && largest && `most: ${labelOf(by, largest)}`;
    const mean = (isTime || by === 'session') && count > 1 && meanOf(total, count, by);
    const label = scope.session ? 'Open the session' : 'Show these sessions';
    return [
      {
        title: heading,
        scope: scope.label,
        summary: dotted(summaryOf(total, asked), mean, peak),
        rows: shown.map((group) => rowOf(by, measure, group, asked)),
        notes,
        more: { label, place: placeOf(scope.selection) },
      },
    ];
  };
}

export const costliestSteps: Answerer = async (asked) => {
  const title = 'Most expensive calls';
  const [calls, { total }] = await Promise.all([
    listCalls(asked, { sort: 'cost', limit: asked.limit }),
    callFigures(asked),
  ]);
  if (total.callCount === 0) return nothingIn(asked, title);
  const rows = calls.map((call) => callRow(call, costText(tallyOf([call])), asked));
  const { notes } = costFigure(total);
  return [{ title, scope: asked.scope.label, summary: summaryOf(total, asked), rows, notes }];
};
