import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Api } from '../api/client';
import { MAX_FILE_BYTES, type Blame, type BlameRequest } from '../model/code';
import { authorOf, linesByEdit, linesText, NO_PROMPT } from '../model/code-text';
import { costFigure } from '../model/figures';
import { formatBytes, formatFullTime, plural } from '../model/format';
import { firstWords } from '../model/text';
import { CommandError, EXIT } from './exit-codes';

const REASONING_LENGTH = 600;

export async function blameFile(
  api: Api,
  file: string,
  lines: Pick<BlameRequest, 'from' | 'to'>,
): Promise<Blame> {
  const stats = await stat(file).catch(() => null);
  if (!stats?.isFile()) throw new CommandError(`There is no file ${file}.`, EXIT.notFound);
  if (stats.size > MAX_FILE_BYTES) {
    throw new CommandError(
      `${file} is over ${formatBytes(MAX_FILE_BYTES)}, too large to blame.`,
      EXIT.usage,
    );
  }
  const text = await readFile(file, 'utf8');
  if (text.includes('\0')) throw new CommandError(`${file} is not text in UTF-8.`, EXIT.usage);
  const body = { path: path.resolve(file), text, ...lines, reasoning: true };
  const blame = await api.send('POST /api/code/blame', { body });
  if ((lines.from ?? 0) > blame.lineCount) {
    throw new CommandError(`${file} has only ${plural(blame.lineCount, 'line')}.`, EXIT.usage);
  }
  return blame;
}

/** A paragraph for each edit, in the order of their first lines. */
export function blameLines({ lines, edits, notes }: Blame): string[] {
  const linesOf = linesByEdit(lines);
  const paragraphs = edits.flatMap((edit) => {
    const cost = costFigure(edit.turn).text;
    const facts = [
      authorOf(edit),
      edit.model,
      formatFullTime(edit.at),
      edit.branch,
      cost && `${cost} for the turn`,
    ];
    return [
      `${linesText(linesOf(edit))}: ${edit.prompt || NO_PROMPT}`,
      `  ${facts.filter(Boolean).join(' · ')}`,
      ...(edit.reasoning ? [`  Reasoning: ${firstWords(edit.reasoning, REASONING_LENGTH)}`] : []),
      `  session ${edit.sessionId} · tool ${edit.toolCallId}`,
      '',
    ];
  });
  const count =
    lines.length === 0
      ? 'No recorded agent wrote these lines.'
      : `Recorded agents wrote ${plural(lines.length, 'line')}.`;
  return [...paragraphs, [count, ...notes].join(' ')];
}
