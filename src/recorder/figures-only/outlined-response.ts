import { parseReply, type Asked } from '../../dialects';
import type { ResponsePart } from '../../journal/writer';
import type { Reply } from '../../model/message';
import type { Arrival, DialectName, RequestHead } from '../../model/wire';

const NO_BYTES = new Uint8Array();

/** Holds a response in memory until it is over, and lets only its outline through. */
export class OutlinedResponse {
  private chunks: Uint8Array[] = [];
  private readonly arrivals: Arrival[] = [];
  private status = 0;
  private partsGiven = 0;

  constructor(
    private readonly dialect: DialectName | null,
    private readonly transport: RequestHead['transport'],
    private readonly asked: Asked,
    private readonly outlineOf: (reply: Reply) => Buffer,
  ) {}

  /** What to store in place of a part, or null where that is nothing. */
  replace(part: ResponsePart | null, isLast: boolean): ResponsePart | null {
    if (part && this.dialect) this.hold(part);
    const { head = null, end = null, gaps = [] } = part ?? {};
    const bytes = isLast ? this.takeOutline() : NO_BYTES;
    if (!head && !end && bytes.length + gaps.length === 0) return null;
    const lastMs = this.arrivals.at(-1)?.atMs ?? 0;
    const [sizes, times] = bytes.length > 0 ? [[bytes.length], [lastMs]] : [[], []];
    return { part: this.partsGiven++, head, end, gaps, bytes, sizes, times };
  }

  private hold({ head, bytes, sizes, times }: ResponsePart): void {
    this.status = head?.status ?? this.status;
    this.chunks.push(bytes);
    for (const [at, size] of sizes.entries()) {
      const before = this.arrivals.at(-1)?.bytes ?? 0;
      this.arrivals.push({ bytes: before + size, atMs: times[at] ?? 0 });
    }
  }

  private takeOutline(): Uint8Array {
    const { dialect, status, arrivals, transport } = this;
    const body = Buffer.concat(this.chunks);
    this.chunks = [];
    if (!dialect || body.length === 0) return NO_BYTES;
    return this.outlineOf(parseReply(dialect, { status, body, arrivals, transport }, this.asked));
  }
}
