import { baseName, formatDuration, formatShare, formatTokens } from './format';
import type { Attention, Call, Session, SessionStatus, ToolCall } from './trace';
import { MINUTE, SECOND, type EpochMs, type Tokens } from './units';

// The words for a session's state, which are the same in the status bar, the views and the panel.

const STATUSES: Record<SessionStatus, string> = {
  running: 'working',
  waiting: 'turn finished',
  ok: 'ended',
  error: 'failed',
};

const REASONS: Record<Attention['reason'], string> = {
  approval: 'Needs approval',
  question: 'Asks a question',
};

export const NO_RESULT_YET = 'no result yet';

export function stateOf({ status, attention, noResultYet }: Session): string {
  if (attention) return REASONS[attention.reason].toLowerCase();
  return noResultYet ? NO_RESULT_YET : STATUSES[status];
}

/** "Needs approval: Edit cart.ts", or "Asks a question: Which colour?" */
export function requestText({ reason }: Attention, tool?: ToolCall): string {
  if (!tool) return REASONS[reason];
  const target = tool.files.map(({ path }) => baseName(path)).join(', ') || tool.target;
  const subject = reason === 'question' && target ? target : `${tool.name} ${target}`;
  return `${REASONS[reason]}: ${subject.trim()}`;
}

/** In whole seconds, and after ten minutes in whole minutes. */
export function waitText({ since }: Attention, now: EpochMs): string {
  const waited = Math.max(SECOND, now - Date.parse(since));
  const unit = waited < 10 * MINUTE ? SECOND : MINUTE;
  return formatDuration(Math.floor(waited / unit) * unit);
}

/** The point holds for the model that the agent is on now. */
export function compactionPointOf(call: Call, session: Session): Tokens | null {
  return call.model === session.model ? session.compactsAt : null;
}

/** How full the context is: against the point at which the client compacts, or else the window. */
export function fullnessOf(session: Session): { share: string; explanation: string } | null {
  const { contextTokens, contextWindow, compactsAt } = session;
  const limit = compactsAt ?? contextWindow;
  if (contextTokens === null || limit === null) return null;
  const [used, room] = [formatTokens(contextTokens), formatTokens(limit)];
  return {
    share: formatShare(contextTokens / limit),
    explanation: compactsAt === null ? `${used} of ${room}` : `${used}, and compacts at ${room}`,
  };
}
