import { LRUCache } from 'lru-cache';
import type { Skipped, TranscriptNote } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asArray, asObject, asString, type JsonObject } from '../../../util/json';
import type { TranscriptCall, TranscriptMark } from '../../transcripts/source';
import { claudeCode } from '..';
import { blocksIn, History } from './history';
import { RequestLog } from './requests';
import { timeOf, type Setting } from './rows';
import type { SideCalls } from './side-calls';
import { Thread, type Context } from './thread';

/** How many rows back a later row can name as its parent. */
const KEPT_PLACES = 5000;
const INTERRUPTION = '[Request interrupted by user';

/** Rows that are known to say nothing of a call. */
const BOOKKEEPING = new Set(
  `summary progress queue-operation last-prompt mode permission-mode tools-used atis-latch tag
  cost-state file-history-snapshot file-history-delta attribution-snapshot agent-name agent-color
  call-started agent-setting pr-link worktree-state content-replacement task-summary speculation-accept`.split(
    /\s+/,
  ),
);

/** Some versions file these calls as subagents, with the purpose in the agent's id. */
const HELPERS: [prefix: string, reading: TranscriptNote['reading']][] = [
  ['acompact-', { kind: 'compaction' }],
  ['aprompt_suggestion-', { kind: 'side', purpose: 'suggestion' }],
  ['aside_question-', { kind: 'side', purpose: 'side question' }],
];

/** What the files of one session share. */
export interface SessionState {
  setting: Setting;
  sideCalls: SideCalls;
  skipped: Skipped;
  /** By the id of a reply that forks a subagent, what that reply answered. */
  forkPoints: Map<string, Context>;
  marks: TranscriptMark[];
}

/** Where a row left its agent. */
interface Place {
  thread: Thread;
  history: History;
}

/** Reads the rows of one file. In version 1.0 they are those of the subagents too. */
export class Conversation {
  /** What the client noted of the subagent whose file this is. */
  meta: JsonObject | undefined;
  private readonly threadsByAgent = new Map<string, Thread>();
  private readonly places = new LRUCache<string, Place>({ max: KEPT_PLACES });
  private requests = new RequestLog();
  private lastAt: EpochMs = 0;
  private sessionId: string | undefined;
  /** It is a fork's, and its first reply is its parent's. */
  private fork: 'opening' | 'open' | null = null;
  private hasCustomTitle = false;
  private declinedTool: string | undefined;

  constructor(private readonly session: SessionState) {}

  get threads(): Thread[] {
    return [...this.threadsByAgent.values()];
  }

  /** Gives the calls that the row shows to be over. */
  add(row: JsonObject): TranscriptCall[] {
    this.lastAt = timeOf(row) ?? this.lastAt;
    this.sessionId = asString(row.sessionId) ?? this.sessionId;
    const uuid = asString(row.uuid);
    if (uuid === undefined) return this.addUnlinked(row);
    if (this.places.has(uuid)) return [];
    this.session.setting.workspace ??= asString(row.cwd) ?? null;
    const parent = this.places.get(asString(row.parentUuid) ?? '');
    const thread = this.threadOf(row, parent, uuid);
    const calls = this.addLinked(row, thread, parent);
    this.places.set(uuid, { thread, history: thread.history });
    return calls;
  }

  /** At the end of what is written so far: gives the latest calls, and marks the tools that ended since. */
  pause(): TranscriptCall[] {
    for (const end of this.threads.flatMap(({ tools }) => tools.takeEnds())) this.mark(end);
    return this.threads.flatMap((thread) => thread.takeCall());
  }

  private addUnlinked(row: JsonObject): [] {
    switch (row.type) {
      case 'api-request-shape':
        this.requests.addPart(row.shapeHash, row.shape);
        break;
      case 'api-request-blob':
        this.requests.addPart(row.hash, row.message);
        break;
      case 'api-request':
        this.requests.addRequest(row, this.lastAt, this.threads[0]?.history.messages ?? []);
        break;
      case 'api-request-route':
        this.session.setting.credential = asString(row.credential) ?? null;
        break;
      case 'fork-context-ref':
        this.fork = 'opening';
        break;
      case 'custom-title':
      case 'ai-title':
        this.addTitle(row);
        break;
      default:
        this.passOver(row);
    }
    return [];
  }

  private addLinked(row: JsonObject, thread: Thread, parent: Place | undefined): TranscriptCall[] {
    switch (row.type) {
      case 'assistant':
        return this.addReply(row, thread);
      case 'user':
        return this.addUser(row, thread, parent);
      case 'attachment':
        for (const part of asArray(row.rendered)) {
          const role = row.renderedRole === 'system' ? 'system' : 'user';
          thread.addInput(role, asObject(part)?.content, this.lastAt);
        }
        return [];
      case 'system':
        if (row.subtype === 'compact_boundary') this.compact(row, thread);
        return [];
      default:
        this.passOver(row);
        return [];
    }
  }

