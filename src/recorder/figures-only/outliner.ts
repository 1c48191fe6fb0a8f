import { LRUCache } from 'lru-cache';
import { callerOf, clientOf, isKnownAgent } from '../../clients';
import { replyKeysOf } from '../../facts/lineage';
import { replyOutline, requestOutline } from '../../facts/outline';
import { promptIn, routeOfRequest } from '../../facts/parse';
import { RequestReader } from '../../facts/request';
import { assembleJson, type ParsedOnce } from '../../journal/assemble';
import { digestOf, type CallStart, type Piece } from '../../journal/writer';
import type { Prompt, Reply } from '../../model/message';
import type { RequestHead } from '../../model/wire';
import { folderHolding } from '../../util/folders';
import { OutlinedResponse } from './outlined-response';
import { StandIns } from './stand-ins';

const REMEMBERED_JOURNALS = 500;
const ERROR_TYPE = /^[\w.-]{1,60}$/;

/** What is known of the calls of one journal, in memory only. */
interface Memory {
  /** The folders that its agents have said they work in. */
  workspaces: Set<string>;
  requests: RequestReader;
}

export interface OutlinedCall {
  start: CallStart;
  pieces: Piece[];
  response: OutlinedResponse;
}

/** Reads the calls of figures-only workspaces before they are stored, and keeps none of their text. */
export class Outliner {
  private readonly standIns = new StandIns();
  private readonly memories = new LRUCache<string, Memory>({ max: REMEMBERED_JOURNALS });

  /** Null for a call that is stored whole. */
  outline(
    start: CallStart,
    pieces: readonly ParsedOnce[],
    journalId: string,
    folders: readonly string[],
  ): OutlinedCall | null {
    if (folders.length === 0) return null;
    const { request } = start;
    const route = routeOfRequest(request);
    const prompt = promptIn(request, () => assembleJson(pieces));
    const { workspaces } = this.memoryOf(journalId);
    const named = prompt && clientOf(request.headers).workspaceOf?.(prompt);
    if (named) workspaces.add(named);
    const generation = route?.generation ?? false;
    if (!isWithin(folders, workspaces, request, generation ? prompt : null)) return null;
    return this.outlineAlways(start, pieces, journalId);
  }

  outlineAlways(start: CallStart, pieces: readonly ParsedOnce[], journalId: string): OutlinedCall {
    const { request } = start;
    const route = routeOfRequest(request);
    const prompt = promptIn(request, () => assembleJson(pieces));
    const { requests } = this.memoryOf(journalId);
    const facts = requests.read(request, route, prompt);
    requests.file(start.id, facts.offers);
    const model = prompt?.model ?? null;
    const standIns = this.standIns.request(facts);
    const outline = requestOutline.parse({ ...facts, ...standIns, model, wants: facts.parentKey });
    const bytes = Buffer.from(JSON.stringify(outline));
    const asked = { prompt, subscription: start.subscription };
    const forwarded = request.forwarded && withoutQuery(request.forwarded);
    return {
      start: { ...start, request: { ...withoutQuery(request), forwarded, figuresOnly: true } },
      pieces: [{ bytes, digest: digestOf(bytes) }],
      response: new OutlinedResponse(route?.dialect ?? null, request.transport, asked, (reply) => {
        requests.file(start.id, replyKeysOf(facts.offers[0] ?? null, reply));
        return this.outlineReply(reply, request);
      }),
    };
  }

  forget(journalIds: string[]): void {
    for (const id of journalIds) this.memories.delete(id);
  }

  private memoryOf(journalId: string): Memory {
    const known = this.memories.get(journalId);
    const memory = known ?? { workspaces: new Set<string>(), requests: new RequestReader() };
    this.memories.set(journalId, memory);
    return memory;
  }

  private outlineReply(reply: Reply, request: RequestHead): Buffer {
    const client = callerOf(request);
    const toolUses = reply.blocks.flatMap((block) => {
      if (block.type !== 'tool-use' || block.runBy !== 'client') return [];
      return this.standIns.toolUse(block, client.spawnOf?.(block) ?? null);
    });
    const error = reply.error && { type: ERROR_TYPE.exec(reply.error.type ?? '')?.[0] ?? null };
    const unreadable = reply.problems.length > 0;
    const outline = replyOutline.parse({ ...reply, error, unreadable, toolUses });
    return Buffer.from(JSON.stringify(outline));
  }
}

function withoutQuery<Head extends { url: string }>(head: Head): Head {
  return { ...head, url: head.url.replace(/[?#].*/s, '') };
}

function isWithin(
  folders: readonly string[],
  named: ReadonlySet<string>,
  { origin, headers }: RequestHead,
  prompt: Prompt | null,
): boolean {
  const workspaces = origin?.workspace ? [origin.workspace, ...named] : [...named];
  if (workspaces.some((workspace) => folderHolding(folders, workspace) !== null)) return true;
  if (named.size > 0 || !isKnownAgent(headers)) return false;
  // An agent asks for a title, quoting the prompt, before it says where it works.
  const isStep = prompt !== null && clientOf(headers).read(headers, prompt).kind === 'step';
  return !isStep || workspaces.length === 0;
}
