import type { ParsedOnce } from '../journal/assemble';
import { ownCopy } from '../journal/own-copy';
import { cutAt, endsItself, MAX_PIECES, type Place } from '../journal/split';
import { WorkingSet, type Member } from '../journal/working-set';
import { digestOf, type Piece } from '../journal/writer';
import { KIB, MIB } from '../model/units';
import { credentialsInForm, type Credential } from '../secrets/credentials';
import type { Span } from '../secrets/shapes/shape';
import { credentialsInJson } from './masking/auth-fields';
import { maskSpans, type Secrets } from './masking/secrets';

/** Room for twenty contexts of a million tokens. */
const GENERATION_BYTES = 96 * MIB;
const PIECE_OVERHEAD_BYTES = KIB / 2;

export type MaskedPiece = Piece & ParsedOnce;

interface Seen extends Member {
  key: string;
  raw: Buffer;
  place: Place;
  next: Place;
  /** The piece that followed last time. */
  successor: Seen | null;
  /** It has come more than once. */
  isResent: boolean;
  credentials: Credential[];
  masked: MaskedPiece;
  /** The generation of secrets that `masked` was searched for. */
  generation: number;
}

/**
 * Splits and masks request bodies at a cost that follows what is new in them. A resent piece is
 * known by one memory comparison with the piece that stood there last time.
 */
export class PieceCache {
  private readonly seen = new Map<string, Seen>();
  private readonly kept = new WorkingSet<Seen>((piece) => {
    this.seen.delete(piece.key);
    piece.successor = null;
  });
  private readonly opening: Pick<Seen, 'successor'> = { successor: null };

  constructor(private readonly secrets: Secrets) {}

  /** `isCut` says that the request had more. */
  maskedPieces(body: Buffer, { isCut = false, isForm = false } = {}): MaskedPiece[] {
    const pieces = this.split(body);
    const last = pieces.at(-1);
    for (const { credentials } of pieces) this.secrets.learnAll(credentials);
    if (last && isForm && last.place === 'start') {
      const credentials = credentialsInForm(body.toString('latin1'));
      this.secrets.learnAll(credentials);
      maskMore(last, credentials);
    }
    if (last && isCut) maskMore(last, this.secrets.findCutOff(last.raw));
    return pieces.map((piece) => this.mask(piece));
  }

  private split(body: Buffer): Seen[] {
    const pieces: Seen[] = [];
    let previous = this.opening;
    let place: Place = 'start';
    for (let start = 0; start < body.length;) {
      if (pieces.length === MAX_PIECES) place = 'end';
      const successor: Seen | null = previous.successor;
      const piece: Seen =
        this.expected(successor, body, start, place) ?? this.cut(body, start, place);
      piece.isResent = piece.usedIn !== null;
      // A last message comes once with a cache marker, and from then on without.
      if (successor && !successor.isResent) this.kept.drop(successor);
      pieces.push(piece);
      previous.successor = piece;
      this.kept.use(piece, GENERATION_BYTES);
      previous = piece;
      place = piece.next;
      start += piece.raw.length;
    }
    return pieces;
  }

  private expected(piece: Seen | null, body: Buffer, start: number, place: Place): Seen | null {
    if (piece?.place !== place || piece.usedIn === null) return null;
    if (piece.next === 'end' || !endsItself(piece.raw)) return null;
    const end = start + piece.raw.length;
    return end <= body.length && piece.raw.compare(body, start, end) === 0 ? piece : null;
  }

  private cut(body: Buffer, start: number, place: Place): Seen {
    const { end, next } = cutAt(body, start, place);
    const digest = digestOf(body.subarray(start, end));
    const key = `${place} ${digest}`;
    const known = this.seen.get(key);
    if (known) return known;
    const raw = ownCopy(body.subarray(start, end));
    const credentials = credentialsInJson(raw);
    const masked = { bytes: raw, digest };
    const piece: Seen = {
      key,
      raw,
      bytes: raw.length + PIECE_OVERHEAD_BYTES,
      usedIn: null,
      place,
      next,
      successor: null,
      isResent: false,
      credentials,
      masked,
      generation: -1,
    };
    maskMore(piece, credentials);
    this.seen.set(key, piece);
    return piece;
  }

  private mask(piece: Seen): MaskedPiece {
    if (piece.generation !== this.secrets.generation) {
      maskMore(piece, this.secrets.find(piece.raw));
      piece.generation = this.secrets.generation;
    }
    return piece.masked;
  }
}

function maskMore(piece: Seen, spans: readonly Span[]): void {
  if (spans.length === 0) return;
  const bytes = maskSpans(ownCopy(piece.masked.bytes), spans);
  if (!bytes.equals(piece.masked.bytes)) piece.masked = { bytes, digest: digestOf(bytes) };
}
