import { hash } from 'node:crypto';
import { cutText, firstWords } from '../model/text';
import { maskSecretShapes } from '../secrets/shapes';

const LABEL_LENGTH = 80;
const FINGERPRINT_LENGTH = 12;
/** Enough that a secret which starts inside a label is seen whole. */
const MASKED_LENGTH = 1000;

export function labelOf(text: string): string {
  return firstWords(maskSecretShapes(cutText(text.trimStart(), MASKED_LENGTH)), LABEL_LENGTH);
}

export function fingerprintOf(text: string): string {
  return hash('sha1', text, 'base64url').slice(0, FINGERPRINT_LENGTH);
}
