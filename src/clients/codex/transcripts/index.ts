import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { nothingSkipped } from '../../../model/transcript';
import { DAY, KIB } from '../../../model/units';
import { asNumber, asObject, asString, type JsonObject } from '../../../util/json';
import { codexFolderOf } from '../home';
import { RowFile } from '../../transcripts/rows';
import type { TranscriptSource } from '../../transcripts/source';
import { Rollout, timeOfId } from './rollout';

const [LIVE, ARCHIVED] = ['sessions', 'archived_sessions'];
const ROLLOUT = /^rollout-.*\.jsonl$/;
/** A thread's source stands before its instructions, which are long. */
const HEAD_BYTES = 4 * KIB;

/** A thread is filed under the local day on which it began, until it is archived. */
async function findRollout(threadId: string, neighbour: string): Promise<string | undefined> {
  const folder = dirname(neighbour);
  const home = join(folder, basename(folder) === ARCHIVED ? '..' : '../../../..');
  const days = [-DAY, 0, DAY].map((shift) => {
    const day = new Date((timeOfId(threadId) ?? 0) + shift).toISOString().slice(0, 10);
    return join(home, LIVE, ...day.split('-'));
  });
  for (const each of [folder, ...days, join(home, ARCHIVED)]) {
    const names = await readdir(each).catch(() => []);
    const name = names.find((candidate) => candidate.endsWith(`-${threadId}.jsonl`));
    if (name) return join(each, name);
  }
  return undefined;
}

/** A fork copies nothing, and names the rows of another file that its history begins with. */
async function inherit(rollout: Rollout, row: JsonObject, file: string, visited: string[]) {
  const base = row.type === 'session_meta' && asObject(asObject(row.payload)?.history_base);
  if (!base || rollout.hasBegun) return;
  const baseFile = await findRollout(asString(base.thread_id) ?? '', file);
  if (baseFile === undefined || visited.includes(baseFile)) {
    rollout.inherit(null);
    return;
  }

  const earlier = new Rollout(nothingSkipped());
  for await (const baseRow of new RowFile(baseFile, nothingSkipped()).readOn()) {
    if ((asNumber(baseRow.ordinal) ?? 0) >= (asNumber(base.end_ordinal_exclusive) ?? 0)) break;
    await inherit(earlier, baseRow, baseFile, [...visited, baseFile]);
    earlier.read(baseRow);
  }
  rollout.inherit(earlier);
}

export const codexTranscripts: TranscriptSource = {
  command: 'codex',
  foldersOf(homes) {
    const home = codexFolderOf(homes);
    return home ? [join(home, LIVE), join(home, ARCHIVED)] : [];
  },
  depth: 3,
  transcriptOf: (file) => (ROLLOUT.test(basename(file)) ? file : null),
  opening: /^\s*\{"timestamp":[^{]*"type": ?"session_meta"/,
  async countSessions(file) {
    const head = await text(createReadStream(file, { end: HEAD_BYTES }));
    return head === '' || head.includes('"source":{"subagent"') ? 0 : 1;
  },
  open(file, skipped) {
    const rows = new RowFile(file, skipped);
    const rollout = new Rollout(skipped);
    return {
      async *readOn() {
        for await (const row of rows.readOn()) {
          await inherit(rollout, row, file, [file]);
          yield* rollout.read(row);
        }
        yield* rollout.latestCall();
      },
    };
  },
};
