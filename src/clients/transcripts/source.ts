import type { AgentHomes } from '../../model/transcript-choice';
import type { Skipped, TranscriptNote } from '../../model/transcript';
import type { EpochMs } from '../../model/units';
import type { JsonObject } from '../../util/json';

/** One billed call, in the words of the dialect that it was made in. */
export interface TranscriptCall {
  /**
   * The same wherever and however often the call is read: the provider's id of the reply, or else
   * one that the client made. A call may be given again, and its longest reply is kept.
   */
  key: string;
  /** The latest time known to be before the request, and the last one known of the reply. */
  startedAt: EpochMs;
  endedAt: EpochMs;
  /** The vendor's own address for such a call, which says the dialect and whose prices apply. */
  url: string;
  /**
   * The request's body. The values in it, and the elements of its arrays, are stored once for each
   * object: give the same objects again for the same history, and never change one.
   */
  request: JsonObject;
  /** The body of a reply that is not streamed. It has an id only where the provider gave one. */
  reply: JsonObject;
  subscription: boolean;
  /** Where the agent was at the time, if that may not be its workspace. */
  folder?: string;
  branch: string | null;
  /** Where that is known: whether it is a copy from another transcript, which is then read first. */
  isCopy?: boolean;
  note: Omit<TranscriptNote, 'revision'>;
}

/** Something that happened in a session between its calls. */
export interface TranscriptMark extends Pick<TranscriptNote, 'identity' | 'workspace'> {
  /**
   * At a `stop` the user broke off the turn, and may have declined a tool call. A `tool-end` is for
   * a result that no call has yet taken to the model, and perhaps none will.
   */
  event: (
    | { type: 'title'; title: string }
    | { type: 'stop'; declined?: string }
    | { type: 'tool-end'; id: string; isError: boolean }
  ) & { at: EpochMs };
}

/** Follows one transcript as it grows. */
export interface TranscriptReader {
  /**
   * The calls that are new or have grown since the last time, each thread's in order. `files` are
   * those of the transcript's files that exist. It throws `RewrittenError` to be opened anew.
   */
  readOn(files: readonly string[]): AsyncIterable<TranscriptCall>;
  /** Those that it has met since the last time. */
  takeMarks?(): TranscriptMark[];
}

/** Where one client keeps its transcripts, and how they are read. */
export interface TranscriptSource {
  /** The command that starts the client. */
  command: string;
  /** The folders to search and watch. They need not exist. */
  foldersOf(homes: AgentHomes): string[];
  /** How many levels of folders below those can hold a transcript. */
  depth: number;
  /**
   * The path of the transcript that a file is, or is a part of; null for any other file. It goes by
   * the path alone. The parts of a transcript are read together when any of them changes.
   */
  transcriptOf(file: string): string | null;
  /** How its files begin, by which one that the user renamed and imports is known. */
  opening?: RegExp;
  /** How many sessions the user would say that it holds, without reading its text. One by default. */
  countSessions?(transcript: string): number | Promise<number>;
  /** The reader starts at the beginning, and counts in `skipped` what it cannot use. */
  open(transcript: string, skipped: Skipped): TranscriptReader;
}

/** What was read earlier is no longer how the file begins. */
export class RewrittenError extends Error {
  override name = 'RewrittenError';
}
