import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { open, type FileHandle } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { PRIVATE_FILE } from '../../journal/files';

const CIPHER = 'aes-256-ctr';

/** Where a value is in the spool. */
export interface Spooled {
  offset: number;
  length: number;
  iv: string;
}

/**
 * Holds values on disk until they can be masked. Credentials must never reach the disk, so they are
 * encrypted with a key that only this object has: what a crash leaves behind cannot be read.
 */
export class Spool<Value> {
  private readonly key = randomBytes(32);
  private size = 0;

  private constructor(private readonly file: FileHandle) {}

  static async create<Value>(path: string): Promise<Spool<Value>> {
    return new Spool(await open(path, 'a+', PRIVATE_FILE));
  }

  async add(value: Value): Promise<Spooled> {
    const iv = randomBytes(16);
    const bytes = createCipheriv(CIPHER, this.key, iv).update(serialize(value));
    const offset = this.size;
    this.size += bytes.length;
    await this.file.appendFile(bytes);
    return { offset, length: bytes.length, iv: iv.toString('hex') };
  }

  async get({ offset, length, iv }: Spooled): Promise<Value> {
    const { buffer } = await this.file.read(Buffer.alloc(length), 0, length, offset);
    const decipher = createDecipheriv(CIPHER, this.key, Buffer.from(iv, 'hex'));
    return deserialize(decipher.update(buffer)) as Value;
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
