import { NO_AMOUNT, rankOf, type Amount } from './amount';
import { formatTokens } from './format';
import { monthlyFigure, perMonth } from './savings';
import { sectionsOf } from './sections';
import type { Subject } from './subjects';
import { estimateText, firstWords } from './text';

/** That of the labels by which subjects know their headings. */
const HEADING_LENGTH = 80;

/**
 * Says what each section of an instruction file costs. `subjects` are the file's own, over so many
 * days. Their figures are scaled to the text as it is now, so that a cut shows at once.
 */
export function sectionCosts(markdown: string, subjects: readonly Subject[], days: number) {
  const sections = sectionsOf(markdown).filter(({ text }) => text.trim() !== '');
  return sections.map(({ heading, line, text }) => {
    const label = heading === undefined ? null : firstWords(heading, HEADING_LENGTH);
    const subject = subjects.find((it) => it.heading === label && it.standingEstimate > 0);
    const estimate = estimateText(text);
    const share = subject ? estimate / subject.standingEstimate : 0;
    const tokens = subject ? Math.round(subject.standingTokens * share) : estimate;
    const amount: Amount = subject ?? NO_AMOUNT;
    const cost =
      rankOf(amount) > 0 ? monthlyFigure(perMonth(amount, days / share)).text : 'no cost recorded';
    return { line, text: `About ${formatTokens(tokens)} tokens · ${cost}` };
  });
}
