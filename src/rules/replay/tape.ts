import { clientOf } from '../../clients';
import { findContinued, isHeldByServer, lineageOf } from '../../facts/lineage';
import { isReplayed, promptOf, replyOf, routeOfRequest } from '../../facts/parse';
import type { CallRow } from '../../history/index/schema';
import { Bodies, callsOf, type History } from '../../history/queries/history';
import type { Prompt } from '../../model/message';
import type { HeaderList } from '../../model/wire';
import { yieldIfDue } from '../../util/yield';
import { entriesOf, Transcriber } from './transcript';

/** A recorded call that can be played again. */
export interface Take {
  row: CallRow;
  transcript: string[];
  /** Tells apart the subagents that were given the same task. */
  systemHash: string;
}

export function systemHashOf({ system }: Prompt): string {
  return system.map(({ hash }) => hash).join();
}

/** The calls of a session that were answered in full, each with the conversation that led to it. */
export class Tape {
  readonly takes: Take[] = [];
  readonly transcriber = new Transcriber();
  /** By the id of a reply, the conversation up to its end, for requests that leave that out. */
  readonly #conversations = new Map<string, string[]>();

  static async load(history: History, sessionId: string): Promise<Tape> {
    const tape = new Tape();
    const bodies = new Bodies(history);
    for (const row of callsOf(history, sessionId).filter(({ outcome }) => outcome === 'ok')) {
      const call = await bodies.stored(row);
      const [route, prompt] = [routeOfRequest(call.request), promptOf(call)];
      // A transcript has no stream to play.
      if (!route || !prompt || isReplayed(call.request) || row.source !== 'wire') continue;
      const { headers, transport } = call.request;
      const conversation = tape.conversationOf(headers, prompt);
      const stream = prompt.stream || transport === 'websocket';
      const heading = tape.transcriber.heading(headers, route, { ...prompt, stream });
      const transcript = [heading, ...conversation];
      if (!row.incomplete) tape.takes.push({ row, transcript, systemHash: systemHashOf(prompt) });

      const reply = replyOf(call, prompt);
      const said = entriesOf('assistant', reply?.blocks ?? [], clientOf(headers));
      if (reply?.id) tape.#conversations.set(reply.id, [...conversation, ...said]);
      await yieldIfDue();
    }
    return tape;
  }

  /** A client may send only what is new in one run, and everything in another. */
  conversationOf(headers: HeaderList, prompt: Prompt): string[] {
    const lookUp = (key: string) => this.#conversations.get(key);
    const held = isHeldByServer(prompt) ? findContinued(lineageOf(prompt), lookUp) : null;
    const earlier = held?.target ?? [];
    return [...earlier, ...this.transcriber.messages(headers, prompt.messages)];
  }
}
