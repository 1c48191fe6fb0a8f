import { html, nothing, type TemplateResult } from 'lit';
import { NO_RESULT_YET, stateOf } from '../../src/model/attention';
import type { Call, Session, SessionStatus, ToolCall } from '../../src/model/trace';
import { icon } from './icon';

const SESSION_ICONS: Record<SessionStatus, [name: string, tone: string]> = {
  running: ['loading~spin', 'tone-info'],
  waiting: ['comment', 'muted'],
  ok: ['check', 'muted'],
  error: ['error', 'tone-error'],
};

const WAITING = 'waiting';

export function sessionStatusIcon(session: Session): TemplateResult {
  const [name, tone] = SESSION_ICONS[session.status];
  if (session.attention) return icon('bell-dot', stateOf(session), 'tone-warning');
  return icon(session.noResultYet ? 'watch' : name, stateOf(session), tone);
}

/** A word or two for how a call went; empty when it went well. */
export function callVerdict({ outcome, status }: Call): string {
  if (outcome === 'ok') return '';
  if (outcome !== 'error') return outcome;
  return status !== null && status >= 400 ? `failed ${status}` : 'failed';
}

/** An open tool is said to run only where its client says that it is at work. */
export function toolVerdict({ id, status }: ToolCall, session?: Session): string {
  if (status === 'ok') return '';
  if (status === 'error') return 'failed';
  if (status === 'unanswered') return 'no result';
  if (status === 'declined') return status;
  if (session?.attention?.toolCallId === id) return WAITING;
  return session?.attention || session?.noResultYet ? NO_RESULT_YET : status;
}

export function callIcon(call: Call): TemplateResult {
  switch (call.outcome) {
    case 'running':
      return icon('loading~spin', undefined, 'tone-info');
    case 'error':
    case 'reset':
      return icon('error', undefined, 'tone-error');
    case 'aborted':
    case 'interrupted':
      return icon('circle-slash', undefined, 'tone-warning');
    case 'ok':
      return icon(call.kind === 'compaction' ? 'fold' : 'sparkle', undefined, 'muted');
  }
}

export function toolIcon(tool: ToolCall, session?: Session): TemplateResult {
  const { status, files, name } = tool;
  const verdict = toolVerdict(tool, session);
  if (verdict === WAITING) return icon('bell-dot', undefined, 'tone-warning');
  if (verdict === 'running') return icon('loading~spin', undefined, 'tone-info');
  if (status === 'declined') return icon('circle-slash', undefined, 'muted');
  if (status === 'error') return icon('error', undefined, 'tone-error');
  if (/bash|shell|exec/i.test(name)) return icon('terminal', undefined, 'muted');
  if (/grep|glob|search/i.test(name)) return icon('search', undefined, 'muted');
  if (files.some((file) => file.action === 'change')) return icon('edit', undefined, 'muted');
  return icon(files.length > 0 ? 'file' : 'tools', undefined, 'muted');
}

export function verdictTag(verdict: string): TemplateResult | typeof nothing {
  if (verdict === '' || verdict === 'running') return nothing;
  if (verdict === WAITING) return html`<span class="tag tone-warning">${verdict}</span>`;
  const failed = verdict.startsWith('failed') || verdict === 'reset';
  return html`<span class=${failed ? 'tag tone-error' : 'tag'}>${verdict}</span>`;
}

/** What a call said: its error, its first words, or else the tools that it asked for. */
export function callSummary({ error, preview, toolNames, outcome }: Call): string {
  if (error) return error;
  if (preview) return preview;
  if (toolNames.length > 0) return `Uses ${[...new Set(toolNames)].join(', ')}`;
  return outcome === 'running' ? 'Waiting for the reply…' : '';
}
