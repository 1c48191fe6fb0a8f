import type { Api } from '../api/client';
import {
  ANSWER_TIME_LIMIT,
  OUT_OF_TIME,
  type ChatEvent,
  type ChatMessage,
  type ChatPrompt,
  type ChatProvider,
  type ChatSettings,
  type ChatToolCall,
} from '../model/assistant';
import { messageOf } from '../util/errors';
import type { Setting } from './answer';
import { maskPrompt } from './masked-prompt';
import { dotted } from './section';
import { TOOL_INSTRUCTIONS, TOOLS, toolSchemas } from './tools';

// Puts a question to the connected model, which looks into the history with the MCP server's tools.

/** Each is a page of text that every later request carries again. */
const MAX_LOOKUPS = 20;
const NO_MORE_LOOKUPS =
  'No more look-ups are allowed. Answer from what you have, and say what is missing.';

const INSTRUCTIONS = `You are the assistant of Tracepane. Look up what you need, then answer briefly, in Markdown.
Answer the question that was asked. If the record does not hold its answer, say so.
Link to evidence as [words](#/session/SESSION_ID?callId=CALL_ID), or with toolCallId.`;

export interface Consultation {
  provider: ChatProvider;
  /** Grows by each look-up as it is sent, so that it always holds all that has left. */
  prompt: ChatPrompt;
  onText: (text: string) => void;
  onLookup: (toolCall: ChatToolCall) => void;
}

export function activeProvider({ providers, active }: ChatSettings): ChatProvider | undefined {
  return providers.find(({ id }) => id === active);
}

/** Where a prompt goes, in words for the user. */
export function destinationOf({ model, baseUrl }: ChatProvider): string {
  return `${model ?? ''} ${baseUrl ? `at ${new URL(baseUrl).host}` : 'through the editor'}`;
}

/** What a model is sent first. `messages` is the conversation so far, and ends with the question. */
export function firstPrompt({ open, workspace }: Setting, messages: ChatMessage[]): ChatPrompt {
  const inView = dotted(
    workspace && `workspace ${workspace}`,
    open.sessionId && `session ${open.sessionId}`,
    open.callId && `call ${open.callId}`,
    open.toolCallId && `tool ${open.toolCallId}`,
  );
  const facts = [
    `It is now ${new Date().toString()}.`,
    `The user has open: ${inView || 'nothing'}.`,
  ];
  return maskPrompt({
    system: [INSTRUCTIONS, TOOL_INSTRUCTIONS, ...facts].join('\n'),
    messages,
    tools: toolSchemas(),
  });
}

export function lookupText({ name, input }: ChatToolCall): string {
  return `${name} ${JSON.stringify(input)}`;
}

/** A prompt as it is shown to the user. */
export function promptText({ system, tools = [], messages }: ChatPrompt): string {
  const toolLines = tools.map(({ name, description }) => `${name}: ${description}`);
  const turns = messages.map(({ role, text, toolCalls = [] }) => {
    return [`${role}:`, text, ...toolCalls.map(lookupText)].filter(Boolean).join('\n');
  });
  return [`system:\n${system}`, `tools:\n${toolLines.join('\n')}`, ...turns].join('\n\n');
}

/** One reply of the model. Throws unless it is whole. */
async function nextReply(api: Api, { provider, prompt, onText }: Consultation, gap: string) {
  const reply: ChatMessage = { role: 'assistant', text: '' };
  const endings: ChatEvent[] = [];
  let unfinished = '';
  const read = (text: string) => {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop() ?? '';
    for (const event of lines.map((line) => JSON.parse(line) as ChatEvent)) {
      if (event.type === 'text') {
        onText(reply.text === '' ? gap + event.text : event.text);
        reply.text += event.text;
      } else if (event.type === 'tool-calls') {
        reply.toolCalls = event.toolCalls;
        reply.original = event.original;
      } else endings.push(event);
    }
  };
  await api.text(
    'POST /api/assistant/providers/:id/chat',
    { id: provider.id, body: prompt },
    undefined,
    read,
  );
  const [last] = endings;
  if (last?.type === 'end') return reply;
  throw new Error(last?.type === 'error' ? last.error : 'The answer broke off.');
}

/** A fault goes to the model as the result, so that it can correct its request. */
async function lookUp(api: Api, { name, input }: ChatToolCall): Promise<string> {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) return `Error: there is no tool "${name}".`;
  return tool.run(api, input).catch((error: unknown) => `Error: ${messageOf(error)}`);
}

async function converse(api: Api, consultation: Consultation): Promise<void> {
  const { prompt, onLookup } = consultation;
  let lookups = 0;
  let gap = '';
  for (;;) {
    const reply = await nextReply(api, consultation, gap);
    if (!reply.toolCalls) return;
    if (lookups > MAX_LOOKUPS)
      throw new Error(`The model had no answer after ${MAX_LOOKUPS} look-ups.`);
    if (reply.text) gap = '\n\n';
    const results: ChatMessage[] = [];
    for (const toolCall of reply.toolCalls) {
      const isAllowed = ++lookups <= MAX_LOOKUPS;
      if (isAllowed) onLookup(toolCall);
      const text = isAllowed ? await lookUp(api, toolCall) : NO_MORE_LOOKUPS;
      results.push({ role: 'tool', toolCallId: toolCall.id, text });
    }
    prompt.messages.push(reply, ...results);
  }
}

/** Throws unless the model's answer is whole, and comes within the time limit. */
export async function consult(api: Api, consultation: Consultation, stop?: AbortSignal) {
  const limit = AbortSignal.timeout(ANSWER_TIME_LIMIT);
  try {
    await converse(api.until(stop ? AbortSignal.any([stop, limit]) : limit), consultation);
  } catch (error) {
    throw limit.aborted ? new Error(OUT_OF_TIME) : error;
  }
}
