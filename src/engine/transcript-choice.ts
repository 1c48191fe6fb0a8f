import { isDeepStrictEqual } from 'node:util';
import { processMark } from '../attach/process-mark';
import { readSpans, saveSpan } from '../attach/spans';
import { randomId } from '../journal/files';
import type { Logger } from '../model/logger';
import { agentHomesOf, type Span, type TranscriptPolicy } from '../model/transcript-choice';
import { SECOND } from '../model/units';
import { messageOf } from '../util/errors';
import type { LiveConfig } from './live-config';
import type { OriginRegistry } from './origins/registry';

const PROCESS_POLL_INTERVAL = SECOND;

export interface ChoiceParts {
  dataDir: string;
  demo: boolean;
  config: LiveConfig;
  origins: OriginRegistry;
  logger: Logger;
  onChange(policy: TranscriptPolicy): void;
}

/** Works out which transcripts may be read: from the setting, the pauses and what windows noted. */
export class TranscriptChoice {
  /** Null until the first `update`, before which the editor's saved settings are not known. */
  policy: TranscriptPolicy | null = null;
  /** They hold for this run even where the disk is too full to note them. */
  private readonly ownSpans = new Map<string, Span>();
  private poll: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ChoiceParts) {}

  update(): void {
    const { config, origins, demo } = this.parts;
    const { transcripts, figuresOnly, readOnly } = config.current;
    const spans = demo || readOnly ? null : this.currentSpans();
    const homes = [
      agentHomesOf(process.env),
      ...origins.homes,
      ...(spans ?? []).flatMap((span) => span.homes ?? []),
    ];
    const policy: TranscriptPolicy = {
      mode: spans ? transcripts : 'off',
      figuresOnly,
      spans: spans ?? [],
      homes: [...new Map(homes.map((each) => [JSON.stringify(each), each])).values()],
    };

    this.close();
    if (policy.spans.some(({ to, pid }) => to === null && pid !== undefined)) {
      this.poll = setTimeout(() => this.update(), PROCESS_POLL_INTERVAL).unref();
    }
    if (isDeepStrictEqual(policy, this.policy)) return;
    this.policy = policy;
    this.parts.onChange(policy);
  }

  close(): void {
    clearTimeout(this.poll);
  }

  /** Null where they cannot be read, since nobody then knows what must stay out. */
  private currentSpans(): Span[] | null {
    try {
      const saved = readSpans(this.parts.dataDir);
      this.notePausesAndEndings(this.withOwn(saved).filter(({ to }) => to === null));
      return this.withOwn(saved);
    } catch (error) {
      this.parts.logger.error(`No transcript is read: ${messageOf(error)}`);
      return null;
    }
  }

  private withOwn(saved: Span[]): Span[] {
    return [...saved.filter(({ id }) => !this.ownSpans.has(id)), ...this.ownSpans.values()];
  }

  private notePausesAndEndings(open: Span[]): void {
    const paused = new Set<string | null>(this.parts.origins.pausedFolders);
    for (const span of open) {
      const isOver =
        span.kind === 'paused'
          ? !paused.delete(span.folder)
          : span.pid !== undefined && processMark(span.pid) === null;
      if (isOver) this.note({ ...span, to: Date.now() });
    }
    for (const folder of paused) {
      this.note({ id: randomId(), kind: 'paused', folder, from: Date.now(), to: null });
    }
  }

  private note(span: Span): void {
    this.ownSpans.set(span.id, span);
    try {
      saveSpan(this.parts.dataDir, span);
    } catch (error) {
      this.parts.logger.warn(`A restart would forget a pause: ${messageOf(error)}`);
    }
  }
}
