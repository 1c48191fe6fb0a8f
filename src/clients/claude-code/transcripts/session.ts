import { readFile } from 'node:fs/promises';
import type { Skipped } from '../../../model/transcript';
import { asObject, tryParseJson } from '../../../util/json';
import { RowFile } from '../../transcripts/rows';
import type { TranscriptCall, TranscriptMark, TranscriptReader } from '../../transcripts/source';
import { Conversation, type SessionState } from './conversation';
import { SideCalls } from './side-calls';

/** Reads a session's own file, and the files of its subagents and side calls. */
export class SessionReader implements TranscriptReader {
  private readonly files = new Map<string, RowFile>();
  private readonly conversations = new Map<string, Conversation>();
  private readonly state: SessionState;

  constructor(
    private readonly path: string,
    private readonly skipped: Skipped,
  ) {
    const setting = { workspace: null, credential: null };
    const sideCalls = new SideCalls(setting);
    this.state = { setting, sideCalls, skipped, forkPoints: new Map(), marks: [] };
  }

  async *readOn(files: readonly string[]): AsyncGenerator<TranscriptCall> {
    const { sideCalls } = this.state;
    for (const file of files.filter((name) => name.endsWith('.record'))) {
      for await (const row of this.rowsOf(file)) sideCalls.add(row);
    }
    // A subagent's file may begin with copies of its parent's rows.
    const inOrder = files.filter((name) => name.endsWith('.jsonl'));
    inOrder.sort((first, second) => Number(second === this.path) - Number(first === this.path));
    for (const file of inOrder) {
      const conversation = this.conversations.get(file) ?? new Conversation(this.state);
      this.conversations.set(file, conversation);
      if (file !== this.path) conversation.meta ??= await metaOf(file);
      for await (const row of this.rowsOf(file)) {
        for (const call of conversation.add(row)) yield call;
      }
      yield* conversation.pause();
    }
    yield* sideCalls.takeRest([...this.conversations.values()].flatMap(({ threads }) => threads));
  }

  takeMarks(): TranscriptMark[] {
    return this.state.marks.splice(0);
  }

  private rowsOf(path: string) {
    const file = this.files.get(path) ?? new RowFile(path, this.skipped);
    this.files.set(path, file);
    return file.readOn();
  }
}

/** Older versions write none. */
async function metaOf(file: string) {
  const text = await readFile(file.replace(/\.jsonl$/, '.meta.json'), 'utf8').catch(() => '');
  return asObject(tryParseJson(text.trim()));
}
