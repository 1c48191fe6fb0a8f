import { FrameUnwrapper, isEventStream } from '../../dialects/event-stream';
import { KIB } from '../../model/units';
import { credentialsInJson } from './auth-fields';
import { DeltaSearch } from './deltas';
import { maskSpans, type Secrets } from './secrets';

/** A line is held until it is whole, so that its fields can be read, but not beyond this. */
const MAX_HELD_BYTES = 1024 * KIB;

/** Masks a response that is stored in parts. In a binary stream, it masks the text of the frames. */
export class ResponseMasker {
  private readonly text: TextMasker;
  /** Null for a body of text, and undefined until its first byte. */
  private frames: FrameUnwrapper | null | undefined;

  constructor(secrets: Secrets) {
    this.text = new TextMasker(secrets);
  }

  add(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    if (this.frames === undefined) this.frames = isEventStream(bytes) ? new FrameUnwrapper() : null;
    this.text.add(this.frames?.unwrap(bytes) ?? bytes);
  }

  /** The masked bytes that are safe to store now. */
  take(): Buffer {
    const text = this.text.take();
    return this.frames?.wrap(text) ?? text;
  }

  /** All that is left, masked. `isCut` says that the response had more. */
  takeRest(isCut: boolean): Buffer {
    const text = this.text.takeRest(isCut);
    return this.frames ? Buffer.concat([this.frames.wrap(text), this.frames.maskedRest()]) : text;
  }
}

/** Holds back what the next bytes could make a secret. */
class TextMasker {
  private held: Uint8Array[] = [];
  private readonly deltas: DeltaSearch;

  constructor(private readonly secrets: Secrets) {
    this.deltas = new DeltaSearch(secrets);
  }

  add(bytes: Uint8Array): void {
    this.held.push(bytes);
  }

  take(): Buffer {
    const bytes = Buffer.concat(this.held);
    const { spans, unfinishedAt } = this.search(bytes);
    let end = lineStart(bytes, unfinishedAt ?? bytes.length);
    if (bytes.length - end > MAX_HELD_BYTES)
      end = Math.max(end, bytes.length - this.secrets.longest);
    this.deltas.passed(bytes.subarray(0, end));
    // A field whose line is not yet whole is left as it is, to be read in full next time.
    maskSpans(
      bytes,
      spans.filter(({ start }) => start < end),
    );
    this.held = [Buffer.from(bytes.subarray(end))];
    return bytes.subarray(0, end);
  }

  takeRest(isCut: boolean): Buffer {
    const bytes = Buffer.concat(this.held);
    this.held = [];
    const { spans } = this.search(bytes);
    return maskSpans(bytes, isCut ? [...spans, ...this.secrets.findCutOff(bytes)] : spans);
  }

  private search(bytes: Buffer) {
    const fields = credentialsInJson(bytes);
    this.secrets.learnAll(fields.filter(({ end }) => end < bytes.length));
    const { spans, unfinishedAt } = this.deltas.search(bytes);
    return { spans: [...fields, ...spans, ...this.secrets.find(bytes)], unfinishedAt };
  }
}

function lineStart(bytes: Buffer, at: number): number {
  const before = bytes.subarray(0, at);
  return Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1;
}
