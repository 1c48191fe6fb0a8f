import { escape as urlEscape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import type { Span } from '../../secrets/shapes/shape';

/** A shorter value could be an ordinary word, so it is masked only where it is a credential. */
const MIN_LENGTH = 16;
/** Some clients send a new `Idempotency-Key` on every call. */
const MAX_SECRETS = 2048;

// The search looks at four bytes in every twelve. Any 16 bytes in a row hold one such sample.
const SAMPLE_BYTES = 4;
const STRIDE = MIN_LENGTH - SAMPLE_BYTES;
const BUCKET_BITS = 16;

const MASK = '*';

interface Sample {
  value: number;
  offset: number;
  secret: Buffer;
}

/** Overwrites the spans, in place. */
export function maskSpans(bytes: Buffer, spans: readonly Span[]): Buffer {
  for (const { start, end } of spans) bytes.fill(MASK, start, end);
  return bytes;
}

/** The credentials seen so far. A search costs the same however many there are. */
export class Secrets {
  /** Rises with each new secret, so that what was searched before can be searched again. */
  generation = 0;
  /** The length in bytes of the longest secret there has been. */
  longest = 0;

  private readonly buckets = Array.from<Sample[] | undefined>({ length: 1 << BUCKET_BITS });
  private readonly seen = new LRUCache<string, Buffer[]>({
    max: MAX_SECRETS,
    dispose: (spellings) => spellings.forEach((secret) => this.unindex(secret)),
  });

  /** `ownSecrets` are never forgotten. */
  constructor(ownSecrets: readonly string[] = []) {
    for (const value of ownSecrets) this.index(value);
  }

  learn(value: string): void {
    if (value.length < MIN_LENGTH || this.seen.get(value)) return;
    this.seen.set(value, this.index(value));
    this.generation++;
  }

  learnAll(credentials: readonly { values: string[] }[]): void {
    for (const { values } of credentials) for (const value of values) this.learn(value);
  }

  find(bytes: Buffer): Span[] {
    const spans: Span[] = [];
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at + SAMPLE_BYTES <= bytes.length; at += STRIDE) {
      const value = view.getInt32(at, true);
      const bucket = this.buckets[bucketOf(value)];
      if (!bucket) continue;
      for (const sample of bucket) {
        const start = at - sample.offset;
        if (sample.value === value && holdsAt(bytes, start, sample.secret)) {
          addSpan(spans, start, start + sample.secret.length);
        }
      }
    }
    return spans;
  }

  maskText(text: string): string {
    if (text.length < MIN_LENGTH) return text;
    const bytes = Buffer.from(text);
    const spans = this.find(bytes);
    return spans.length === 0 ? text : maskSpans(bytes, spans).toString();
  }

  /** How many of the last bytes are the start of a secret. Fewer than four count as none. */
  unfinishedLength(bytes: Buffer): number {
    const from = Math.max(0, bytes.length - this.longest);
    for (let at = from; at + SAMPLE_BYTES <= bytes.length; at++) {
      const value = bytes.readInt32LE(at);
      const length = bytes.length - at;
      const begins = ({ offset, secret }: Sample) =>
        offset === 0 &&
        secret.length > length &&
        secret.compare(bytes, at, undefined, 0, length) === 0;
      if (this.buckets[bucketOf(value)]?.some(begins)) return length;
    }
    return 0;
  }

  /** The start of a secret at the end of a body that was cut short, if enough of it is there to tell. */
  findCutOff(bytes: Buffer): Span[] {
    const length = this.unfinishedLength(bytes);
    return length < MIN_LENGTH / 2 ? [] : [{ start: bytes.length - length, end: bytes.length }];
  }

  private index(value: string): Buffer[] {
    if (value.length < MIN_LENGTH) return [];
    const spellings = spellingsOf(value).map((text) => Buffer.from(text));
    for (const secret of spellings) {
      this.longest = Math.max(this.longest, secret.length);
      for (let offset = 0; offset < STRIDE; offset++) {
        const sample = { value: secret.readInt32LE(offset), offset, secret };
        (this.buckets[bucketOf(sample.value)] ??= []).push(sample);
      }
    }
    return spellings;
  }

  private unindex(secret: Buffer): void {
    for (let offset = 0; offset < STRIDE; offset++) {
      const bucket = bucketOf(secret.readInt32LE(offset));
      const others = this.buckets[bucket]?.filter((sample) => sample.secret !== secret);
      this.buckets[bucket] = others?.length ? others : undefined;
    }
  }
}

/** A value as it is, and as JSON and URLs escape it. */
function spellingsOf(value: string): string[] {
  const inJson = JSON.stringify(value).slice(1, -1);
  return [
    ...new Set([
      value,
      inJson,
      inJson.replaceAll('/', '\\/'),
      urlEscape(Buffer.from(value).toString()),
    ]),
  ];
}

function bucketOf(sample: number): number {
  return Math.imul(sample, 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

function holdsAt(bytes: Buffer, start: number, secret: Buffer): boolean {
  const end = start + secret.length;
  // Keys of one provider begin alike, so the last byte is the quick test.
  if (start < 0 || bytes[end - 1] !== secret[secret.length - 1]) return false;
  return secret.compare(bytes, start, end) === 0;
}

function addSpan(spans: Span[], start: number, end: number): void {
  const last = spans.at(-1);
  if (last && start <= last.end && last.start <= end) {
    last.start = Math.min(last.start, start);
    last.end = Math.max(last.end, end);
  } else {
    spans.push({ start, end });
  }
}
