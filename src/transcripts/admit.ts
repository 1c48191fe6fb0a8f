import type { Span, TranscriptPolicy } from '../model/transcript-choice';
import type { EpochMs } from '../model/units';
import { folderHolding } from '../util/folders';

export type Admission = 'all' | 'figures' | 'no';

export interface Candidate {
  /** The command that starts its client, such as `claude`. */
  command: string;
  workspace: string | null;
  /** A transcript gives only a time before the request and one near the end of the reply. */
  startedAt: EpochMs;
  endedAt: EpochMs;
}

/** Says how much of a call the user lets us keep. Make a new one when the policy changes. */
export function admitter({ mode, spans, figuresOnly }: TranscriptPolicy) {
  // Comparing folders asks the disk, and there are few folders to many calls.
  const known = new Map<string | null, { spans: Span[]; keepsText: boolean }>();

  function rulesFor(workspace: string | null) {
    const holds = (folder: string) =>
      workspace !== null && folderHolding([folder], workspace) !== null;
    return {
      spans: spans.filter(({ folder }) => folder === null || holds(folder)),
      // A call of no known folder may be of any.
      keepsText: workspace === null ? figuresOnly.length === 0 : !figuresOnly.some(holds),
    };
  }

  return ({ command, workspace, startedAt, endedAt }: Candidate): Admission => {
    if (mode === 'off') return 'no';
    const rules = known.get(workspace) ?? rulesFor(workspace);
    known.set(workspace, rules);
    const during = rules.spans.filter(({ from, to }) => {
      return [startedAt, endedAt].some((at) => at >= from && at <= (to ?? Infinity));
    });
    if (during.some(({ kind }) => kind !== 'missed')) return 'no';
    if (mode === 'ask' && !during.some((span) => span.command === command)) return 'no';
    return mode === 'figures' || !rules.keepsText ? 'figures' : 'all';
  };
}
