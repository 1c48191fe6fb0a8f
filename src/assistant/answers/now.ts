import { requestText } from '../../model/attention';
import { formatShare, formatWhen } from '../../model/format';
import { isCurrent, quotaText } from '../../model/quota';
import type { SessionStatus } from '../../model/trace';
import { type Answerer, lengthOf, nothingIn, placeOf } from './parts';

// How things stand at this moment.

const STATES: Record<SessionStatus, string> = {
  running: 'It is running: a call or a tool is open.',
  waiting: 'It is waiting for you: its turn is over.',
  ok: 'It has ended: the agent exited, or has been idle for 30 minutes.',
  error: 'It has stopped: its last call failed.',
};

export const sessionState: Answerer = async (asked) => {
  const title = 'The session';
  const { api, scope } = asked;
  if (!scope.session) return nothingIn(asked, title, 'sessions');
  const { session, toolCalls } = await api.get('/api/sessions/:id', { id: scope.session.id });
  const rows = toolCalls
    .filter(({ status }) => status === 'running')
    .map(({ id, name, target, startedAt }) => ({
      label: `${name} ${target}`,
      figure: `since ${formatWhen(startedAt)}`,
      place: { view: 'session', sessionId: session.id, toolCallId: id },
    }));
  const times = `It spans ${lengthOf(session)}, and was last active at ${formatWhen(session.lastActiveAt)}.`;
  const approval = 'An open tool may be waiting for your approval, which its calls do not show';
  const { attention } = session;
  const asking = toolCalls.find(({ id }) => id === attention?.toolCallId);
  const state = attention
    ? `It has been waiting for you since ${formatWhen(attention.since)} (${requestText(attention, asking)}).`
    : STATES[session.status];
  return [
    {
      title,
      scope: scope.label,
      summary: `${state} ${times}`,
      rows,
      notes: session.noResultYet ? [approval] : [],
      more: { label: 'Open the session', place: placeOf({ session: session.id }) },
    },
  ];
};

/** What the providers last reported. `window` keeps the limits of that name, such as "weekly". */
export function quota(window?: string): Answerer {
  return async ({ api }) => {
    const now = Date.now();
    const { limits } = await api.get('/api/quota');
    const rows = limits
      .filter(({ name }) => name.includes(window ?? ''))
      .map((limit) => ({
        label: `${limit.account}, ${limit.name}`,
        figure: isCurrent(limit, now) ? `${formatShare(limit.used)} used` : 'unknown',
        detail: `Reported at ${formatWhen(limit.at)}: ${quotaText(limit, now)}`,
        place: { view: 'quota' },
      }));
    const none = `No provider has reported a ${window ? `${window} ` : ''}limit in the last 7 days.`;
    return [{ title: 'Quota', summary: rows.length === 0 ? none : undefined, rows }];
  };
}
