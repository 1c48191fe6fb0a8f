import type { EpochMs } from '../../../model/units';
import { totalTokens, type Usage } from '../../../model/usage';
import { asNumber, asObject, asString, type Json, type JsonObject } from '../../../util/json';
import { openCode } from '..';
import { baseUrlOf } from '../../transcripts/common';
import type { TranscriptCall } from '../../transcripts/source';
import { dialectFor, type Dialect, type ToolResult } from './bodies';

export interface StoredMessage {
  id: string;
  info: JsonObject;
  parts: JsonObject[];
}

export interface StoredSession {
  id: string;
  /** Empty for a session that is no subagent. */
  parentId: string;
  directory: string;
  title: string;
  version: string;
  createdAt: EpochMs;
  messages: StoredMessage[];
}

/** A prompt, or one reply with the results of its tools. Old versions put many in one message. */
interface Step extends StoredMessage {
  key: string;
  /** The part that closes a reply, with its tokens and cost. */
  finish: JsonObject | undefined;
  /** When the client dropped its tools' output to save room. */
  clearedAt: EpochMs;
  /** Its messages in each form that a request has needed, so that requests share them. */
  written: Map<string, JsonObject[]>;
}

const SPOKEN = new Set<Json | undefined>(['text', 'reasoning', 'tool']);
const UNNAMED = /^(New|Child) session - /;
/** With a login to one of these, the client counts a call's cost as 0. */
const PLAN_PROVIDERS = new Set(['anthropic', 'openai', 'github-copilot']);

function timeIn(holder: Json | undefined, field: string): EpochMs | undefined {
  return asNumber(asObject(asObject(holder)?.time)?.[field]);
}

function stepsOf(message: StoredMessage): Step[] {
  const runs: JsonObject[][] = [[]];
  for (const part of message.parts) {
    const isAnother = part.type === 'step-start' && runs.at(-1)?.some(({ tokens }) => tokens);
    if (isAnother) runs.push([]);
    runs.at(-1)?.push(part);
  }
  return runs.map((parts, at) => ({
    ...message,
    parts: message.info.role === 'user' ? parts : parts.filter(({ type }) => SPOKEN.has(type)),
    key: `${message.id}:${at}`,
    finish: parts.find(({ type }) => type === 'step-finish'),
    clearedAt: Math.min(...parts.map(({ state }) => timeIn(state, 'compacted') ?? Infinity)),
    written: new Map(),
  }));
}

function promptTextsOf(part: JsonObject): string[] {
  if (part.type === 'compaction') return ['What did we do so far?'];
  return part.type === 'text' && !part.ignored ? [asString(part.text) ?? ''] : [];
}

function resultOf({ callID, state }: JsonObject, isCleared: boolean): ToolResult {
  const { status, output, error } = asObject(state) ?? {};
  const isGone = isCleared && timeIn(state, 'compacted') !== undefined;
  const text = isGone ? '[Old tool result content cleared]' : asString(output ?? error);
  return { id: asString(callID) ?? '', text: text ?? '', isError: status !== 'completed' };
}

function messagesOf(step: Step, dialect: Dialect, at: EpochMs): JsonObject[] {
  const isCleared = at >= step.clearedAt;
  const form = `${dialect.path} ${isCleared}`;
  const known = step.written.get(form);
  if (known) return known;
  const tools = step.parts.filter(({ type }) => type === 'tool');
  const results = dialect.results(tools.map((tool) => resultOf(tool, isCleared)));
  const own =
    step.info.role === 'user'
      ? dialect.prompt(step.parts.flatMap(promptTextsOf))
      : dialect.answer(step.parts);
  const messages = step.parts.length > 0 ? [own, ...results] : [];
  step.written.set(form, messages);
  return messages;
}

/** Null for a reply that was cut off before its count. */
function usageOf(tokens: JsonObject | undefined, model: string): Usage | null {
  const count = (value: Json | undefined) => asNumber(value) ?? 0;
  const cache = asObject(tokens?.cache);
  const usage = {
    input: count(tokens?.input),
    cacheRead: count(cache?.read),
    cacheWrite: count(cache?.write),
    output: count(tokens?.output),
  };
  // Older versions count reasoning in the output as well, as every provider but Google does.
  const total = asNumber(tokens?.total);
  const isApart = total === undefined ? model.includes('gemini') : total > totalTokens(usage);
  if (isApart) usage.output += count(tokens?.reasoning);
  return totalTokens(usage) > 0 ? usage : null;
}

function callOf(step: Step, history: Step[], session: StoredSession): TranscriptCall[] {
  const { info, parts, finish } = step;
  const [model, provider] = [asString(info.modelID) ?? '', asString(info.providerID) ?? ''];
  const usage = usageOf(asObject(finish?.tokens), model);
  const startedAt = timeIn(info, 'created') ?? session.createdAt;
  // A fork copies messages under new ids, and leaves them their old times.
  const isCopy = startedAt < session.createdAt;
  const wasCutOff = parts.length > 0 && info.error !== undefined;
  if (isCopy || !(usage ?? wasCutOff)) return [];

  const dialect = dialectFor(model);
  const usesTools = parts.some(({ type }) => type === 'tool');
  // The message is complete only when its tools are.
  const partTimes = parts.flatMap((it) => timeIn(it.state, 'start') ?? timeIn(it, 'end') ?? []);
  const isFree = finish?.cost === 0;
  const call: TranscriptCall = {
    key: step.key,
    startedAt,
    endedAt: Math.max(startedAt, ...partTimes),
    url: baseUrlOf(provider) + dialect.path,
    request: { model, messages: history.flatMap((each) => messagesOf(each, dialect, startedAt)) },
    reply: { model, ...dialect.reply(dialect.answer(parts), usesTools, usage) },
    subscription: isFree && PLAN_PROVIDERS.has(provider),
    branch: null,
    note: {
      client: openCode.name,
      clientVersion: session.version,
      identity: session.id,
      parentIdentity: session.parentId || null,
      workspace: session.directory,
      reading: { kind: info.summary === true ? 'compaction' : 'step' },
      missing: ['system prompt', 'tools', ...(isFree ? (['billing'] as const) : [])],
      title: session.parentId || UNNAMED.test(session.title) ? undefined : session.title,
    },
  };
  return [call];
}

/** What a summary leaves: the question, the summary itself, and the last turns if they were kept. */
function compacted(history: Step[], summary: Step): Step[] {
  const at = history.findLastIndex(({ id }) => id === summary.info.parentID);
  const tailId = history[at]?.parts.find(({ type }) => type === 'compaction')?.tail_start_id;
  const tailAt = history.findIndex(({ id }) => id === tailId);
  return [...history.slice(at), ...(tailAt === -1 ? [] : history.slice(tailAt, at))];
}

export function* callsOf(session: StoredSession): Generator<TranscriptCall> {
  let history: Step[] = [];
  for (const step of session.messages.flatMap(stepsOf)) {
    const { role, summary, error } = step.info;
    if (role === 'assistant') yield* callOf(step, history, session);
    history.push(step);
    if (summary === true && step.finish && !error) history = compacted(history, step);
  }
}
