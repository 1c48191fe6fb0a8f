import type * as vscode from 'vscode';
import { waitText } from '../../model/attention';
import { formatDuration, formatWhen } from '../../model/format';
import { forecastOf, type Quota, type QuotaLimit } from '../../model/quota';
import { cutText } from '../../model/text';
import { HOUR, type EpochMs } from '../../model/units';
import { execute } from '../common/commands';
import type { Services } from '../services';

/** What takes the place of the status bar's figures, until the user has dealt with it. */
export interface Warning {
  icon: string;
  text: string;
  /** What a click does. */
  run: () => unknown;
}

const LONGEST_REQUEST = 48;
/** Time enough to finish a task, or to change to a cheaper model. */
const NOTICE = HOUR;

export function waitWarning({ waits, terminals, panel }: Services, now: EpochMs): Warning | null {
  const [wait, ...others] = waits.all;
  if (!wait) return null;
  const { session, attention, request } = wait;
  const cut = request.length > LONGEST_REQUEST ? `${cutText(request, LONGEST_REQUEST)}…` : request;
  const terminal = terminals.terminalOf(session.originId);
  return {
    icon: 'bell-dot',
    text: `${cut}, ${waitText(attention, now)}${others.length > 0 ? ` +${others.length}` : ''}`,
    run: () =>
      terminal ? terminal.show() : panel.show({ view: 'session', sessionId: session.id }),
  };
}

/** Once for each window of a limit: it stays until the user looks, or the pace drops. */
export function limitWarning(
  { limits }: Quota,
  seen: vscode.Memento,
  now: EpochMs,
): Warning | null {
  const keyOf = ({ id }: QuotaLimit) => `limitWarnedUntil.${id}`;
  for (const limit of limits) {
    const forecast = forecastOf(limit, now);
    if (!forecast?.runsOut || forecast.at - now > NOTICE || seen.get(keyOf(limit), 0) > now)
      continue;
    const name = `${limit.account} ${formatDuration(limit.windowMs ?? 0)} limit`;
    return {
      icon: 'warning',
      text: `${name} runs out at ${formatWhen(forecast.at)}`,
      async run() {
        await seen.update(keyOf(limit), Date.parse(limit.resetsAt ?? ''));
        await execute('tracepane.openPanel', { place: { view: 'quota' } });
      },
    };
  }
  return null;
}
