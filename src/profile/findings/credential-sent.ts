import { plural } from '../../model/format';
import { groupBy } from '../../util/group-by';
import { pathOf } from '../piece';
import type { Detector, Draft } from './finding';

/** A file of keys is one finding for each kind of key in it. */
export const credentialSent: Detector = (session) => {
  const reported = new Set<string>();
  return session.pieces.flatMap((piece) => {
    // What the model wrote came from the provider.
    const secrets = piece.fromModel
      ? []
      : (piece.secrets ?? []).filter((it) => !reported.has(it.fingerprint));
    const first = session.call(piece.callId);
    if (secrets.length === 0 || !first || first.reading.facts.charge.isReplayed) return [];
    for (const { fingerprint } of secrets) reported.add(fingerprint);

    const source = session.sourceOf(piece);
    const carriers = session.calls.filter(({ reading }) => reading.pieces.includes(piece));
    return [...groupBy(secrets, ({ kind }) => kind)].map(([kind, group]): Draft => {
      const count = new Set(group.map(({ fingerprint }) => fingerprint)).size;
      return {
        kind: 'credential-sent',
        key: `${first.call.id}:${String(piece.place)}:${piece.kind}:${kind}`,
        cause: kind,
        title: `A credential was sent to ${first.call.upstream}: ${kind}`,
        evidence: [
          `${group[0].masked}${count > 1 ? ` and ${count - 1} more` : ''} in ${pathOf(source).join(' › ')}`,
          `It was first sent at step ${first.step}, and ${plural(carriers.length, 'call')} carried it.`,
        ],
        advice: 'Replace the credential if it is real, and keep the agent from reading it.',
        calls: [first],
        toolCallIds: source.toolCallId === null ? [] : [source.toolCallId],
      };
    });
  });
};
