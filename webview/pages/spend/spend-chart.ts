import type { TemplateResult } from 'lit';
import {
  NONE,
  type CallFigures,
  type Group,
  type Selection,
  type TimeStep,
} from '../../../src/model/analytics';
import { costFigure } from '../../../src/model/figures';
import { formatUsd, plural, shortModel } from '../../../src/model/format';
import type { Usd } from '../../../src/model/units';
import { meteredUsd } from '../../figures/figures';
import type { Questions } from '../../figures/figures-page';
import { nameOf } from '../../figures/labels';
import { barChart, type ChartMark } from './bar-chart';

/** As many as there are classes `model-N` in charts.css. */
const COLOURS = [0, 1, 2, 3, 4];
const ROUNDING_USD = 1e-9;

type Step = Group<CallFigures>;

/** Money that was charged, and money that was not, look different in each model's colour. */
const KINDS = [
  { shade: '', label: 'Charged', of: (step: Step) => meteredUsd(step) ?? 0 },
  { shade: 'equivalent', label: 'Subscription', of: (step: Step) => step.subscriptionUsd ?? 0 },
  { shade: 'estimated', label: 'Estimated', of: (step: Step) => step.estimatedUsd ?? 0 },
];

export interface SpendSeries {
  step: TimeStep;
  total: CallFigures;
  steps: Step[];
  /** The most expensive ones. */
  models: { name: string; paint: string; steps: Step[] }[];
}

/** A model keeps the colour of its rank in all history, so that it holds from period to period. */
function coloursOf(shown: string[], ranked: string[]): number[] {
  const own = shown.map((name) => ranked.indexOf(name));
  const free = COLOURS.filter((colour) => !own.includes(colour));
  return own.map((colour) => (COLOURS.includes(colour) ? colour : (free.shift() ?? 0)));
}

function labelOf(model: string, all: string[]): string {
  if (model === NONE) return nameOf('model', model);
  const namesakes = all.filter((other) => shortModel(other) === shortModel(model));
  return namesakes.length > 1 ? model : shortModel(model);
}

export async function loadSpend(ask: Questions, step: TimeStep): Promise<SpendSeries> {
  const top = { by: 'model', limit: COLOURS.length } as const;
  const allHistory = { since: null, until: null, workspace: null, model: null };
  const [all, shown, ranked] = await Promise.all([
    ask.calls({ by: step }),
    ask.calls(top),
    ask.calls({ ...top, ...allHistory }),
  ]);
  const names = shown.groups.map(({ key }) => key);
  const colours = coloursOf(
    names,
    ranked.groups.map(({ key }) => key),
  );
  // Left open, each model's series would begin at its own first call.
  const since = all.groups[0]?.key;
  const models = names.map(async (name, at) => ({
    name: labelOf(name, names),
    paint: `model-${colours[at]}`,
    steps: (await ask.calls({ by: step, model: name, ...(since && { since }) })).groups,
  }));
  return { step, total: all.total, steps: all.groups, models: await Promise.all(models) };
}

export function callsSummary(group: CallFigures): string {
  if (group.callCount === 0) return '';
  const counts = `${plural(group.callCount, 'call')} in ${plural(group.sessionCount, 'session')}`;
  return [costFigure(group).text, counts].filter(Boolean).join(', ');
}

/** Bars of spend over time, stacked by model. */
export function spendChart(
  { step, steps, models }: SpendSeries,
  open: (span: Selection) => void,
  marks: ChartMark[] = [],
): TemplateResult {
  const kinds = KINDS.filter((kind) => steps.some(kind.of));
  const series = [...models, { name: 'Other models', paint: 'other-models' }];
  // Where all of it is on a subscription there is nothing to tell apart, and the heading says so.
  const shadeOf = (shade: string) => (kinds.length === 1 && shade === 'equivalent' ? '' : shade);
  const layers = series.flatMap(({ name, paint }) =>
    kinds.map(({ shade }) => ({ paint, label: name, shade: shadeOf(shade) })),
  );

  const stepsByKey = models.map((model) => new Map(model.steps.map((each) => [each.key, each])));
  const amountsOf = (whole: Step): Usd[] => {
    const parts = stepsByKey.map((byKey) => byKey.get(whole.key));
    const others = kinds.map((kind) => {
      const left = parts.reduce((usd, part) => usd - (part ? kind.of(part) : 0), kind.of(whole));
      return left > ROUNDING_USD ? left : 0;
    });
    return [...parts.flatMap((part) => kinds.map((kind) => (part ? kind.of(part) : 0))), ...others];
  };
  const bars = steps.map((each) => ({
    ...each,
    amounts: amountsOf(each),
    summary: callsSummary(each),
  }));
  const shades = kinds.some(({ shade }) => shadeOf(shade)) ? kinds : [];
  return barChart({ step, layers, shades, bars, marks, tickText: formatUsd, open });
}
