import { textOf, type Prompt, type ToolUseBlock } from '../model/message';
import { asObject, asString } from '../util/json';
import type { Spawn } from './client';

/** Clients describe their environment in the system prompt or in the first few messages. */
const OPENING_MESSAGES = 6;

/** The first group of a pattern's first match in the opening of a prompt. */
export function findInOpening(prompt: Prompt, pattern: RegExp): string | null {
  for (const message of [...prompt.system, ...prompt.messages.slice(0, OPENING_MESSAGES)]) {
    const found = pattern.exec(textOf(message.blocks))?.[1];
    if (found) return found.trim();
  }
  return null;
}

/** The text blocks of the last user message. */
export function lastUserTexts(prompt: Prompt): string[] {
  const blocks = prompt.messages.findLast(({ role }) => role === 'user')?.blocks ?? [];
  return blocks.filter((block) => block.type === 'text').map(({ text }) => text);
}

export function lastUserText(prompt: Prompt): string {
  return lastUserTexts(prompt).at(-1) ?? '';
}

/** A text less the elements with these tags. An element that never closes is left as it is. */
export function withoutElements(text: string, tags: readonly string[]): string {
  return tags.reduce(withoutElement, text).trim();
}

function withoutElement(text: string, tag: string): string {
  const closing = `</${tag}>`;
  let kept = '';
  let position = 0;
  for (;;) {
    const start = text.indexOf(`<${tag}`, position);
    const end = start < 0 ? -1 : text.indexOf(closing, start);
    if (end < 0) return kept + text.slice(position);
    kept += text.slice(position, start);
    position = end + closing.length;
  }
}

/** A tool use's argument, where it is a string. */
export function argumentOf(toolUse: ToolUseBlock, name: string): string | null {
  return asString(asObject(toolUse.input)?.[name]) ?? null;
}

/** Reads the `{ description, prompt, subagent_type }` tool that several clients share. */
export function readTaskTool(toolUse: ToolUseBlock, defaultName: string): Spawn {
  return {
    name: argumentOf(toolUse, 'subagent_type') ?? defaultName,
    description: argumentOf(toolUse, 'description'),
    task: argumentOf(toolUse, 'prompt'),
  };
}
