import { findSecretShapes, maskSecretShapes } from '../secrets/shapes';
import type { Block } from './message';
import type { Tokens } from './units';

const PREVIEW_LENGTH = 120;
/** Enough that a secret which starts among the first words is seen whole. */
const SECRET_ROOM = 1024;
const CHARACTERS_PER_TOKEN = 4;
/** Tokens for a character of Cyrillic or Arabic, and for one of Japanese, Chinese or Korean. */
const ALPHABET_TOKENS = 0.4;
const DENSE_TOKENS = 0.9;
const FIRST_DENSE_CODE = 0x2e80;
const BEYOND_ASCII = /[^\0-\x7f]+/g;
/** About what the providers charge for a screenshot. */
const MEDIA_TOKENS: Tokens = 1500;

/** The start of a text, never ending inside a surrogate pair. */
export function cutText(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/**
 * The first words of a text, on one line. A secret stays in them only if it can still be found and
 * masked when they leave, which one that has lost its end or its own line cannot.
 */
export function firstWords(text: string, length = PREVIEW_LENGTH): string {
  // Room for indentation, without reading a huge text to its end.
  const start = cutText(text.trimStart(), length * 8 + SECRET_ROOM);
  const line = lineOf(start, length);
  const secrets = start === line ? [] : findSecretShapes(start);
  if (secrets.length === 0) return line;
  const masked = lineOf(maskSecretShapes(start, secrets), length);
  return maskSecretShapes(line) === masked ? line : masked;
}

function lineOf(text: string, length: number): string {
  const line = text.replace(/[\s\0]+/g, ' ').trim();
  return line.length <= length ? line : `${cutText(line, length - 1).trimEnd()}…`;
}

/** A rough size, from the length of the text alone. */
export function estimateTokens(blocks: readonly Block[]): Tokens {
  return blocks.reduce((sum, block) => sum + estimateBlock(block), 0);
}

function estimateBlock(block: Block): Tokens {
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return estimateText(block.text);
    case 'image':
    case 'document':
      return MEDIA_TOKENS;
    case 'tool-use':
      return estimateText(block.name + JSON.stringify(block.input));
    case 'tool-result':
      return estimateTokens(block.content);
    case 'unknown':
      return estimateText(JSON.stringify(block.raw));
  }
}

export function estimateText(text: string): Tokens {
  let plain = text.length;
  let tokens = 0;
  for (const run of text.match(BEYOND_ASCII) ?? []) {
    plain -= run.length;
    for (let at = 0; at < run.length; at++) {
      tokens += run.charCodeAt(at) < FIRST_DENSE_CODE ? ALPHABET_TOKENS : DENSE_TOKENS;
    }
  }
  return Math.ceil(tokens + plain / CHARACTERS_PER_TOKEN);
}
