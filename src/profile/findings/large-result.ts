import { formatTokens, plural } from '../../model/format';
import type { Tokens } from '../../model/units';
import type { Detector, Draft } from './finding';

/** The size at which Claude Code warns of an MCP tool's output. */
const LARGE: Tokens = 10_000;
const ADVICE = 'Ask for the part that is needed, with a line range or a filter';

export const largeResult: Detector = (session, ledger) => {
  const large = session.toolCalls.flatMap((toolCall) => {
    const piece = session.resultOf(toolCall);
    const carrier = session.call(toolCall.resultCallId);
    if (!piece || !carrier) return [];
    // The scale may make a piece smaller; what it adds is of unknown origin.
    const tokens = Math.round(session.sizes.of(piece) * Math.min(1, carrier.scale));
    return tokens > LARGE
      ? { toolCall, tokens, carrier, source: session.sourceOf(piece), pieces: [piece] }
      : [];
  });

  return ledger
    .claimPieces(large)
    .map(({ toolCall, tokens, carrier, source, amount, calls }): Draft => ({
      kind: 'large-result',
      key: toolCall.id,
      money: 'savable',
      amount,
      title: `${toolCall.name} returned about ${formatTokens(tokens)} tokens${source.name ? `: ${source.name}` : ''}`,
      evidence: [
        `It came in at step ${source.step} of ${session.agentName(toolCall.agentId)}, and ${plural(calls.length, 'call')} carried it.`,
        'The amount is the cost of carrying all of it, less what other findings count.',
      ],
      advice: session.agents.some(({ id, parentId }) => id === toolCall.agentId && parentId)
        ? `${ADVICE}.`
        : `${ADVICE}, or let a subagent read it.`,
      calls: [session.call(toolCall.callId) ?? [], carrier].flat(),
      toolCallIds: [toolCall.id],
    }));
};
