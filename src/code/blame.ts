import { dirname } from 'node:path';
import { sql, type Database } from '../history/index/database';
import { toolCalls } from '../history/index/schema';
import { Bodies, findCall, type History } from '../history/queries/history';
import { SHELL_EDITS_NOTE, type Blame, type BlamedEdit, type BlameRequest } from '../model/code';
import type { Block } from '../model/message';
import { sumOf } from '../model/shares';
import { toTimestamp } from '../model/units';
import { attribute } from './attribute';
import {
  asForeign,
  editsOfFile,
  editsOfLostFile,
  inOrderOfTime,
  SourceFinder,
  type Edit,
} from './edits';
import { keysOnDisk } from './on-disk';
import { keysOf } from './prints/keys';
import { Project } from './project';
import { turnKeyOf, turnsNamed } from './turns';

/** A model often explains itself once and then makes several edits in silence. */
const CALLS_SEARCHED_FOR_REASONING = 5;

/** Ties the lines of a text to the edits that wrote them. It goes by content alone, and runs no git. */
export async function blame(history: History, request: BlameRequest): Promise<Blame> {
  const { path, text, from = 1, to = Infinity } = request;
  const keys = keysOf(text);
  const authors = authorsOf(history.db, path, keys).slice(from - 1, to);

  const edits = describe(
    history.db,
    [...new Set(authors)].flatMap((edit) => edit ?? []),
  );
  const bodies = new Bodies(history);
  for (const edit of request.reasoning ? edits.values() : []) {
    edit.reasoning = await reasoningBefore(history, bodies, edit);
  }
  const lines = authors.flatMap((author, at) => {
    const edit = author && edits.get(editKeyOf(author));
    if (!edit) return [];
    const { sessionId, turnId, toolCallId, prompt } = edit;
    return { line: from + at, sessionId, turnId, toolCallId, prompt };
  });
  return { lines, edits: [...edits.values()], lineCount: keys.length, notes: [SHELL_EDITS_NOTE] };
}

function authorsOf(db: Database, path: string, keys: string[]): (Edit | undefined)[] {
  const project = new Project(db, dirname(path));
  const name = project.nameOf(path) ?? path;
  const edits = editsOfFile(db, project, name);
  // A line that still stands where it was written was copied here, not moved.
  const unmoved = new Map<Edit, Set<number>>();
  const isOther = (other: string) => !project.isNamed(project.pathOf(other), name);
  for (const other of new SourceFinder(db, project).sourcesOf(keys, isOther)) {
    const otherEdits = editsOfFile(db, project, other);
    const otherKeys = keysOnDisk(project.pathOf(other));
    if (!otherKeys) {
      edits.push(...editsOfLostFile(otherEdits, keys));
      continue;
    }
    const foreign = otherEdits.map(asForeign);
    if (!attribute(keys, foreign).some(Boolean)) continue;
    const standing = attribute(otherKeys, otherEdits).flatMap((claim) => claim ?? []);
    for (const [at, edit] of foreign.entries()) {
      const own = standing.filter((claim) => claim.edit === otherEdits[at]);
      unmoved.set(edit, new Set(own.map(({ line }) => line)));
    }
    edits.push(...foreign);
  }
  return attribute(keys, inOrderOfTime(edits)).map((claim) => {
    return claim && !unmoved.get(claim.edit)?.has(claim.line) ? claim.edit : undefined;
  });
}

function editKeyOf({ sessionId, toolCallId }: Edit): string {
  return `${sessionId} ${toolCallId}`;
}

function describe(db: Database, edits: Edit[]): Map<string, BlamedEdit> {
  const turns = new Map(turnsNamed(db, edits).map((turn) => [turnKeyOf(turn), turn]));
  const names = JSON.stringify(edits.map(({ sessionId, toolCallId }) => [sessionId, toolCallId]));
  const rows = db.lists(sql`
    SELECT named.key, sessions.title, sessions.client, iif(agents.parentId IS NULL, NULL, agents.name),
      calls.model, calls.branch
    FROM json_each(${names}) named
    CROSS JOIN toolCalls ON toolCalls.sessionId = named.value ->> 0 AND toolCalls.id = named.value ->> 1
    CROSS JOIN calls ON calls.id = toolCalls.callId
    CROSS JOIN sessions ON sessions.id = calls.sessionId
    LEFT JOIN agents ON agents.sessionId = calls.sessionId AND agents.id = calls.agentId`);
  const described = new Map<string, BlamedEdit>();
  for (const [at, ...values] of rows) {
    const edit = edits[Number(at)];
    if (!edit) continue;
    const [title, client, subagent = null, model = null, branch = null] = values as (
      | string
      | null
    )[];
    const { sessionId, turnId, toolCallId } = edit;
    const turn = turns.get(turnKeyOf(edit));
    described.set(editKeyOf(edit), {
      sessionId,
      turnId,
      toolCallId,
      prompt: turn?.prompt ?? '',
      sessionTitle: title ?? '',
      client: client ?? '',
      subagent,
      model,
      branch,
      at: toTimestamp(edit.at),
      turn: sumOf(turn ? [turn] : []),
      reasoning: null,
    });
  }
  return described;
}

async function reasoningBefore(history: History, bodies: Bodies, edit: BlamedEdit) {
  const named = sql`WHERE sessionId = ${edit.sessionId} AND id = ${edit.toolCallId}`;
  const [toolCall] = toolCalls.select(history.db, named);
  let call = findCall(history, toolCall?.callId ?? null);
  let end = toolCall?.inputBlock;
  for (
    let count = 0;
    call?.turnId === edit.turnId && count < CALLS_SEARCHED_FOR_REASONING;
    count++
  ) {
    const said = saidIn((await bodies.reply(call))?.blocks.slice(0, end) ?? []);
    if (said !== '') return said;
    call = findCall(history, call.previousCallId);
    end = undefined;
  }
  return null;
}

function saidIn(blocks: Block[]): string {
  const texts = blocks.map((block) =>
    block.type === 'reasoning' || block.type === 'text' ? block.text.trim() : '',
  );
  return texts.filter(Boolean).join('\n\n');
}
