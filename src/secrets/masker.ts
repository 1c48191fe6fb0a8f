import { isUtf8 } from 'node:buffer';
import { findInField, findSecretShapes, maskSecretShapes } from '../model/secret-shapes';
import type { Finder, SecretShape } from '../model/secrets/shape';
import { finderOf } from './known';
import { secretlintKeys } from './secretlint';
import { findInStream } from './streams';

/**
 * Masks the secrets in what leaves Tracepane: an export, a span, or an answer for a model. Give it
 * whole texts, since half a secret has no shape. Stars replace a secret at equal length.
 */
export class Masker {
  private readonly found = new Set<string>();
  private finders: Finder[] = [secretlintKeys];
  private readonly pieces = new WeakMap<object, Buffer>();

  /** One that is off changes nothing. */
  constructor(readonly isOn = true) {}

  /** A secret counts once, however often it was sent, and whether whole or cut short. */
  get count(): number {
    const sorted = [...this.found].sort();
    return sorted.filter((secret, index) => !sorted[index + 1]?.startsWith(secret)).length;
  }

  /** Masks these too from now on, wherever they stand, in place of those given before. */
  know(secrets: readonly string[]): void {
    this.finders = [secretlintKeys, finderOf(secrets)];
  }

  /** Plain text, or JSON source. */
  text(text: string): string {
    return this.isOn ? this.hide(text, findSecretShapes(text, this.finders)) : text;
  }

  /** The value of a parsed field, which may be a secret only by its name. */
  field(name: string, value: string): string {
    return this.isOn ? this.hide(value, findInField(name, value, this.finders)) : value;
  }

  /** Anything that JSON can hold. */
  value<Value>(value: Value): Value {
    return this.isOn ? (JSON.parse(this.text(JSON.stringify(value))) as Value) : value;
  }

  bytes(bytes: Buffer): Buffer {
    return this.inBytes(bytes, findSecretShapes);
  }

  /** A piece of a request, which later requests hold again. */
  piece(piece: { readonly bytes: Buffer }): Buffer {
    const masked = this.pieces.get(piece) ?? this.bytes(piece.bytes);
    this.pieces.set(piece, masked);
    return masked;
  }

  /** A whole response, streamed or not. */
  response(body: Buffer): Buffer {
    return this.inBytes(body, findInStream);
  }

  private inBytes(bytes: Buffer, find: typeof findInStream): Buffer {
    if (!this.isOn) return bytes;
    const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const shapes = find(text, this.finders);
    if (shapes.length === 0) return bytes;
    const masked = this.hide(text, shapes, (secret) => Buffer.byteLength(secret, encoding));
    return Buffer.from(masked, encoding);
  }

  private hide(text: string, shapes: SecretShape[], lengthOf?: (secret: string) => number) {
    // A private key's lines are broken and numbered in many ways.
    for (const { value } of shapes) this.found.add(value.replace(/\\+[nrt]?|[^a-z\d]/gi, ''));
    return maskSecretShapes(text, shapes, lengthOf);
  }
}
