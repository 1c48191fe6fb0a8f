import type { ResponsePart } from '../journal/writer';
import { SECOND, type Ms } from '../model/units';
import type { CallEnd, ResponseHead } from '../model/wire';
import { BodyDecoder, codingsOf } from './body-decoder';
import type { HeadMasker } from './masking/heads';
import { ResponseMasker } from './masking/response';
import type { Secrets } from './masking/secrets';
import type { CallUpdate } from './protocol';
import type { Tools } from './request-recording';

// Each part costs a frame and compresses alone, so a long stream is stored less often.
const FIRST_INTERVAL: Ms = 150;
const LAST_INTERVAL: Ms = 0.75 * SECOND;
const AGE_PER_INTERVAL = 40;

/** The response of one call, on its way from the wire to a journal. */
export class ResponseRecording {
  head: ResponseHead | null = null;
  end: CallEnd | null = null;
  /** When the next part should be stored, or null where there is nothing new. */
  dueAt: number | null = null;

  private readonly openedAt = performance.now();
  private readonly masker: ResponseMasker;
  private decoder: BodyDecoder | null = null;
  private isCut = false;
  private next = emptyPart(0);

  constructor(secrets: Secrets) {
    this.masker = new ResponseMasker(secrets);
  }

  async add(update: CallUpdate, bytes: Buffer, { heads, limit }: Tools): Promise<void> {
    if (update.response) this.start(update.response, heads, limit);
    if (this.decoder) {
      await this.decode(this.decoder, update, bytes);
    } else {
      this.masker.add(Buffer.from(bytes));
      this.next.sizes = this.next.sizes.concat(update.sizes);
      this.next.times = this.next.times.concat(update.times);
    }
    this.isCut = update.isResponseCut;
    this.next.gaps.push(...update.gaps);
    if (update.end) await this.finish(update.end, heads);
    if (update.response || bytes.length > 0) this.dueAt ??= performance.now() + this.interval();
  }

  /** What is new, or null where that is nothing. The last part holds nothing back. */
  takePart(isLast: boolean): ResponsePart | null {
    const part = this.next;
    const isCut = this.isCut || this.end?.ending !== 'complete' || !!this.decoder?.gap;
    part.bytes = isLast ? this.masker.takeRest(isCut) : this.masker.take();
    if (isLast && this.decoder?.gap) part.gaps.push(this.decoder.gap);
    this.dueAt = null;
    if (!part.head && !part.end && part.bytes.length + part.gaps.length === 0) return null;
    this.next = emptyPart(part.part + 1);
    return part;
  }

  destroy(): void {
    this.decoder?.destroy();
  }

  private start(head: ResponseHead, heads: HeadMasker, limit: number): void {
    const codings = codingsOf(head.headers);
    if (codings.length > 0) this.decoder = new BodyDecoder('response', codings, limit);
    this.head = { ...head, headers: heads.headers(head.headers) };
    this.next.head = this.head;
  }

  private async decode(decoder: BodyDecoder, update: CallUpdate, bytes: Buffer): Promise<void> {
    let end = 0;
    for (const [index, size] of update.sizes.entries()) {
      const arrived = Buffer.from(bytes.subarray(end, (end += size)));
      this.arrive(await decoder.write(arrived), update.times[index] ?? 0);
    }
  }

  private async finish(end: CallEnd, heads: HeadMasker): Promise<void> {
    const isWhole = end.ending === 'complete' && !this.isCut;
    if (this.decoder) this.arrive(await this.decoder.end(isWhole), end.atMs);
    this.end = { ...end, cause: end.cause && heads.text(end.cause) };
    this.next.end = this.end;
  }

  private arrive(bytes: Buffer, atMs: Ms): void {
    if (bytes.length === 0) return;
    this.masker.add(bytes);
    this.next.sizes.push(bytes.length);
    this.next.times.push(atMs);
  }

  private interval(): Ms {
    const age = performance.now() - this.openedAt;
    return Math.min(LAST_INTERVAL, Math.max(FIRST_INTERVAL, age / AGE_PER_INTERVAL));
  }
}

export function emptyPart(part: number): ResponsePart {
  return { part, head: null, bytes: new Uint8Array(), sizes: [], times: [], end: null, gaps: [] };
}
