import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeFile } from 'atomically';
import { codeOf } from '../../util/errors';
import type { Vault } from './host';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const PRIVATE = { mode: 0o600 };

async function readIfPresent(file: string): Promise<Buffer | undefined> {
  try {
    return await readFile(file);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function seal(text: string, key: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  return Buffer.concat([nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()]);
}

function unseal(sealed: Buffer, key: Buffer): string {
  const nonce = sealed.subarray(0, NONCE_BYTES);
  const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const text = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
  return Buffer.concat([text, decipher.final()]).toString();
}

/** `DIR/assistant.sealed` holds a nonce, the cipher text and its tag. `DIR/assistant.key` opens it. */
export function sealedFile(dataDir: string): Vault {
  const sealedPath = path.join(dataDir, 'assistant.sealed');
  const keyPath = path.join(dataDir, 'assistant.key');
  return {
    async read() {
      const sealed = await readIfPresent(sealedPath);
      if (!sealed) return undefined;
      try {
        return unseal(sealed, await readFile(keyPath));
      } catch (cause) {
        throw new Error('assistant.sealed is damaged, or assistant.key is not its key.', { cause });
      }
    },
    async write(text) {
      let key = await readIfPresent(keyPath);
      if (key?.length !== KEY_BYTES) {
        key = randomBytes(KEY_BYTES);
        await writeFile(keyPath, key, PRIVATE);
      }
      await writeFile(sealedPath, seal(text, key), PRIVATE);
    },
  };
}
