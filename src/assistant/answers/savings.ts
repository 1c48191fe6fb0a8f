import { amountFigure } from '../../model/amount';
import { baseName, oneLine } from '../../model/format';
import {
  actualFigure,
  basisOf,
  editText,
  folderlessNote,
  monthlyFigure,
  quotaText,
  type Saving,
  type Savings,
} from '../../model/savings';
import { dotted, type Row, type Section } from '../section';
import type { Answerer } from './parts';

function rowOf(saving: Saving, isAmongSeveral: boolean, withEdit: boolean): Row {
  const { title, client, workspace, evidence, advice, edit, sessionId } = saving;
  const how = edit ? [editText(edit), ...(withEdit ? [JSON.stringify(edit.text)] : [])] : [];
  return {
    label: `${title} (${dotted(client, isAmongSeveral && baseName(workspace))})`,
    figure: dotted(monthlyFigure(saving.monthly).text, quotaText(saving)),
    detail: oneLine([...evidence, advice, ...how].join(' ')),
    place: { view: 'session', sessionId },
  };
}

/** `withEdits` adds the text of each setting, for an agent that may make it. */
export function savingsSection(
  found: Savings,
  workspace?: string,
  { withEdits = false } = {},
): Section {
  const { savings, monthly, saved, days, sessionCount } = found;
  const heading = { title: 'Savings', scope: workspace ?? 'All workspaces' };
  const [none = 'No agent has run here lately.'] = folderlessNote(found);
  if (sessionCount === 0) return { ...heading, summary: none, rows: [] };
  const total = `These changes would save ${monthlyFigure(monthly).text}.`;
  const past = `In the last ${days} days that is ${amountFigure(saved).text} of the ${actualFigure(found).text} spent.`;
  return {
    ...heading,
    summary: savings.length > 0 ? `${total} ${past}` : 'No change is worth making.',
    rows: savings.map((saving) => rowOf(saving, workspace === undefined, withEdits)),
    notes: savings.length > 0 ? basisOf(found) : basisOf(found).slice(0, 1),
  };
}

export const savings: Answerer = async ({ api, scope }) => {
  const { workspace } = scope.selection;
  const section = savingsSection(await api.get('/api/savings', { workspace }), workspace);
  return [{ ...section, more: { label: 'Open Savings', place: { view: 'savings', workspace } } }];
};