  private passOver(row: JsonObject): void {
    if (!BOOKKEEPING.has(asString(row.type) ?? '')) this.session.skipped.unknownRows++;
  }

  private threadOf(row: JsonObject, parent: Place | undefined, uuid: string): Thread {
    const agentId = asString(row.agentId);
    const isUnnamed = row.isSidechain === true && agentId === undefined;
    if (isUnnamed && parent?.thread.reading.agentKey) return parent.thread;
    const agentKey = row.isSidechain === true ? (agentId ?? uuid) : undefined;
    const known = this.threadsByAgent.get(agentKey ?? '');
    if (known) return known;
    const reading = HELPERS.find(([prefix]) => agentKey?.startsWith(prefix))?.[1] ?? {
      kind: 'step',
      agentKey,
      agentName: asString(this.meta?.agentType),
      parentAgentKey: asString(this.meta?.parentAgentId),
    };
    const thread = new Thread(reading, this.session.setting);
    if (row.parentUuid && !parent) thread.history = History.LOST;
    this.threadsByAgent.set(agentKey ?? '', thread);
    return thread;
  }

  private addReply(row: JsonObject, thread: Thread): TranscriptCall[] {
    const message = asObject(row.message) ?? {};
    // The client writes errors and notices as replies of its own.
    if (message.model === '<synthetic>') return [];
    const id = asString(message.id);
    if (id === undefined || !asString(row.sessionId) || this.lastAt === 0) {
      this.session.skipped.unknownRows++;
      return [];
    }
    if (this.fork === 'opening') return this.openFork(id, message, thread);

    const isSameReply = thread.isReplying(id);
    const calls = isSameReply ? [] : thread.takeCall();
    if (isSameReply) {
      thread.extendReply(message, this.lastAt);
    } else {
      const logged = this.requests.get(row.requestRef);
      const call = thread.startReply(row, this.lastAt, logged);
      // A request is written only in the file of the session that sent it.
      if (row.forkedFrom) call.isCopy = true;
      else if (row.requestRef && !this.fork) call.isCopy = !logged;
    }
    if (
      blocksIn(message.content).some(
        (it) => asObject(asObject(it)?.input)?.subagent_type === 'fork',
      )
    ) {
      this.session.forkPoints.set(id, thread.asked);
    }
    return calls;
  }

  private openFork(id: string, message: JsonObject, thread: Thread): [] {
    const inherited = this.session.forkPoints.get(id);
    thread.history = (inherited?.history ?? History.LOST).with(
      'assistant',
      blocksIn(message.content),
    );
    thread.shape = inherited?.shape ?? null;
    this.fork = 'open';
    return [];
  }

  private addUser(row: JsonObject, thread: Thread, parent: Place | undefined): TranscriptCall[] {
    if (this.fork === 'opening') this.openFork('', {}, thread);
    const content = asObject(row.message)?.content;
    const blocks = blocksIn(content).map((block) => asObject(block) ?? {});
    const results = blocks.filter(({ type }) => type === 'tool_result');
    // The result of a tool names its use as its parent, but a prompt names what it follows.
    if (results.length === 0 && !row.isMeta) {
      if (row.parentUuid === null) thread.history = History.EMPTY;
      else if (parent?.thread === thread) thread.history = parent.history;
    }
    thread.addInput('user', content, this.lastAt);
    const text = asString(blocks.at(-1)?.text) ?? '';
    if (row.isSidechain !== true) this.noteStop(results, text);
    if (!row.isCompactSummary || !thread.compaction) return [];
    thread.compaction.summary = text;
    return [...thread.takeCall(), ...this.session.sideCalls.takeCompactions(thread)];
  }

  /** After a boundary the client writes all that its requests need again. */
  private compact(row: JsonObject, thread: Thread): void {
    thread.compact(this.lastAt, !!asObject(row.compactMetadata)?.preservedSegment);
    this.requests = new RequestLog();
    if (this.threadsByAgent.size === 1) this.places.clear();
  }

  /** No request may ever carry the news that the user broke in. */
  private noteStop(results: JsonObject[], text: string): void {
    const declined = results.find(({ content }) =>
      claudeCode.isDeclined?.(asString(content) ?? ''),
    );
    this.declinedTool ??= asString(declined?.tool_use_id);
    if (text.startsWith(INTERRUPTION)) {
      this.mark({ type: 'stop', declined: this.declinedTool, at: this.lastAt });
    }
    if (results.length === 0) this.declinedTool = undefined;
  }

  private addTitle(row: JsonObject): void {
    const custom = asString(row.customTitle);
    this.hasCustomTitle ||= custom !== undefined;
    const title = this.hasCustomTitle ? custom : asString(row.aiTitle);
    if (title) this.mark({ type: 'title', title, at: this.lastAt });
  }

  private mark(event: TranscriptMark['event']): void {
    const identity = this.sessionId;
    const { workspace } = this.session.setting;
    if (identity) this.session.marks.push({ identity, workspace, event });
  }
}
