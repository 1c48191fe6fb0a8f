import { createHash, createHmac } from 'node:crypto';
import type { Exchange } from './model-server';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: Buffer | string, text: string) =>
  createHmac('sha256', key).update(text).digest();

/** Checks a request without a query as AWS does, by Signature Version 4. */
export function isSignedWith(secret: string, { method, url, headers, body }: Exchange): boolean {
  const fields = /Credential=\w+\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)/;
  const [, scope, names, signature] = fields.exec(headers.authorization!)!;
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names!.split(';').map((name) => `${name}:${headers[name]}\n`);
  const request = [method, path, '', signed.join(''), names, sha256(body)].join('\n');
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(request)].join('\n');
  const key = scope!.split('/').reduce<Buffer | string>(hmac, `AWS4${secret}`);
  return hmac(key, text).toString('hex') === signature;
}
