import { parseReply } from '../../../dialects';
import { wireBlock, wireMessage, wireUsage } from '../../../dialects/anthropic/writer';
import { eventText } from '../../../dialects/writer';
import type { Reply } from '../../../model/message';
import type { HeaderList } from '../../../model/wire';
import { asObject, tryParseJson, type JsonObject } from '../../../util/json';
import { isStream, jsonAnswer, readWhole, type Answer } from '../../answer';
import { rewriteEvents } from '../../events';
import { Carried } from './carried';
import { errorOf, messageId, stopReasonOf, toolUsesOf, type Translation } from './reply';
import { isSpoken, saidIn, signatureOf, StreamTranslator } from './stream';

/** No other header is passed on: a redirect would lead the client's credential to that host. */
const PASSED_HEADERS = /^(retry-after(-ms)?|x-should-retry|x-request-id)$/i;
const UNREADABLE = { type: null, message: 'The reply is not a chat completion.' };

function passedHeaders({ headers }: Answer): HeaderList {
  return headers.filter(([name]) => PASSED_HEADERS.test(name));
}

function streamAnswer(answer: Answer, body: Answer['body']): Answer {
  const headers: HeaderList = [['content-type', 'text/event-stream'], ...passedHeaders(answer)];
  return { status: 200, headers, body };
}

function errorAnswer(answer: Answer, reply: Reply, translation: Translation): Answer {
  const status = answer.status >= 400 ? answer.status : 502;
  // Claude Code would take a 401 for its own login having expired, and retry for minutes.
  const final: HeaderList = status === 401 ? [['x-should-retry', 'false']] : [];
  const error = errorOf(status, reply.error ?? UNREADABLE, translation);
  return jsonAnswer(status, error, [...final, ...passedHeaders(answer)]);
}

function wholeMessage(reply: Reply, said: JsonObject, translation: Translation): JsonObject {
  const signature = signatureOf(said);
  const toolUses = toolUsesOf(reply, translation);
  const carried = new Carried();
  if (toolUses.length > 0) carried.add(said);
  const spoken = reply.blocks.filter(isSpoken).map((block) => wireBlock(block, signature));
  return wireMessage(messageId(reply.id), reply.model ?? translation.model, {
    content: [...spoken, ...carried.blocks(), ...toolUses],
    stop_reason: stopReasonOf(reply),
    usage: wireUsage(reply.metering),
  });
}

/** A decoded Chat Completions answer as a Messages one, streamed if the client asked for that. */
export async function translateAnswer(answer: Answer, translation: Translation): Promise<Answer> {
  const { status } = answer;
  const translator = new StreamTranslator(translation);
  if (status === 200 && translation.wantsStream && isStream(answer, true)) {
    return streamAnswer(answer, rewriteEvents(answer.body, translator));
  }

  const body = await readWhole(answer.body);
  const reply = parseReply('openai-chat', { status, body, arrivals: [], transport: 'http' });
  if (status !== 200 || reply.error || !reply.finished)
    return errorAnswer(answer, reply, translation);
  if (translation.wantsStream) {
    const events = [...translator.event({ data: body.toString() }), ...translator.end()];
    return streamAnswer(answer, [Buffer.from(events.map(eventText).join(''))]);
  }
  const said = saidIn(asObject(tryParseJson(body.toString())) ?? {});
  return jsonAnswer(200, wholeMessage(reply, said, translation), passedHeaders(answer));
}
