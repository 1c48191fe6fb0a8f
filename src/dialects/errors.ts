import type { Reply, ReplyError } from '../model/message';
import { asNumber, asObject, asString, type Json, type JsonObject } from '../util/json';
import { asText, objectsOf } from './fields';

const MAX_MESSAGE_LENGTH = 2000;

/** Reasons that say the provider broke down. A refusal, a filter or a limit is an answer. */
const FAILING_STOP_REASON = /error$|failed$|^malformed_|^(?:insufficient_system_resource|abort)$/i;
/** Gemini gives these to replies that can be used too. */
const DOUBTFUL_STOP_REASON =
  /^(?:other|image_other|no_image|unexpected_tool_call|too_many_tool_calls|missing_thought_signature)$/i;

function messageIn(fields: JsonObject): string | undefined {
  const { message, Message, detail, msg, status_msg } = fields;
  return [message, Message, detail, msg, status_msg].map(asText).find(Boolean);
}

function describe(error: Json): ReplyError {
  const fields = asObject(error) ?? {};
  const names = [fields.code, fields.status, fields.type].map(asString);
  const message = asString(error) ?? messageIn(fields);
  return {
    type: names.find((name) => name && name !== 'error') ?? null,
    message: (message ?? JSON.stringify(error)).slice(0, MAX_MESSAGE_LENGTH),
  };
}

/** The error that an event or a body reports, in any of the places where vendors put one. */
export function errorIn(event: JsonObject): ReplyError | null {
  // The response goes on after a message meant to steer it is turned down.
  if (event.type === 'response.steer.failed') return null;
  const holders = [
    event,
    asObject(event.response),
    asObject(event.interaction),
    ...objectsOf(event.choices),
  ];
  const error = holders.find((holder) => isPresent(holder?.error))?.error;
  if (error) return describe(error);
  // MiniMax gives every reply a status of its own, which is 0 when all is well.
  const status = asObject(event.base_resp);
  if (status && asNumber(status.status_code)) return describe(status);
  const isError = event.type === 'error' || event.object === 'error' || event.success === false;
  return isError ? describe(event) : null;
}

/** Some gateways fill every field of a good reply, the error too, with an empty value. */
function isPresent(error: Json | undefined): boolean {
  const fields = asObject(error);
  return fields ? Object.values(fields).some(Boolean) : Boolean(error);
}

/** What a body that is in no provider's shape says went wrong, if it says. */
export function complaintIn(json: Json | undefined): ReplyError | null {
  const fields = asObject(json);
  return fields && messageIn(fields) ? describe(fields) : null;
}

/** For an error status with nothing to go by but its body's text: a gateway's page, say. */
export function statusError(status: number, body: string): ReplyError {
  return describe(body.trim() || `HTTP ${status}`);
}

export function stopReasonError({ stopReason, blocks, firstContentMs }: Reply): ReplyError | null {
  if (stopReason === null) return null;
  // A reply that was stored without its text still says when that text began.
  const isUsable =
    blocks.length === 0 ? firstContentMs !== null : blocks.some(({ type }) => type !== 'reasoning');
  const isDoubted = !isUsable && DOUBTFUL_STOP_REASON.test(stopReason);
  if (!isDoubted && !FAILING_STOP_REASON.test(stopReason)) return null;
  return { type: stopReason, message: `The provider gave up on the reply: ${stopReason}.` };
}
