import { headerValue, type RequestHead } from '../model/wire';
import { BodyDecoder, codingsOf } from './body-decoder';
import type { HeadMasker } from './masking/heads';
import type { MaskedPiece, PieceCache } from './piece-cache';
import type { Opening } from './protocol';

export interface MaskedRequest {
  head: RequestHead;
  pieces: MaskedPiece[];
  /** The body that a rule sent instead. */
  forwarded?: MaskedPiece[];
  gaps: string[];
}

/** What it takes to record a call under the current settings. */
export interface Tools {
  heads: HeadMasker;
  pieces: PieceCache;
  /** The most to decode. */
  limit: number;
  figuresOnly: readonly string[];
}

/** A request as it may be stored: decoded, split and masked. `bytes` holds both its bodies. */
export async function maskRequest(
  opening: Opening,
  bytes: Buffer,
  { heads, pieces, limit }: Tools,
): Promise<MaskedRequest> {
  const { request, requestBytes, isRequestCut, forwardedBytes, isForwardedCut } = opening;
  const { body, gap } = await decode(opening, bytes.subarray(0, requestBytes), limit);
  heads.learn(request);
  const masked = pieces.maskedPieces(body, {
    isCut: isRequestCut || gap !== null,
    isForm: /x-www-form-urlencoded/i.test(headerValue(request.headers, 'content-type') ?? ''),
  });
  const forwarded =
    forwardedBytes > 0 || isForwardedCut
      ? pieces.maskedPieces(bytes.subarray(requestBytes), { isCut: isForwardedCut })
      : undefined;
  const gaps = gap === null ? [] : [gap];
  return { head: heads.request(request), pieces: masked, forwarded, gaps };
}

async function decode({ request, isRequestCut }: Opening, bytes: Buffer, limit: number) {
  const codings = codingsOf(request.headers);
  if (codings.length === 0) return { body: bytes, gap: null };
  const decoder = new BodyDecoder('request', codings, limit);
  const body = Buffer.concat([await decoder.write(bytes), await decoder.end(!isRequestCut)]);
  return { body, gap: decoder.gap };
}
