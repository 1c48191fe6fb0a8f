import type { Place } from '../model/panel-protocol';
import { firstWords } from '../model/text';

const TITLE_LENGTH = 40;

export interface Row {
  label: string;
  figure: string;
  detail?: string;
  /** What is behind the figure. */
  place?: Place;
}

/** One part of a computed answer. It is data, so that a captured title never becomes markup. */
export interface Section {
  title: string;
  /** Which calls it covers. */
  scope?: string;
  summary?: string;
  rows: Row[];
  /** What the figures leave out. */
  notes?: string[];
  more?: { label: string; place: Place };
}

/** A session's title, short enough to sit beside other words. */
export function quoted(title: string): string {
  return `“${firstWords(title, TITLE_LENGTH)}”`;
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** For a terminal or a model. `refer` words a link. */
export function sectionLines(section: Section, refer: (place: Place) => string): string[] {
  const { title, scope, summary, rows, notes = [], more } = section;
  const rowLines = rows.flatMap(({ label, figure, detail, place }) => {
    const below = dotted(detail, place && refer(place));
    return [figure ? `- ${label}: ${figure}` : `- ${label}`, ...(below ? [`  ${below}`] : [])];
  });
  const link = more ? [`${more.label}: ${refer(more.place)}`] : [];
  const lines = [dotted(title, scope), summary ?? '', ...rowLines, ...notes, ...link];
  return lines.filter(Boolean);
}
