import { operationsOf, pathOf, type FileOperation } from '../../clients/tools/edits';
import { textOf, type Message, type ToolResultBlock, type ToolUseBlock } from '../../model/message';
import { asObject, asString } from '../../util/json';

/** Bounds the work for each edit, however long the conversation is. */
const MESSAGES_SEARCHED = 300;
const READING_TOOL = /(^|_)(read|view)/i;
/** Its result is the command's output, with no words of the client's around it. */
const PLAIN_SHELL = /^bash$/i;
const CAT = /^cat (["']?)(?:\.\/)?([^\s"'|;&<>]+)\1$/;
const RANGE_FIELDS = ['offset', 'limit', 'start_line', 'end_line', 'view_range'];
const NUMBERED_LINE = /^ *(\d+)(?:\t|→|\| ?|: ?)(.*)$/s;
/** A client may put a few lines of its own before the file's. */
const PREAMBLE_LINES = 4;

/** What a conversation showed of a file, or did to it. */
type Sighting = { text: string; isWhole: boolean } | FileOperation;

/**
 * What an agent knows of a file, from its reads and its own edits: the whole text, or parts of it,
 * the latest first. An edit names only what it replaces, and this tells what stood around that.
 */
export function knownTextsOf(messages: readonly Message[], path: string): string[] {
  let texts: string[] = [];
  for (const sighting of sightingsOf(messages, path).reverse()) {
    texts = 'text' in sighting ? [sighting.text, ...texts] : textsAfter(texts, sighting);
  }
  return texts;
}

export function textsAfter(texts: string[], operation: FileOperation): string[] {
  const { kind } = operation;
  const [before, after] = [withoutReturns(operation.before), withoutReturns(operation.after)];
  if (kind === 'write') return [after];
  if (kind === 'replace') return texts.map((text) => text.replace(before, () => after));
  return kind === 'replace-all' ? texts.map((text) => text.replaceAll(before, () => after)) : [];
}

export function withoutReturns(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** The latest first, back to one that gave the whole file. */
function sightingsOf(messages: readonly Message[], path: string): Sighting[] {
  const sightings: Sighting[] = [];
  const results: ToolResultBlock[] = [];
  for (const { blocks } of messages.slice(-MESSAGES_SEARCHED).reverse()) {
    for (const block of blocks.toReversed()) {
      if (block.type === 'tool-result') results.push(block);
      if (block.type !== 'tool-use') continue;
      const result = takeResult(results, block);
      if (!result || result.isError) continue;
      const found = sightingsIn(block, result, path);
      sightings.push(...found.reverse());
      if (found.some((it) => ('text' in it ? it.isWhole : it.kind === 'write'))) return sightings;
    }
  }
  return sightings;
}

function sightingsIn(use: ToolUseBlock, result: ToolResultBlock, path: string): Sighting[] {
  const input = asObject(use.input) ?? {};
  if (pathOf(input) === path) {
    return READING_TOOL.test(use.name) ? [readOf(use, result)] : operationsOf(input);
  }
  const shown = PLAIN_SHELL.test(use.name) ? CAT.exec(asString(input.command) ?? '')?.[2] : null;
  if (!shown || !`/${path.replaceAll('\\', '/')}`.endsWith(`/${shown}`)) return [];
  // The shell may have been in another folder, and long output is cut, so this counts as a part.
  return [{ text: `${withoutReturns(textOf(result.content)).trimEnd()}\n`, isWhole: false }];
}

function takeResult(results: ToolResultBlock[], { id, name }: ToolUseBlock) {
  const answers = (result: ToolResultBlock) =>
    id && result.toolUseId ? result.toolUseId === id : result.name === name;
  const at = results.findLastIndex(answers);
  return at < 0 ? undefined : results.splice(at, 1)[0];
}

function readOf({ input }: ToolUseBlock, result: ToolResultBlock): Sighting {
  const shown = withoutReturns(textOf(result.content));
  const text = withoutLineNumbers(shown) ?? shown;
  const isRange = RANGE_FIELDS.some((field) => asObject(input)?.[field] !== undefined);
  // One bare line is likely a remark, such as that the file has not changed since the last read.
  return { text, isWhole: !isRange && text.includes('\n') };
}

function withoutLineNumbers(shown: string): string | null {
  const lines = shown.split('\n');
  const start = lines.slice(0, PREAMBLE_LINES + 1).findIndex((line) => NUMBERED_LINE.test(line));
  if (start < 0) return null;
  let text = '';
  let expected: number | undefined;
  for (const line of lines.slice(start)) {
    const [, number, rest = ''] = NUMBERED_LINE.exec(line) ?? [];
    if (number === undefined || Number(number) !== (expected ?? Number(number))) break;
    expected = Number(number) + 1;
    text += `${rest}\n`;
  }
  // Some clients number the nothing that follows a file's last newline.
  return text.replace(/\n\n$/, '\n');
}
