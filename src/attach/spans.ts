import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Span } from '../model/transcript-choice';
import { codeOf } from '../util/errors';
import { asObject, tryParseJson } from '../util/json';

// Windows write this file themselves, so that what they keep out holds while no engine runs.

export function spansPath(dataDir: string): string {
  return path.join(dataDir, 'transcript-spans.jsonl');
}

/** Adds a span, or replaces the one with its id. */
export function saveSpan(dataDir: string, span: Span): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  // The line break comes first, so that half a line from a crash spoils no other.
  appendFileSync(spansPath(dataDir), `\n${JSON.stringify(span)}`, { mode: 0o600 });
}

export function readSpans(dataDir: string): Span[] {
  const spans = linesOf(spansPath(dataDir)).flatMap((line) => {
    const row = asObject(tryParseJson(line));
    return typeof row?.from === 'number' ? [row as unknown as Span] : [];
  });
  return [...new Map(spans.map((span) => [span.id, span])).values()];
}

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, 'utf8').split('\n');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}
