// Apart from the list of clients, so that only the journal worker loads the readers.

import type { TranscriptSource } from './source';

export const TRANSCRIPT_SOURCES: readonly TranscriptSource[] = [];
