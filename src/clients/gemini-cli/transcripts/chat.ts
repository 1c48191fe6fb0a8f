import type { Skipped } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../../util/json';
import { geminiCli } from '..';
import { baseUrlOf, objectsIn } from '../../transcripts/common';
import type { TranscriptCall } from '../../transcripts/source';
import { contentsOf, entryOf, replyOf, textOf, type Entry } from './contents';

/** What a chat's path says of it. */
export interface ChatPlace {
  parentId: string | null;
  workspace: string | null;
}

const SNAPSHOT = /^\s*(<scratchpad>[^]*)?<state_snapshot>/;

function timeOf(timestamp: Json | undefined): EpochMs {
  return Date.parse(asString(timestamp) ?? '') || 0;
}

/** When a message and its tools were over. */
function endOf({ row }: Entry): EpochMs {
  return Math.max(...[row, ...objectsIn(row.toolCalls)].map(({ timestamp }) => timeOf(timestamp)));
}

/** Makes calls of one chat's rows. A row adds a message, replaces one, or changes the history. */
export class Chat {
  private sessionId: string | undefined;
  private model: string | undefined;
  private entries: Entry[] = [];
  private readonly snapshots = new Set<string>();

  constructor(
    private readonly place: ChatPlace,
    private readonly skipped: Skipped,
  ) {}

  *read(row: JsonObject): Generator<TranscriptCall> {
    const [settings, patch] = [asObject(row.$set), asObject(row.$patch)];
    if (patch) this.patch(patch);
    else if (row.$rewindTo) this.entries.length = Math.max(0, this.placeOf(row.$rewindTo));
    else if (settings ?? row.sessionId) yield* this.readSettings(settings ?? row);
    else yield* this.readMessage(row);
  }

  private placeOf(id: Json | undefined): number {
    return this.entries.findLastIndex(({ row }) => row.id === id);
  }

  private *readSettings({ sessionId, messages }: JsonObject): Generator<TranscriptCall> {
    this.sessionId ??= asString(sessionId);
    if (messages) this.entries = [];
    for (const message of objectsIn(messages)) yield* this.readMessage(message);
  }

  private patch(patch: JsonObject): void {
    for (const { id, content } of [patch, ...objectsIn(patch.updates)]) {
      const at = this.placeOf(id);
      const row = this.entries[at]?.row;
      // Of a reply, it only says again in other words what is known.
      if (row?.type === 'user' && content) this.entries[at] = entryOf({ ...row, content });
    }
    const [removed, order] = [new Set(asArray(patch.removeIds)), asArray(patch.orderIds)];
    const rankOf = ({ row }: Entry) => order.indexOf(row.id ?? null);
    this.entries = this.entries
      .filter(({ row }) => !removed.has(row.id ?? null))
      .sort((first, second) => rankOf(first) - rankOf(second));
  }

  private *readMessage(row: JsonObject): Generator<TranscriptCall> {
    const id = asString(row.id);
    if (id === undefined || this.sessionId === undefined || timeOf(row.timestamp) === 0) {
      this.skipped.unknownRows++;
      return;
    }
    const entry = entryOf(row);
    const known = this.placeOf(id);
    const at = known === -1 ? this.entries.length : known;
    this.entries[at] = entry;
    this.model = asString(row.model) ?? this.model;

    // A reply with no count is one that the client wrote itself, or copied after a compaction.
    if (row.type === 'gemini' && row.tokens) yield this.callOf(id, 'step', entry, at);
    const text = row.type === 'user' ? textOf(entry) : '';
    if (SNAPSHOT.test(text) && !this.snapshots.has(text)) {
      this.snapshots.add(text);
      // Only its summary is written, so its cost is unknown.
      yield this.callOf(`${this.sessionId}:${this.snapshots.size}`, 'compaction', entry, at);
    }
  }

  private callOf(
    key: string,
    kind: 'step' | 'compaction',
    entry: Entry,
    at: number,
  ): TranscriptCall {
    const before = this.entries.slice(0, at);
    const endedAt = timeOf(entry.row.timestamp);
    const previous = before.at(-1);
    return {
      key,
      startedAt: previous ? Math.min(endOf(previous), endedAt) : endedAt,
      endedAt,
      url: `${baseUrlOf('google')}/models/${encodeURIComponent(this.model ?? 'unknown')}:generateContent`,
      request: { contents: contentsOf(before) },
      reply: replyOf(entry),
      subscription: false,
      branch: null,
      note: {
        client: geminiCli.name,
        clientVersion: null,
        identity: this.sessionId ?? '',
        parentIdentity: this.place.parentId,
        workspace: this.place.workspace,
        reading: { kind },
        missing: ['system prompt', 'tools', 'billing'],
      },
    };
  }
}
