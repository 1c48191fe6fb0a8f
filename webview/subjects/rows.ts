import { byAmount, rankOf, sumAmounts } from '../../src/model/amount';
import { plural } from '../../src/model/format';
import type { Subject } from '../../src/model/subjects';
import { groupBy } from '../../src/util/group-by';

/** What weighs less than this share of the whole is folded away. */
const LEAST_SHARE = 0.01;
const FEWEST_SHOWN = 5;
const MOST_SHOWN = 15;
const MOST_HEADINGS = 4;
/** How many rows one click unfolds. */
export const UNFOLDED_AT_ONCE = 100;

export interface Row {
  id: string;
  label: string;
  /** Several for an instruction file, or for a fold. The costliest comes first. */
  subjects: Subject[];
  /** It stands for rows that are not shown. */
  isFold?: boolean;
  isHeading?: boolean;
}

/** With no price to go by, tokens billed still say what weighs most. */
export function weigher(all: Subject[]): (subjects: Subject[]) => number {
  if (all.some((subject) => rankOf(subject) > 0)) return (some) => rankOf(sumAmounts(some));
  return (some) => some.reduce((sum, { billedTokens }) => sum + billedTokens, 0);
}

/** An instruction file is one row, so that many small headings do not hide a large file. */
export function wholeRows(subjects: Subject[]): Row[] {
  const withoutHeading = (text: string, heading: string | null, mark: string) =>
    heading === null ? text : text.slice(0, -(heading.length + mark.length));
  const groups = groupBy(subjects, ({ id, heading }) => withoutHeading(id, heading, '#'));
  const rows = [...groups].map(([id, group]): Row => {
    return { id, label: withoutHeading(group[0].name, group[0].heading, ' › '), subjects: group };
  });
  return rows.sort((a, b) => byAmount(sumAmounts(a.subjects), sumAmounts(b.subjects)));
}

/** `unfolded` says how many rows the user has taken out of each fold. */
export function shownRows(subjects: Subject[], unfolded: ReadonlyMap<string, number>): Row[] {
  const weigh = weigher(subjects);
  const least = weigh(subjects) * LEAST_SHARE;

  function folded(rows: Row[], id: string, noun: string, fewest: number, most: number): Row[] {
    const large = rows.filter((row) => weigh(row.subjects) >= least).length;
    const count = Math.min(Math.max(large, fewest), most) + (unfolded.get(id) ?? 0);
    const rest = rows.slice(count);
    if (rest.length <= 1) return rows;
    const label = plural(rest.length, `${count > 0 ? 'smaller ' : ''}${noun}`);
    const small = rest.flatMap((row) => row.subjects);
    const fold = { id, label, subjects: small, isFold: true, isHeading: rest[0]?.isHeading };
    return [...rows.slice(0, count), fold];
  }

  return folded(wholeRows(subjects), 'fold', 'subject', FEWEST_SHOWN, MOST_SHOWN).flatMap((row) => {
    if (row.isFold || row.subjects.length === 1) return row;
    const headings = row.subjects.map((subject): Row => {
      const label = subject.heading ?? 'Before the first heading';
      return { id: `heading ${subject.id}`, label, subjects: [subject], isHeading: true };
    });
    return [row, ...folded(headings, `fold ${row.id}`, 'heading', 0, MOST_HEADINGS)];
  });
}
