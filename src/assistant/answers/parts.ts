import type { Api } from '../../api/client';
import type { Query } from '../../api/routes';
import type { Selection } from '../../model/analytics';
import type { CallListing } from '../../model/api';
import { localZone } from '../../model/calendar';
import { cachedShare, costFigure, lengthOfSession, tokensFigure } from '../../model/figures';
import { formatDuration, formatWhen, shortModel } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import type { Session } from '../../model/trace';
import type { Ms } from '../../model/units';
import type { Totals } from '../../model/usage';
import type { Scope } from '../scopes';
import { dotted, quoted, type Row, type Section } from '../section';

/** The most that a list of the API gives. */
export const EVERY = 1000;

export interface Asked {
  api: Api;
  scope: Scope;
  /** How many rows to give. */
  limit: number;
}

export type Answerer = (asked: Asked) => Promise<Section[]>;

export function callFigures({ api, scope }: Asked, by?: Query<'GET /api/analytics/calls'>['by']) {
  const timeZone = localZone();
  return api.get('/api/analytics/calls', { ...scope.selection, by, limit: EVERY, timeZone });
}

/** Generations only, as in the figures. */
export async function listCalls({ api, scope }: Asked, query: Query<'GET /api/calls'>) {
  const { calls } = await api.get('/api/calls', { ...scope.selection, ...query });
  return calls.filter(({ kind }) => kind !== 'other');
}

export function nothingIn({ scope }: Asked, title: string, what = 'calls'): Section[] {
  return [{ title, scope: scope.label, summary: `No ${what} were recorded.`, rows: [] }];
}

/** Where the sessions behind a figure are listed, or the one session that it is of. */
export function placeOf({ session, ...selection }: Selection): Place {
  if (session === undefined) return { view: 'sessions', ...selection };
  const terms = (['model', 'tool'] as const).flatMap((key) => {
    return selection[key] === undefined ? [] : `${key}:"${selection[key]}"`;
  });
  return { view: 'session', sessionId: session, q: terms.join(' ') || undefined };
}

/** Calls that were refused or are still running have no figure at all. */
export function costText(tally: Totals): string {
  return costFigure(tally).text || 'no usage';
}

export function tokensText(tally: Totals): string {
  const { text } = tokensFigure(tally);
  return dotted(text && `${text} tokens`, cachedShare(tally.usage));
}

export function durationText(duration: Ms | null): string {
  return duration === null ? 'unknown' : formatDuration(duration);
}

export function lengthOf(session: Session): string {
  return formatDuration(lengthOfSession(session));
}

export function callRow(call: CallListing, figure: string, { scope }: Asked): Row {
  const said = call.error ?? call.purpose ?? (call.preview || call.toolNames.join(', '));
  return {
    label: said || call.question || call.kind,
    figure,
    detail: dotted(
      call.model && shortModel(call.model),
      formatWhen(call.startedAt),
      !scope.session && quoted(call.sessionTitle),
    ),
    place: { view: 'session', sessionId: call.sessionId, callId: call.id },
  };
}
