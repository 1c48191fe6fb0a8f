import { hash } from 'node:crypto';
import { appendFileSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { isMissing, PRIVATE_FILE } from '../journal/files';

const ENTRY_BYTES = 16;

/** 52 bits, so that it is a whole number which JavaScript holds exactly. */
export function numberOf(text: string): number {
  return Number.parseInt(hash('sha256', text).slice(0, 13), 16);
}

/** Numbers by name, in a file that is appended to. It holds hashes of the names, and no text. */
export class NumberFile {
  private loaded: Map<number, number> | null = null;
  private unsaved: number[] = [];

  constructor(private readonly path: string) {}

  get(name: string): number | undefined {
    return this.numbers.get(numberOf(name));
  }

  set(name: string, value: number): void {
    const key = numberOf(name);
    if ((this.numbers.get(key) ?? 0) === value) return;
    this.numbers.set(key, value);
    this.unsaved.push(key, value);
  }

  /** Saves what was set before the call, once `after` resolves. What fails is saved the next time. */
  async save(after?: Promise<void>): Promise<void> {
    const count = this.unsaved.length;
    const first = this.unsaved;
    await after;
    if (count === 0 || first !== this.unsaved) return;
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size % ENTRY_BYTES !== 0) truncateSync(this.path, size - (size % ENTRY_BYTES));
    appendFileSync(this.path, bytesOf(this.unsaved.slice(0, count)), { mode: PRIVATE_FILE });
    this.unsaved = this.unsaved.slice(count);
  }

  private get numbers(): Map<number, number> {
    return (this.loaded ??= this.load());
  }

  private load(): Map<number, number> {
    const numbers = new Map<number, number>();
    const bytes = this.read();
    for (let at = 0; at + ENTRY_BYTES <= bytes.length; at += ENTRY_BYTES) {
      numbers.set(bytes.readDoubleLE(at), bytes.readDoubleLE(at + ENTRY_BYTES / 2));
    }
    if (bytes.length > 4 * numbers.size * ENTRY_BYTES) this.rewrite(numbers);
    return numbers;
  }

  private read(): Buffer {
    try {
      return readFileSync(this.path);
    } catch (error) {
      if (isMissing(error)) return Buffer.alloc(0);
      throw error;
    }
  }

  private rewrite(numbers: Map<number, number>): void {
    try {
      writeFileSync(this.path, bytesOf([...numbers].flat()), { mode: PRIVATE_FILE, chown: false });
    } catch {
      // The longer file says the same.
    }
  }
}

function bytesOf(numbers: number[]): Buffer {
  const bytes = Buffer.alloc((numbers.length * ENTRY_BYTES) / 2);
  for (const [at, number] of numbers.entries()) bytes.writeDoubleLE(number, (at * ENTRY_BYTES) / 2);
  return bytes;
}
