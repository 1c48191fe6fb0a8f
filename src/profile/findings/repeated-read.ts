import { plural } from '../../model/format';
import type { Tokens } from '../../model/units';
import { groupBy } from '../../util/group-by';
import { about, type Detector, type Draft } from './finding';

/** A client's note that a file is unchanged is shorter than this, and is the cure, not the fault. */
const LEAST_TOKENS: Tokens = 100;

export const repeatedRead: Detector = (session, ledger) => {
  const reads = session.toolCalls.flatMap((toolCall) => {
    const [file] = toolCall.files;
    const piece = session.resultOf(toolCall);
    if (file?.action !== 'read' || toolCall.status !== 'ok' || !piece) return [];
    const key = `${toolCall.agentId} ${file.path}`;
    return piece.estimate < LEAST_TOKENS ? [] : { toolCall, piece, key };
  });

  const files = [...groupBy(reads, ({ key }) => key).values()].flatMap((ofFile) => {
    // Once a compaction has dropped the earlier copy, reading it again is the only way to see it.
    const repeats = ofFile.filter(({ toolCall, piece }, at) => {
      const context = session.call(toolCall.resultCallId)?.reading.pieces ?? [];
      const twin = ofFile.findLast(
        (it, place) => place < at && it.piece.result?.text === piece.result?.text,
      );
      return twin !== undefined && context.includes(twin.piece);
    });
    const [first] = repeats;
    return first ? { first, repeats, pieces: repeats.map(({ piece }) => piece) } : [];
  });

  return ledger
    .claimPieces(files)
    .map(({ first, repeats, pieces, amount, calls: carriers }): Draft => {
      const calls = [
        ...new Set(repeats.flatMap(({ toolCall }) => session.call(toolCall.callId) ?? [])),
      ];
      const steps = calls.map(({ step }) => step).join(', ');
      return {
        kind: 'repeated-read',
        key: first.toolCall.id,
        money: 'savable',
        amount,
        title: `${session.sourceOf(first.piece).name ?? 'A file'} was read again unchanged`,
        evidence: [
          `The same text was still in the context at ${calls.length > 1 ? 'steps' : 'step'} ${steps}.`,
          `That added ${about(session.sizes.sum(pieces))}, carried by ${plural(carriers.length, 'call')}.`,
        ],
        advice: 'Tell the agent, in its instruction file, to rely on what it has already read.',
        calls,
        toolCallIds: repeats.map(({ toolCall }) => toolCall.id),
      };
    });
};
