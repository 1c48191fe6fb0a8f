import { createRequire } from 'node:module';
import type { History } from '../../history/queries/history';
import { learnSecrets } from '../../history/queries/secrets';
import type { SessionDetail } from '../../model/api';
import { MIB } from '../../model/units';
import { Masker } from '../../secrets/masker';
import { messageOf } from '../../util/errors';
import { yieldIfDue } from '../../util/yield';
import { detailsOf } from './details';
import type * as Exporter from './exporter';
import type { Collector, OtlpSettings, Span } from './span';
import type { Outline } from './spans';

const MAX_BATCH_SPANS = 256;
const MAX_BATCH_BYTES = MIB;

export class CollectorError extends Error {}

/** Sends spans to one collector, in batches. */
export class SpanSender {
  private readonly url: URL;
  private readonly collector: Collector;

  constructor(
    private readonly history: History,
    private readonly settings: OtlpSettings & { endpoint: string },
  ) {
    this.url = new URL(settings.endpoint);
    this.url.pathname = this.url.pathname.replace(/(\/v1\/traces)?\/*$/, '/v1/traces');
    const { openCollector } = createRequire(__filename)('./otlp.js') as typeof Exporter;
    this.collector = openCollector(this.url, settings);
  }

  /** `onSent` gets each batch that the collector took. */
  async send(
    detail: SessionDetail,
    outlines: Outline[],
    signal: AbortSignal,
    onSent: (spans: Span[]) => void,
  ): Promise<void> {
    const { history } = this;
    const { content } = this.settings;
    const masker = new Masker();
    await learnSecrets(masker, history, detail.session.id);
    let batch: Span[] = [];
    let bytes = 0;
    for (const outline of outlines) {
      await yieldIfDue(signal);
      const details = await detailsOf(outline, detail, { history, masker, content });
      // A span's own names, such as a subagent's, are captured text too.
      const { name, attributes } = masker.value(outline);
      batch.push({ ...outline, name, attributes: { ...attributes, ...details } });
      bytes += JSON.stringify(details).length;
      const isFull = batch.length === MAX_BATCH_SPANS || bytes >= MAX_BATCH_BYTES;
      if (!isFull && outline !== outlines.at(-1)) continue;
      signal.throwIfAborted();
      await this.deliver(batch);
      onSent(batch);
      [batch, bytes] = [[], 0];
    }
  }

  close(): Promise<void> {
    return this.collector.close();
  }

  private async deliver(spans: Span[]): Promise<void> {
    try {
      await this.collector.send(spans);
    } catch (error) {
      // The exporter's `code` is an HTTP status or a system error.
      const code = error instanceof Error && 'code' in error ? error.code : undefined;
      const status = typeof code === 'number' ? `${code} ` : '';
      const cause = status + (messageOf(error) || String(code));
      throw new CollectorError(`The collector at ${this.url.host} took no spans: ${cause}.`);
    }
  }
}
