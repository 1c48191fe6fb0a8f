import { isUtf8 } from 'node:buffer';
import type { HeaderList } from '../model/wire';
import { messageOf } from '../util/errors';
import { createCoding, SIGNATURE_BYTES, type Coding } from './codings';
import { overLimitGap, type Side } from './gaps';

class OverLimit extends Error {}

/** The content codings of a body, in the order to undo them. */
export function codingsOf(headers: HeaderList): string[] {
  return headers
    .filter(([name]) => name.toLowerCase() === 'content-encoding')
    .flatMap(([, value]) => value.toLowerCase().split(','))
    .map((name) => name.trim())
    .filter((name) => name !== '' && name !== 'identity')
    .reverse();
}

/** Decodes a body as it arrives, up to a limit. It never throws: `gap` says what went wrong. */
export class BodyDecoder {
  gap: string | null = null;

  private stages: Stage[];
  private isStopped = false;
  /** The body so far, until some of it has been decoded. */
  private undecoded: Buffer[] | null = [];

  constructor(
    private readonly side: Side,
    private readonly codings: readonly string[],
    private readonly limit: number,
  ) {
    this.stages = codings.map((name) => new Stage(name, limit));
  }

  /** The decoded bytes that these add. */
  write(bytes: Buffer): Promise<Buffer> {
    return this.pass(bytes, false);
  }

  /** The last decoded bytes. Only a body that `isWhole` is expected to end properly. */
  async end(isWhole: boolean): Promise<Buffer> {
    const gapBefore = this.gap;
    const rest = await this.pass(Buffer.alloc(0), true);
    if (!isWhole) this.gap = gapBefore;
    this.destroy();
    return rest;
  }

  destroy(): void {
    for (const stage of this.stages) stage.destroy();
    this.stages = [];
  }

  private async pass(input: Buffer, isLast: boolean): Promise<Buffer> {
    if (this.isStopped) return Buffer.alloc(0);
    this.undecoded?.push(input);
    let bytes = input;
    for (const stage of this.stages) bytes = await stage.pass(bytes, isLast);
    if (bytes.length > 0) this.undecoded = null;
    const error = this.stages.find((stage) => stage.error)?.error;
    return error ? this.fail(error, bytes) : bytes;
  }

  private fail(error: Error, decoded: Buffer): Buffer {
    this.destroy();
    const failure = `The ${this.side} could not be decoded as ${this.codings.join(', ')} (${error.message})`;
    const raw = this.undecoded && Buffer.concat(this.undecoded);
    // Text can be masked. Compressed bytes cannot, so they are never stored.
    if (raw && isText(raw)) {
      this.gap = `${failure}. It is stored as it was sent.`;
      return raw;
    }
    this.isStopped = true;
    const isOverLimit = error instanceof OverLimit;
    this.gap = isOverLimit
      ? overLimitGap(this.side, this.limit)
      : `${failure}. The rest is missing.`;
    return decoded;
  }
}

function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** One coding of a body. */
class Stage {
  error: Error | null = null;

  private coding: Coding | null = null;
  private signature: Buffer = Buffer.alloc(0);
  private output: Buffer[] = [];

  constructor(
    private readonly name: string,
    private room: number,
  ) {}

  async pass(input: Buffer, isLast: boolean): Promise<Buffer> {
    try {
      const bytes = this.coding ? input : this.start(input, isLast);
      if (bytes.length > 0) await this.coding?.write(bytes);
      if (isLast) await this.coding?.end();
    } catch (error) {
      this.error = error instanceof OverLimit ? error : new Error(messageOf(error));
    }
    return Buffer.concat(this.output.splice(0));
  }

  destroy(): void {
    this.coding?.destroy();
  }

  private start(input: Buffer, isLast: boolean): Buffer {
    const bytes = Buffer.concat([this.signature, input]);
    if (bytes.length >= (isLast ? 1 : SIGNATURE_BYTES)) {
      this.coding = createCoding(this.name, bytes, (decoded) => this.take(decoded));
    } else {
      this.signature = bytes;
    }
    return bytes;
  }

  private take(decoded: Buffer): void {
    if (this.room > 0) this.output.push(decoded.subarray(0, this.room));
    this.room -= decoded.length;
    if (this.room < 0) throw new OverLimit();
  }
}
