import { LRUCache } from 'lru-cache';
import { peerOf, SAME_SESSION_GAP } from '../clients/identity';
import { parseReply } from '../dialects';
import {
  findContinued,
  isHeldByServer,
  lineageOf,
  replyKeysOf,
  type Lineage,
} from '../facts/lineage';
import { promptIn, routeOfRequest } from '../facts/parse';
import { assembleJson, type ParsedOnce } from '../journal/assemble';
import { randomId } from '../journal/files';
import type { ResponsePart } from '../journal/writer';
import type { Message, Prompt } from '../model/message';
import { KIB, type EpochMs } from '../model/units';
import type { DialectName, RequestHead } from '../model/wire';

const MAX_KEYS = 50_000;
/** A reply's id and first words come early. */
const REPLY_START_BYTES = 32 * KIB;

/** A journal of calls without an identity. */
interface Home {
  journalId: string;
  usedAt: EpochMs;
}

/** Stands for a history that two journals share. */
const AMBIGUOUS = 'ambiguous';

export interface ThreadCall {
  journalId: string;
  addResponse(part: ResponsePart): void;
}

/**
 * Chooses the journal of a call that has no identity header. In doubt it opens a new one, because
 * the index can link two journals but never split one.
 */
export class Threads {
  /** By peer and key, where earlier calls went. The empty key stands for the peer's last call. */
  private readonly homes = new LRUCache<string, Home | typeof AMBIGUOUS>({ max: MAX_KEYS });

  place(request: RequestHead, pieces: readonly ParsedOnce[], startedAt: EpochMs): ThreadCall {
    const route = routeOfRequest(request);
    const prompt = promptIn(request, () => assembleJson(pieces));
    const lineage = prompt && lineageOf(prompt);
    const peer = peerOf(request);
    const isFresh = !route?.generation || !prompt || !hasPast(prompt);

    const home = (lineage && this.continued(peer, lineage, startedAt)) ??
      (isFresh ? this.recent(peer, startedAt) : undefined) ?? {
        journalId: randomId(),
        usedAt: startedAt,
      };
    const use = (at: EpochMs) => {
      home.usedAt = Math.max(home.usedAt, at);
      this.homes.set(peer, home);
    };
    use(startedAt);
    const dialect = route?.generation && lineage ? route.dialect : null;
    if (dialect && lineage) this.fileRequest(peer, lineage, home);
    const reply = new ReplyStart(request.transport);
    const historyKey = lineage?.historyKey ?? null;
    return {
      journalId: home.journalId,
      addResponse: (part) => {
        reply.add(part);
        use(startedAt + (part.end?.atMs ?? part.times.at(-1) ?? 0));
        if (!part.end || !dialect) return;
        // Of two runs that were asked and answered alike, the later is the one still going.
        for (const key of replyKeysOf(historyKey, reply.parse(dialect))) {
          this.homes.set(peer + key, home);
        }
      },
    };
  }

  forget(journalIds: ReadonlySet<string>): void {
    for (const [key, home] of [...this.homes]) {
      if (home !== AMBIGUOUS && journalIds.has(home.journalId)) this.homes.delete(key);
    }
  }

  /** The journal of the thread that a request continues. */
  private continued(peer: string, lineage: Lineage, at: EpochMs): Home | undefined {
    const { prompt } = lineage;
    const home = findContinued(lineage, (key, shared) => {
      const wasAnswered = shared === 0 || startsReply(prompt.messages, shared);
      return wasAnswered ? this.homes.get(peer + key) : undefined;
    })?.target;
    if (home && home !== AMBIGUOUS) return home;
    // A retry, or another question after the same examples.
    const mayRepeat = hasPast(prompt) && !isHeldByServer(prompt);
    return mayRepeat ? this.recent(peer + pastKeyOf(lineage), at) : undefined;
  }

  private fileRequest(peer: string, lineage: Lineage, home: Home): void {
    for (const key of lineage.offers) {
      const isShared = key === lineage.historyKey && (this.homes.get(peer + key) ?? home) !== home;
      this.homes.set(peer + key, isShared ? AMBIGUOUS : home);
    }
    this.homes.set(peer + pastKeyOf(lineage), home);
  }

  private recent(key: string, at: EpochMs): Home | undefined {
    const home = this.homes.get(key);
    if (!home || home === AMBIGUOUS) return undefined;
    return Math.abs(at - home.usedAt) <= SAME_SESSION_GAP ? home : undefined;
  }
}

class ReplyStart {
  private readonly parts: Uint8Array[] = [];
  private room = REPLY_START_BYTES;
  private status = 0;

  constructor(private readonly transport: RequestHead['transport']) {}

  add({ head, bytes }: ResponsePart): void {
    this.status = head?.status ?? this.status;
    if (this.room > 0) this.parts.push(bytes);
    this.room -= bytes.length;
  }

  parse(dialect: DialectName) {
    const { status, transport } = this;
    const body = Buffer.concat(this.parts);
    return parseReply(dialect, { status, transport, body, arrivals: [] });
  }
}

/** Names a history up to the end of its last reply. */
function pastKeyOf({ prompt, prefixes }: Lineage): string {
  return `past ${prefixes[prompt.messages.findLastIndex(({ role }) => role === 'assistant')] ?? ''}`;
}

/** A last message from the assistant is the start of this reply, not a reply of the past. */
function hasPast(prompt: Prompt): boolean {
  const hasReplies = prompt.messages.slice(0, -1).some(({ role }) => role === 'assistant');
  return hasReplies || isHeldByServer(prompt);
}

/** What comes before an earlier reply was once a whole request. */
function startsReply(messages: readonly Message[], at: number): boolean {
  const isStart = messages[at]?.role === 'assistant' && messages[at - 1]?.role !== 'assistant';
  return isStart && at < messages.length - 1;
}
