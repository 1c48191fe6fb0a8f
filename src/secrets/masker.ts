import { isUtf8 } from 'node:buffer';
import { maskInsideFrames } from '../dialects/event-stream';
import type { Prompt } from '../model/message';
import { finderOf } from './shapes/known';
import { secretlintKeys } from './secretlint';
import { findSecretShapes, maskSecretShapes } from './shapes';
import type { Finder, SecretShape } from './shapes/shape';
import { findInStream } from './streams';

/**
 * Masks the secrets in what leaves Tracepane: an export, a span, or an answer for a model. Give it
 * whole texts, since half a secret has no shape. Stars replace a secret at equal length.
 */
export class Masker {
  private readonly found = new Set<string>();
  private finders: Finder[] = [secretlintKeys];
  private readonly masked = new WeakMap<object, object>();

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

  /** Anything that JSON can hold. One without a secret is given back itself. */
  value<Value>(value: Value): Value {
    if (!this.isOn) return value;
    const json = JSON.stringify(value);
    const masked = this.text(json);
    return masked === json ? value : (JSON.parse(masked) as Value);
  }

  /** Messages or tools, which later calls hold again, and which are masked only once. */
  shared<Item extends object>(items: readonly Item[]): Item[] {
    return items.map((item) => this.once(item, () => this.value(item)));
  }

  prompt({ system, tools, messages, ...rest }: Prompt): Prompt {
    const shared = { system: this.shared(system), tools: this.shared(tools) };
    return { ...this.value(rest), ...shared, messages: this.shared(messages) };
  }

  bytes(bytes: Buffer): Buffer {
    return this.inBytes(bytes, findSecretShapes);
  }

  /** A piece of a request, which later requests hold again. */
  piece(piece: { readonly bytes: Buffer }): Buffer {
    return this.once(piece, () => this.bytes(piece.bytes));
  }

  /** A whole response, streamed or not. */
  response(body: Buffer): Buffer {
    return this.isOn ? maskInsideFrames(body, (text) => this.inBytes(text, findInStream)) : body;
  }

  private once<Masked extends object>(original: object, mask: () => Masked): Masked {
    const masked = (this.masked.get(original) as Masked | undefined) ?? mask();
    this.masked.set(original, masked);
    return masked;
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
