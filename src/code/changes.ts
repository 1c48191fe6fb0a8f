import { operationsOf, type FileOperation } from '../clients/tools/edits';
import { absolute } from '../clients/tools/target';
import { TEXT_NOT_KEPT } from '../facts/outline';
import { sql } from '../history/index/database';
import { toolCalls, turns, type SessionRow, type ToolCallRow } from '../history/index/schema';
import {
  Bodies,
  NotFoundError,
  requireCall,
  requireSession,
  type History,
} from '../history/queries/history';
import { NONE } from '../model/analytics';
import { SHELL_EDITS_NOTE, type ChangedFile, type Changes, type NetDiff } from '../model/code';
import { relativePath } from '../model/format';
import { yieldIfDue } from '../util/yield';
import { CARRIED_OUT } from './edits';
import { NetChange } from './net-change';
import { knownTextsOf } from './prints/known-text';

export interface FileChange {
  net: NetChange;
  toolCallId: string;
}

type ByPath = Map<string, FileChange>;

/** A live session's page asks again after each edit. These go when their journal's reader does. */
const operationsByCall = new WeakMap<object, FileOperation[][]>();

/** Plays a session's edits in order. With a path, only those of that file. */
export async function playEdits(history: History, sessionId: string, only?: string) {
  const rows = toolCalls.select(
    history.db,
    sql`${CARRIED_OUT} AND toolCalls.sessionId = ${sessionId} AND instr(files, '"action":"change"')
      ORDER BY toolCalls.startedAt, inputBlock`,
  );
  const { workspace } = requireSession(history, sessionId);
  const bodies = new Bodies(history);
  const files: ByPath = new Map();
  const byTurn = new Map<string | null, ByPath>();
  for (const row of rows) {
    if (only !== undefined && !row.files.some(({ path }) => path === only)) continue;
    const call = requireCall(history, row.callId);
    const folder = (await bodies.stored(call)).request.checkout?.folder ?? workspace;
    const ofTurn = byTurn.get(call.turnId) ?? new Map<string, FileChange>();
    byTurn.set(call.turnId, ofTurn);
    for (const operation of await operationsIn(history, bodies, row)) {
      const path = absolute(operation.path, folder);
      const known = files.get(path)?.net.texts ?? (await wholeTextBefore(bodies, call, operation));
      for (const changes of [files, ofTurn]) {
        const net = changes.get(path)?.net ?? new NetChange(known);
        net.apply(operation);
        changes.set(path, { net, toolCallId: row.id });
      }
    }
    await yieldIfDue();
  }
  return { files, byTurn };
}

async function operationsIn(history: History, bodies: Bodies, { callId, inputBlock }: ToolCallRow) {
  const call = requireCall(history, callId);
  const stored = await bodies.stored(call);
  let byBlock = operationsByCall.get(stored);
  if (!byBlock) {
    const blocks = (await bodies.reply(call))?.blocks ?? [];
    byBlock = blocks.map((block) => (block.type === 'tool-use' ? operationsOf(block.input) : []));
    if (stored.end) operationsByCall.set(stored, byBlock);
  }
  return byBlock[inputBlock] ?? [];
}

async function wholeTextBefore(
  bodies: Bodies,
  call: Parameters<Bodies['reply']>[0],
  { path }: FileOperation,
) {
  const texts = knownTextsOf((await bodies.prompt(call))?.messages ?? [], path);
  return texts.sort((first, second) => second.length - first.length).slice(0, 1);
}

export async function sessionChanges(history: History, id: string): Promise<Changes> {
  const session = requireSession(history, id);
  const { files, byTurn } = await playEdits(history, session.id);
  const prompts = new Map(
    turns
      .select(history.db, sql`WHERE sessionId = ${session.id}`)
      .map((turn) => [turn.id, turn.prompt]),
  );
  const ofTurns = [...byTurn].map(([turnId, changes]) => {
    return {
      turnId,
      prompt: prompts.get(turnId ?? '') ?? '',
      files: changedFilesOf(changes, session),
    };
  });
  return {
    files: changedFilesOf(files, session),
    turns: ofTurns,
    notes: session.gaps.includes(TEXT_NOT_KEPT) ? [TEXT_NOT_KEPT] : [SHELL_EDITS_NOTE],
  };
}

function changedFilesOf(changes: ByPath, { worktrees, workspace }: SessionRow): ChangedFile[] {
  const files = [...changes].map(([path, { net, toolCallId }]) => {
    const marks = net.lines.flat().map(({ mark }) => mark);
    const count = (wanted: string) => marks.filter((mark) => mark === wanted).length;
    const names = [...worktrees, workspace].map((folder) => relativePath(path, folder));
    const name = names.reduce((shortest, other) =>
      other.length < shortest.length ? other : shortest,
    );
    return { path, name, change: net.change, added: count('+'), removed: count('-'), toolCallId };
  });
  return files.sort((first, second) => first.name.localeCompare(second.name));
}

export async function netDiff(
  history: History,
  id: string,
  query: { path: string; turn?: string },
): Promise<NetDiff> {
  const { files, byTurn } = await playEdits(history, requireSession(history, id).id, query.path);
  const change = (
    query.turn === undefined ? files : byTurn.get(query.turn === NONE ? null : query.turn)
  )?.get(query.path);
  if (!change) throw new NotFoundError(`The session did not change ${query.path} there.`);
  return change.net.diff;
}
