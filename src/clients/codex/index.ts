import type { Prompt, ToolUseBlock } from '../../model/message';
import { headerValue, type HeaderList } from '../../model/wire';
import { asObject, asString, tryParseJson, type JsonObject } from '../../util/json';
import type { Client, Reading, Spawn } from '../client';
import { argumentOf, findInOpening, withoutElements } from '../prompt-text';
import { definitionsOf, passages } from './passages';
import { chatGptPlan } from './plan';

const TURN_METADATA = 'x-codex-turn-metadata';
const INJECTED_ELEMENTS = [
  'environment_context',
  'user_instructions',
  'turn_aborted',
  'subagent_notification',
  'skill',
];
const INSTRUCTION_FILE = '# AGENTS.md instructions';
const TITLE_THREAD = 'thread_title';
/** A result states its outcome in its first lines; the rest is the command's own output. */
const RESULT_HEAD_LENGTH = 300;
const FAILURE =
  /^(Script failed|(Exit code: |Process exited with code |\{"chunk_id":[^{]*?"exit_code":)-?[1-9])/m;
/** Before any tool has run, so these have no exit code. */
const REFUSAL =
  /^(apply_patch (verification failed|handler received)|patch rejected|failed to parse function arguments|unsupported (custom tool )?call|(exec_command|write_stdin|collab spawn) failed|execution error|unable to locate image)/;
/** Older versions put the exit code after the output. */
const FAILURE_AT_END = /"metadata": ?\{"exit_code": ?-?[1-9][^{}]*\}\}$/;
const DECLINED =
  /^aborted by user|(^|Rejected\(\W{1,3})(exec command |patch )?rejected by user(?! approval)/;

function parseObject(text: string | undefined): JsonObject {
  return asObject(tryParseJson(text ?? '')) ?? {};
}

/** A WebSocket keeps the headers of its first turn, so the frame's own metadata comes first. */
function turnMetadata(headers: HeaderList, prompt: Prompt): JsonObject {
  const inFrame = asString(asObject(prompt.settings.client_metadata)?.[TURN_METADATA]);
  return parseObject(inFrame ?? headerValue(headers, TURN_METADATA));
}

function classify(metadata: JsonObject, prompt: Prompt): Reading {
  if (metadata.request_kind === 'compaction') return { kind: 'compaction' };
  if (prompt.settings.generate === false) {
    return { kind: 'side', purpose: 'prewarm', mayBeContinued: true };
  }
  if (metadata.thread_source === TITLE_THREAD) return { kind: 'side', purpose: 'title' };
  return { kind: 'step' };
}

function spawnOf(toolUse: ToolUseBlock): Spawn | null {
  if (toolUse.name === 'exec' && asString(toolUse.input)?.includes('spawn_agent')) {
    return { name: 'subagent', description: null, task: null, scripted: true };
  }
  if (toolUse.name !== 'spawn_agent') return null;
  const name = argumentOf(toolUse, 'task_name') ?? argumentOf(toolUse, 'agent_type');
  return { name: name ?? 'subagent', description: null, task: argumentOf(toolUse, 'message') };
}

export const codex: Client = {
  name: 'Codex',
  recognises: (headers) =>
    /^codex/i.test(headerValue(headers, 'originator') ?? headerValue(headers, 'user-agent') ?? ''),
  isDetached: (headers) =>
    parseObject(headerValue(headers, TURN_METADATA)).thread_source === TITLE_THREAD,
  read(headers, prompt) {
    const metadata = turnMetadata(headers, prompt);
    return {
      ...classify(metadata, prompt),
      agentAlias: asString(metadata.agent_name),
      turnKey: asString(metadata.turn_id),
    };
  },
  typedText: (text) =>
    text.startsWith(INSTRUCTION_FILE) ? '' : withoutElements(text, INJECTED_ELEMENTS),
  workspaceOf: (prompt) => findInOpening(prompt, /<cwd>([^<\n]+)<\/cwd>/),
  spawnOf,
  haltStatus: 400,
  spawnedAgentOf(resultText) {
    const result = parseObject(resultText);
    return asString(result.agent_id) ?? asString(result.task_name) ?? null;
  },
  isFailure(resultText) {
    const [head, tail] = [
      resultText.slice(0, RESULT_HEAD_LENGTH),
      resultText.slice(-RESULT_HEAD_LENGTH),
    ];
    return FAILURE.test(head) || REFUSAL.test(head) || FAILURE_AT_END.test(tail);
  },
  isDeclined: (resultText) => DECLINED.test(resultText.slice(0, RESULT_HEAD_LENGTH)),
  ownHeaders: /^(x-)?(codex|responsesapi)-|^(originator|version|(session|conversation)_id)$/,
  parentHeader: 'x-codex-parent-thread-id',
  instructionFile: {
    heading: /^# (AGENTS\.md) instructions[^\n]{0,500}$/,
    ending: '</INSTRUCTIONS>',
  },
  passages,
  definitionsOf,
  plan: chatGptPlan,
  recipe: ({ OpenAI }) => ({ variables: {}, command: `codex -c "openai_base_url=${OpenAI}"` }),
};
