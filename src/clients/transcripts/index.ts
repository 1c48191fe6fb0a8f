// Apart from the list of clients, so that only the journal worker loads the readers.

import { claudeTranscripts } from '../claude-code/transcripts';
import { codexTranscripts } from '../codex/transcripts';
import { geminiCliTranscripts } from '../gemini-cli/transcripts';
import { openCodeTranscripts } from '../opencode/transcripts';
import type { TranscriptSource } from './source';

/** A file is of the first that knows it, and any file of JSON lines may be Claude Code's. */
export const TRANSCRIPT_SOURCES: readonly TranscriptSource[] = [
  codexTranscripts,
  geminiCliTranscripts,
  openCodeTranscripts,
  claudeTranscripts,
];
