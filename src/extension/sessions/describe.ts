import { fullnessOf, stateOf } from '../../model/attention';
import { costFigure, tokensFigure } from '../../model/figures';
import { formatTokens, oneLine } from '../../model/format';
import { sourceNotes } from '../../model/source-text';
import type { Session } from '../../model/trace';
import type { Totals } from '../../model/usage';

export function joinFacts(facts: (string | null | false)[]): string {
  return facts.filter(Boolean).join(' · ');
}

export function titleOf(session: Session): string {
  return oneLine(session.title) || session.client;
}

export function costOf(totals: Totals): string {
  return costFigure(totals).text;
}

/** Cost and tokens, with what they leave out, a line each. */
export function totalsLines(totals: Totals): string[] {
  const cost = costFigure(totals);
  const tokens = tokensFigure(totals).text;
  return [cost.text && `Cost: ${cost.text}`, ...cost.notes, tokens && `Tokens: ${tokens}`].filter(
    Boolean,
  );
}

export function sessionLines(session: Session): string[] {
  const { client, model, contextTokens } = session;
  const lines = [
    titleOf(session),
    joinFacts([client, model, stateOf(session)]),
    ...totalsLines(session),
  ];
  if (contextTokens !== null) {
    lines.push(`Context: ${fullnessOf(session)?.explanation ?? formatTokens(contextTokens)}`);
  }
  return [...lines, ...sourceNotes(session).slice(0, 1), ...session.gaps];
}
