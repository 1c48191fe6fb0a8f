import { basename, join } from 'node:path';
import type { TranscriptSource } from '../../transcripts/source';
import { claudeFolderOf } from '../home';
import { SessionReader } from './session';

/** A subagent or the side calls, in a folder that is named after their session's file. */
const SESSION_PART = /^(.+)[\\/]subagents[\\/].*\.jsonl(\.record)?$/;

export const claudeTranscripts: TranscriptSource = {
  command: 'claude',
  foldersOf(homes) {
    const folder = claudeFolderOf(homes);
    return folder === null ? [] : [join(folder, 'projects')];
  },
  // <project>/<session>/subagents/workflows/<run>
  depth: 5,
  transcriptOf(file) {
    const session = SESSION_PART.exec(file)?.[1];
    if (session !== undefined && /[\da-f-]{36}$/.test(session)) return `${session}.jsonl`;
    return file.endsWith('.jsonl') ? file : null;
  },
  // Version 2.0 keeps subagents beside the sessions.
  countSessions: (transcript) => Number(!basename(transcript).startsWith('agent-')),
  open: (transcript, skipped) => new SessionReader(transcript, skipped),
};
