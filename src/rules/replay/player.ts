import { structuredPatch } from 'diff';
import { LRUCache } from 'lru-cache';
import { routeOf, streamEvents } from '../../dialects';
import { promptIn, responseOf } from '../../facts/parse';
import { Bodies, requireSession, type History } from '../../history/queries/history';
import type { StoredCall } from '../../journal/reader';
import type { RecordedReply, ReplayMatch, ReplayQuery } from '../../model/rule-queries';
import { cutText } from '../../model/text';
import { MINUTE } from '../../model/units';
import { headerValue } from '../../model/wire';
import { systemHashOf, Tape, type Take } from './tape';

/** A diff is read in an error message, so it shows the first difference and stays short. */
const DIFF = { entries: 2, lines: 40, lineLength: 200, context: 2, maxEditLength: 1000 };

function sharedLength(first: string[], second: string[]): number {
  const at = first.findIndex((entry, index) => entry !== second[index]);
  return at === -1 ? first.length : at;
}

/** From a little before where two lines part, since a tool's result may be one very long line. */
function sharedPrefixOf(recorded: string, given: string): number {
  let at = 0;
  while (at < recorded.length && recorded[at] === given[at]) at++;
  const lineStart = recorded.lastIndexOf('\n', at) + 1;
  return at - lineStart > DIFF.lineLength / 2 ? at - DIFF.lineLength / 4 : 0;
}

function diffOf({ row, transcript }: Take, given: string[]): string {
  const from = sharedLength(transcript, given);
  const [before = '', after = ''] = [transcript, given].map((entries) => {
    return `${entries.slice(from, from + DIFF.entries).join('\n')}\n`;
  });
  const start = sharedPrefixOf(before, after);
  const { context, maxEditLength } = DIFF;
  const patch = structuredPatch('', '', before.slice(start), after.slice(start), '', '', {
    context,
    maxEditLength,
  });
  const lines = patch?.hunks.flatMap((hunk) => ['@@', ...hunk.lines]) ?? [
    'They have little in common.',
  ];
  const shown = lines.slice(0, DIFF.lines).map((line) => cutText(line, DIFF.lineLength));
  return [`--- recorded call ${row.id}`, '+++ this request', ...shown].join('\n');
}

/** The conversation counts most, then the kind of call, and then being next in line. */
function nearest(takes: Take[], given: string[], servedIds: string[]): Take | undefined {
  const scored = takes.map((take) => {
    const shared = sharedLength(take.transcript.slice(1), given.slice(1));
    const isSameKind = take.transcript[0] === given[0];
    return {
      take,
      score: 4 * shared + 2 * Number(isSameKind) + Number(!servedIds.includes(take.row.id)),
    };
  });
  return scored.sort((first, second) => second.score - first.score)[0]?.take;
}

function piecesOf(call: StoredCall): RecordedReply['pieces'] {
  const response = responseOf(call);
  if (!response) return [];
  if (response.transport === 'websocket') {
    return streamEvents(response).map(({ name, data, atMs }) => {
      const event = `event: ${name}\ndata: ${data.replaceAll('\n', '')}\n\n`;
      return { bytes: new TextEncoder().encode(event), atMs: atMs ?? 0 };
    });
  }
  return response.arrivals.map(({ bytes, atMs }, index, arrivals) => {
    const arrived = response.body.subarray(arrivals[index - 1]?.bytes ?? 0, bytes);
    return { bytes: new Uint8Array(arrived), atMs };
  });
}

function replyOf(call: StoredCall): RecordedReply {
  const type = headerValue(call.response?.headers ?? [], 'content-type');
  const pieces = piecesOf(call);
  const guessed = /^\s*[{[]/.test(new TextDecoder().decode(pieces[0]?.bytes))
    ? 'application/json'
    : 'text/event-stream';
  const wasRenamed = call.request.marks?.some(({ rule }) =>
    /^(modelMappings|subagentRoutes)$/.test(rule),
  );
  return { callId: call.id, contentType: type ?? guessed, wasRenamed: wasRenamed ?? false, pieces };
}

/** Finds the recorded reply to a request. */
export class Player {
  readonly #tapes = new LRUCache<string, Promise<Tape>>({
    max: 4,
    ttl: 10 * MINUTE,
    ttlAutopurge: true,
  });

  constructor(private readonly history: History) {}

  async match({ request, sessionId, servedIds }: ReplayQuery): Promise<ReplayMatch> {
    const { headers, method, url } = request.head;
    const [route, prompt] = [routeOf(method, url), promptIn(request.head, () => request.body)];
    if (!route || !prompt) return { diff: 'Its body is not a JSON object.' };
    const tape = await this.#tape(sessionId);
    const given = [
      tape.transcriber.heading(headers, route, prompt),
      ...tape.conversationOf(headers, prompt),
    ];

    const equal = tape.takes.filter(({ transcript }) => {
      return transcript.length === given.length && sharedLength(transcript, given) === given.length;
    });
    const ownAgents = equal.filter(({ systemHash }) => systemHash === systemHashOf(prompt));
    const fitting = ownAgents.length > 0 ? ownAgents : equal;
    // A client that retries asks for a reply that it was given already.
    const take = fitting.find(({ row }) => !servedIds.includes(row.id)) ?? fitting.at(-1);
    if (take) return { reply: replyOf(await new Bodies(this.history).stored(take.row)) };

    const near = nearest(tape.takes, given, servedIds);
    return {
      diff: near ? diffOf(near, given) : 'That session holds no call that can be replayed.',
    };
  }

  #tape(sessionId: string): Promise<Tape> {
    const { id, revision } = requireSession(this.history, sessionId);
    const key = `${id} ${revision}`;
    const tape = this.#tapes.get(key) ?? Tape.load(this.history, id);
    this.#tapes.set(key, tape);
    return tape;
  }
}
