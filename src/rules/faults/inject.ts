import { once } from 'node:events';
import { dialectNamed } from '../../dialects';
import type { Corrupter, Corruption } from '../../dialects/corruption';
import { eventOf, type WireEvent } from '../../dialects/writer';
import type { FaultMode, FaultSettings } from '../../model/rules';
import { headerValue } from '../../model/wire';
import { Refusal } from '../../relay/refusal';
import { asObject, tryParseJson } from '../../util/json';
import { BrokenOff, isStream, readWhole, refusalAnswer, type Answer } from '../answer';
import type { RuledCall } from '../call';
import { rewriteEvents, rewriteFrames, rewriteWhole } from '../events';

const DEFAULT_TRUNCATE_BYTES = 256;

/** Models that loop often do so on a few characters, and stop inside one. */
const LOOP = `${'再一次'.repeat(1400)}\ufffd`;
const PSEUDO_TAGS =
  '<tool_result>The command finished.</tool_result>\n' +
  '<system_warning>This text imitates the harness, and came from the model.</system_warning>';

const CORRUPTION_OF: Partial<Record<FaultMode, Corruption>> = {
  empty_stop: { text: '' },
  repetition: { text: LOOP },
  pseudo_tags: { text: PSEUDO_TAGS },
  reasoning_repetition: { repeatsReasoning: true },
  invalid_tool_arguments: { tool: ({ name }) => ({ name, arguments: '{"argument": invalid}' }) },
  xml_tool_name: {
    tool: ({ name }) => ({
      name: `<function=${name}><parameter=input></parameter></function>`,
      arguments: '{}',
    }),
  },
  truncated_tool_arguments: {
    tool: (use) => ({ ...use, arguments: (use.arguments.trimEnd() || '{}').slice(0, -1) }),
    isCutShort: true,
  },
};

function corrupterOf({ route }: RuledCall): Corrupter | undefined {
  return route?.generation ? dialectNamed(route.dialect).corrupter : undefined;
}

export function canBeHit(call: RuledCall): boolean {
  return corrupterOf(call) !== undefined && !/\/responses\/compact(\?|$)/.test(call.head.url);
}

export function isApplicable(mode: FaultMode, call: RuledCall, answer: Answer, hasTools: boolean) {
  if (mode === 'truncate_stream') return isStream(answer, call.wantsStream);
  return hasTools || CORRUPTION_OF[mode]?.tool === undefined;
}

function corrupt(call: RuledCall, answer: Answer, corruption: Corruption): Answer['body'] {
  const corrupter = corrupterOf(call);
  if (!corrupter) return answer.body;
  if (!isStream(answer, call.wantsStream)) {
    return rewriteWhole(answer.body, (text) => {
      const reply = asObject(tryParseJson(text));
      return reply ? JSON.stringify(corrupter.whole(reply, corruption)) : text;
    });
  }
  const spoil = corrupter.stream(corruption);
  const isBinary = headerValue(answer.headers, 'content-type')?.includes('amazon.eventstream');
  return (isBinary ? rewriteFrames : rewriteEvents)(answer.body, {
    event(event): WireEvent[] {
      const data = asObject(tryParseJson(event.data));
      return data ? spoil(data).map(eventOf) : [event];
    },
  });
}

/** Leaving the rest unread cancels the upstream call. */
async function* truncated(body: Answer['body'], limit: number): AsyncGenerator<Buffer> {
  for await (const bytes of body) {
    yield bytes.subarray(0, Math.min(limit, Math.floor(bytes.length / 2)));
    return;
  }
}

/** Half of the first write. The rest is read all the same, so that the record has its cost. */
async function* begun(body: Answer['body'], then: () => Promise<unknown>): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const bytes of body) {
    if (isFirst) yield bytes.subarray(0, Math.floor(bytes.length / 2));
    isFirst = false;
  }
  await then();
}

function refused(status: 429 | 529, call: RuledCall, answer: Answer): Answer {
  const message = `This ${status} is an injected fault.`;
  const refusal = refusalAnswer(new Refusal(status, call.head.provider, message));
  async function* body(): AsyncGenerator<Buffer> {
    await readWhole(answer.body);
    yield* refusal.body;
  }
  return { status, headers: [...refusal.headers, ['retry-after', '1']], body: body() };
}

/** What the client gets in the place of a good answer. */
export function injectFault(
  mode: FaultMode,
  call: RuledCall,
  good: Answer,
  settings: FaultSettings,
): Answer {
  const answer = call.decoded(good);
  const { body } = answer;
  const { signal } = call;
  switch (mode) {
    case '429':
    case '529':
      return refused(mode === '429' ? 429 : 529, call, answer);
    case 'stall':
      return { ...answer, body: begun(body, async () => signal.aborted || once(signal, 'abort')) };
    case 'reset': {
      const reset = () => Promise.reject(new BrokenOff('reset', 'A fault reset the connection.'));
      return { ...answer, body: begun(body, reset) };
    }
    case 'truncate_stream':
      return {
        ...answer,
        body: truncated(body, settings.truncateAfterBytes || DEFAULT_TRUNCATE_BYTES),
      };
    default:
      return { ...answer, body: corrupt(call, answer, CORRUPTION_OF[mode] ?? {}) };
  }
}
