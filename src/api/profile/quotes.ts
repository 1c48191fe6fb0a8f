import { LRUCache } from 'lru-cache';
import { Bodies, findCall, type History } from '../../history/queries/history';
import { learnSecrets } from '../../history/queries/secrets';
import type { Finding } from '../../model/profile';
import { QUOTED_CAUSES, quoteChange } from '../../profile/changed-words';
import { Masker } from '../../secrets/masker';
import { yieldIfDue } from '../../util/yield';

/** Each quotation reads two requests, and a prompt that changes on every call has hundreds. */
const MOST_QUOTED = 20;
const KEPT_QUOTES = 2000;

/** Adds to cache misses the words that changed, which facts do not hold. */
export class Quotes {
  private readonly kept = new LRUCache<string, string[]>({ max: KEPT_QUOTES });

  constructor(private readonly history: History) {}

  /** `findings` come costliest first. */
  async addTo(findings: Finding[], sessionId: string, signal: AbortSignal): Promise<Finding[]> {
    const misses = findings
      .filter(({ diff, cause }) => diff && QUOTED_CAUSES.includes(cause ?? ''))
      .slice(0, MOST_QUOTED);
    const unread = misses.filter(({ id }) => !this.kept.has(id));
    if (unread.length > 0) await this.read(unread, sessionId, signal);
    return findings.map((finding) => {
      const quote = misses.includes(finding) ? this.kept.get(finding.id) : undefined;
      return quote ? { ...finding, evidence: [...finding.evidence, ...quote] } : finding;
    });
  }

  private async read(misses: Finding[], sessionId: string, signal: AbortSignal): Promise<void> {
    const { history } = this;
    const bodies = new Bodies(history);
    // A secret is masked before it is cut, since a part of one could not be found afterwards.
    const masker = new Masker(true);
    await learnSecrets(masker, history, sessionId);
    for (const { id, cause, diff } of misses) {
      await yieldIfDue(signal);
      const before = await bodies.prompt(findCall(history, diff?.beforeCallId ?? null));
      const after = await bodies.prompt(findCall(history, diff?.afterCallId ?? null));
      const quote =
        before && after && quoteChange(cause ?? '', masker.prompt(before), masker.prompt(after));
      this.kept.set(id, quote ? [quote] : []);
    }
  }
}
