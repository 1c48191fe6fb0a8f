import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { asObject, type Json } from '../../../util/json';
import { userHomeOf } from '../../transcripts/common';
import { RowFile } from '../../transcripts/rows';
import type { TranscriptSource } from '../../transcripts/source';
import { Chat, type ChatPlace } from './chat';

const CHATS = 'chats';
const MAIN_CHAT = /^session-\d{4}-\d\d-\d\dT.*\.jsonl?$/;

/** A subagent's file is in a folder of `chats` that is named after its parent. */
function isOfSubagent(file: string): boolean {
  return /\.jsonl?$/.test(file) && basename(dirname(dirname(file))) === CHATS;
}

async function placeOf(file: string): Promise<ChatPlace> {
  const parentId = isOfSubagent(file) ? basename(dirname(file)) : null;
  const project = join(dirname(file), parentId === null ? '..' : '../..');
  const root = await readFile(join(project, '.project_root'), 'utf8').catch(() => '');
  return { parentId, workspace: root.trim() || null };
}

/** Older versions keep a chat as one object, and write all of it again at each change. */
async function* wholeChat(file: string) {
  const text = (await readFile(file, 'utf8')).trim();
  if (text !== '') yield asObject(JSON.parse(text) as Json) ?? {};
}

export const geminiCliTranscripts: TranscriptSource = {
  command: 'gemini',
  foldersOf(homes) {
    const home = homes.GEMINI_CLI_HOME ?? userHomeOf(homes);
    return home ? [join(home, '.gemini', 'tmp')] : [];
  },
  depth: 3,
  transcriptOf: (file) => (MAIN_CHAT.test(basename(file)) || isOfSubagent(file) ? file : null),
  opening: /^\s*\{\s*"sessionId":[^{]*"projectHash"/,
  countSessions: (file) => (isOfSubagent(file) ? 0 : 1),
  open(file, skipped) {
    const rows = file.endsWith('.jsonl') ? new RowFile(file, skipped) : null;
    let chat: Chat | undefined;
    return {
      async *readOn() {
        if (!chat || !rows) chat = new Chat(await placeOf(file), skipped);
        for await (const row of rows?.readOn() ?? wholeChat(file)) yield* chat.read(row);
      },
    };
  },
};
