import { clientOf } from '../clients';
import { filesOf, targetOf } from '../clients/tools/target';
import { textOf, type Reply } from '../model/message';
import { firstWords } from '../model/text';
import type { CallOutcome } from '../model/trace';
import { toTimestamp, type Ms, type Tokens } from '../model/units';
import type { Price } from '../model/usage';
import { marksOf, upstreamUrlOf, type DialectName, type WireCall } from '../model/wire';
import type { CallDigest, RequestDigest, ToolUseDigest } from './digest';

const ERROR_LENGTH = 300;

/** A call as far as it has come, read by its dialect and priced. */
export interface ParsedCall {
  wire: WireCall;
  journalId: string;
  dialect: DialectName | null;
  model: string | null;
  reply: Reply | null;
  price: Price | null;
  contextWindow: Tokens | null;
  /** The recorder that saw it start is gone, and never saw it end. */
  interrupted: boolean;
  /** The time of the last byte that was recorded. */
  lastByteMs: Ms;
  problems: string[];
}

/** `workspace` is the session's, since only the first request of a thread names it. */
export function digestCall(
  parsed: ParsedCall,
  request: RequestDigest,
  workspace: string | null,
): CallDigest {
  const { wire, reply, price } = parsed;
  const { outcome, error } = outcomeOf(parsed, request.kind !== 'other');
  const metering = request.kind === 'other' ? null : (reply?.metering ?? null);
  const toolUses = toolUsesOf(parsed, workspace);
  const endedAt = wire.startedAt + Math.round(wire.end?.atMs ?? parsed.lastByteMs);
  const isEstimate = price?.basis === 'estimate';
  const { host, pathname } = new URL(upstreamUrlOf(wire.request));
  const plainPurpose = parsed.dialect ? 'token count' : `${wire.request.method} ${pathname}`;

  return {
    journalId: parsed.journalId,
    method: wire.request.method,
    startedAt: wire.startedAt,
    endedAt,
    endTimestamp: toTimestamp(endedAt),
    request,
    toolUses,
    call: {
      id: wire.id,
      kind: request.kind,
      purpose: request.kind === 'other' ? firstWords(plainPurpose) : (request.purpose ?? null),
      dialect: parsed.dialect,
      model: parsed.model,
      originId: wire.request.origin?.id ?? null,
      upstream: host,
      status: wire.response?.status ?? null,
      outcome,
      error: error === null ? null : firstWords(error, ERROR_LENGTH),
      startedAt: toTimestamp(wire.startedAt),
      ttftMs: roundMs(reply?.firstContentMs),
      durationMs: roundMs(wire.end?.atMs),
      usage: metering?.usage ?? null,
      costUsd: price && !isEstimate ? price.totalUsd : null,
      estimatedUsd: isEstimate ? price.totalUsd : null,
      partial:
        metering !== null && ((outcome !== 'running' && !reply?.finished) || !!price?.lowerBound),
      billing: wire.subscription ? 'subscription' : 'metered',
      contextTokens: metering?.contextTokens ?? null,
      contextWindow: parsed.contextWindow,
      toolNames: toolUses.map(({ name }) => name),
      preview: previewOf(reply),
      incomplete: parsed.problems.length > 0,
      ruleMarks: marksOf(wire),
    },
  };
}

function outcomeOf(
  { wire, reply, interrupted }: ParsedCall,
  generation: boolean,
): { outcome: CallOutcome; error: string | null } {
  if (interrupted) return { outcome: 'interrupted', error: null };
  if (!wire.end) return { outcome: 'running', error: null };

  const { ending, cause = null } = wire.end;
  const status = wire.response?.status ?? 0;
  if (ending === 'unreachable') return { outcome: 'error', error: cause };
  if (reply?.error) return { outcome: 'error', error: reply.error.message };
  if (status >= 400) return { outcome: 'error', error: `HTTP ${status}` };
  // Codex hangs up as soon as it has read the last event, which is no abort.
  if (ending !== 'complete' && !(ending === 'aborted' && reply?.finished)) {
    return { outcome: ending, error: cause };
  }
  // Where the record has a gap, the reply's ending may be in it.
  if (!generation || status !== 200 || reply?.finished || wire.gaps.length > 0) {
    return { outcome: 'ok', error: null };
  }
  const isEmpty = wire.responseBytes === 0;
  return { outcome: 'error', error: isEmpty ? 'The reply was empty.' : 'The reply had no ending.' };
}

function toolUsesOf({ wire, reply }: ParsedCall, workspace: string | null): ToolUseDigest[] {
  const client = clientOf(wire.request.headers);
  return (reply?.blocks ?? []).flatMap((toolUse, block) => {
    if (toolUse.type !== 'tool-use' || toolUse.runBy !== 'client') return [];
    const files = filesOf(toolUse, workspace);
    const target = targetOf(toolUse.input, files, workspace);
    const spawn = client.spawnOf?.(toolUse) ?? null;
    const closing = toolUse.name === client.closingTool;
    return { wireId: toolUse.id, name: toolUse.name, block, target, files, spawn, closing };
  });
}

function previewOf(reply: Reply | null): string {
  const blocks = reply?.blocks ?? [];
  const said = textOf(blocks.filter((block) => block.type === 'text'));
  return firstWords(said || (blocks.find((block) => block.type === 'reasoning')?.text ?? ''));
}

function roundMs(ms: Ms | null | undefined): Ms | null {
  return typeof ms === 'number' ? Math.round(ms * 10) / 10 : null;
}
