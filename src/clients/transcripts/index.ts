// Apart from the list of clients, so that only the journal worker loads the readers.

import { codexTranscripts } from '../codex/transcripts';
import { geminiCliTranscripts } from '../gemini-cli/transcripts';
import { openCodeTranscripts } from '../opencode/transcripts';
import type { TranscriptSource } from './source';

export const TRANSCRIPT_SOURCES: readonly TranscriptSource[] = [
  codexTranscripts,
  geminiCliTranscripts,
  openCodeTranscripts,
];
