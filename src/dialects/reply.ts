import type { Reply, ReplyError } from '../model/message';
import type { Ms } from '../model/units';
import { messageOf } from '../util/errors';
import { asObject, tryParseJson, type Json } from '../util/json';
import type { Asked, Dialect, ReplyContent, ResponseBytes } from './dialect';
import { complaintIn, errorIn, statusError, stopReasonError } from './errors';
import { isStreamed, splitEvents } from './events';
import { listOf } from './fields';
import { believedMetering } from './metering';

const DONE = '[DONE]';
const FIRST_ERROR_STATUS = 300;

const NO_CONTENT: ReplyContent = {
  id: null,
  model: null,
  blocks: [],
  stopReason: null,
  metering: null,
  finished: false,
};

interface Payloads {
  values: { json: Json; atMs: Ms | null }[];
  sawEndOfStream: boolean;
  problems: string[];
}

function streamPayloads(response: ResponseBytes, { endOfStream }: Dialect): Payloads {
  const payloads: Payloads = { values: [], sawEndOfStream: false, problems: [] };
  const events = splitEvents(response);
  let unreadable = 0;
  for (const [index, { name, data, atMs }] of events.entries()) {
    const json = tryParseJson(data);
    // The last event of a stream that is still arriving, or was cut, is no fault of the record.
    const mayBeCut = index === events.length - 1;
    if (name === 'error' && !asObject(json)?.error) {
      payloads.values.push({ json: { error: json ?? data }, atMs });
    } else if (json !== undefined) payloads.values.push({ json, atMs });
    else if (data.trim() === endOfStream) payloads.sawEndOfStream = true;
    else if (!['', DONE].includes(data.trim()) && name !== 'ping' && !mayBeCut) unreadable += 1;
  }
  if (unreadable > 0) payloads.problems.push(`Stream events that are not JSON: ${unreadable}.`);
  return payloads;
}

/** A body is one value, or a list of chunks where Gemini streams without `alt=sse`. */
function bodyPayloads(response: ResponseBytes): Payloads {
  const json = tryParseJson(new TextDecoder().decode(response.body));
  const atMs = response.arrivals.at(-1)?.atMs ?? null;
  const isUnreadable = json === undefined && response.body.length > 0 && !isErrorStatus(response);
  return {
    values: listOf(json).map((value) => ({ json: value, atMs })),
    sawEndOfStream: false,
    problems: isUnreadable ? ['The response is neither whole JSON nor an event stream.'] : [],
  };
}

function isErrorStatus(response: ResponseBytes): boolean {
  return response.status >= FIRST_ERROR_STATUS;
}

function buildReply(dialect: Dialect, response: ResponseBytes, asked?: Asked): Reply {
  const streamed = isStreamed(response);
  const { values, sawEndOfStream, problems } = streamed
    ? streamPayloads(response, dialect)
    : bodyPayloads(response);
  const reader = dialect.createReader(asked?.prompt);
  let error: ReplyError | null = null;
  let firstContentMs: Ms | null = null;
  for (const { json, atMs } of values) {
    const event = asObject(json) ?? {};
    error ??= errorIn(event);
    if (reader.read(event)) firstContentMs ??= atMs;
  }
  if (isErrorStatus(response)) {
    const text = new TextDecoder().decode(response.body);
    error ??= complaintIn(values[0]?.json) ?? statusError(response.status, text);
  }

  const content = reader.content();
  const finished = content.finished || sawEndOfStream;
  if (!streamed && values.length > 0 && !error && !finished && content.id === null) {
    error = complaintIn(values[0]?.json);
    if (!error)
      problems.push(`The response is JSON, but not a reply in the ${dialect.name} dialect.`);
  }
  return judged({ ...content, finished, error, firstContentMs, problems }, asked);
}

/** A reply less what cannot be true: a success that names a failure, or usage that is a placeholder. */
export function judged(reply: Reply, asked?: Asked): Reply {
  const error = reply.error ?? stopReasonError(reply);
  return { ...reply, error, metering: believedMetering(reply, asked) };
}

export function readReply(dialect: Dialect, response: ResponseBytes, asked?: Asked): Reply {
  try {
    return buildReply(dialect, response, asked);
  } catch (error) {
    const problems = [`The response could not be read: ${messageOf(error)}`];
    return { ...NO_CONTENT, blocks: [], error: null, firstContentMs: null, problems };
  }
}
