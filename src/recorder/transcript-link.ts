import { nothingSkipped } from '../model/transcript';
import type { TranscriptPolicy, TranscriptStatus } from '../model/transcript-choice';
import type { FollowerStatus } from '../transcripts/follower';

const CRASHED = 'Reading transcripts stopped the recorder, so they are not read until a restart.';
const NOT_STARTED = { pending: 0, found: null, reading: null, problem: null };

/** What the main thread knows of the transcripts that the journal worker reads. */
export class TranscriptLink {
  private policy: TranscriptPolicy | null = null;
  private last: FollowerStatus = { ...NOT_STARTED, skipped: nothingSkipped() };
  /** Policies that the worker has not yet answered. */
  private unanswered = 0;
  private hasCrashed = false;

  /** `send` resolves once the worker has reported on the policy. */
  constructor(private readonly send: (policy: TranscriptPolicy) => Promise<void>) {}

  configure(policy: TranscriptPolicy): void {
    this.policy = policy;
    if (this.hasCrashed) return;
    this.unanswered++;
    this.send(policy)
      .catch(() => undefined)
      .finally(() => this.unanswered--);
  }

  /** Gives whether the user would see a difference. */
  report(status: FollowerStatus): boolean {
    const shown = (each: FollowerStatus) => JSON.stringify({ ...each, pending: 0 });
    const isNews = shown(status) !== shown(this.last);
    this.last = status;
    return isNews;
  }

  /** A file that took the worker down would do so again, and cost the wire's calls each time. */
  workerCrashed(): void {
    this.hasCrashed ||= this.last.pending > 0;
    const problem = this.hasCrashed ? CRASHED : null;
    this.last = { ...this.last, pending: 0, reading: null, problem };
  }

  resume(): void {
    if (this.policy) this.configure(this.policy);
  }

  status(): { pending: number; problems: string[]; transcripts?: TranscriptStatus } {
    const { pending, problem, ...shown } = this.last;
    return {
      pending: pending + this.unanswered,
      problems: problem === null ? [] : [problem],
      transcripts: this.policy ? { mode: this.policy.mode, ...shown } : undefined,
    };
  }
}
