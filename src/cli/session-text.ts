import { inert } from '../launch/inert';
import type { SessionDetail } from '../model/api';
import { cachedShare, costFigure, tallyOf, tokensFigure } from '../model/figures';
import { formatDuration, formatFullTime, plural, shortModel } from '../model/format';
import { sourceNotes } from '../model/source-text';
import type { Call, ToolCall } from '../model/trace';
import type { Ms } from '../model/units';
import { groupBy } from '../util/group-by';
import { table, type Column } from './output';

interface Row {
  depth: number;
  name: string;
  /** Those that its tokens and cost are the sum of. */
  calls: Call[];
  durationMs?: Ms | null;
}

const COLUMNS: Column<Row>[] = [
  { label: 'Name', flexible: true, cell: ({ depth, name }) => '  '.repeat(depth) + name },
  { label: 'Tokens', numeric: true, cell: ({ calls }) => tokensFigure(tallyOf(calls)).text },
  { label: 'Cost', numeric: true, cell: ({ calls }) => costFigure(tallyOf(calls)).text },
  { label: 'Time', numeric: true, cell: ({ durationMs = null }) => timeOf(durationMs) },
];

function timeOf(durationMs: Ms | null): string {
  return durationMs === null ? '' : formatDuration(durationMs);
}

function marked(name: string, state: string, summary: string): string {
  return [name, state === 'ok' ? '' : `[${state}]`, summary].filter(Boolean).join('  ');
}

function callRow(call: Call, depth: number): Row {
  const summary = call.error ?? call.purpose ?? call.preview;
  const name = marked(shortModel(call.model ?? 'request'), call.outcome, summary);
  return { depth, name, calls: [call], durationMs: call.durationMs };
}

function toolRow({ name, status, target, durationMs }: ToolCall, depth: number): Row {
  return { depth, name: marked(name, status, target), calls: [], durationMs };
}

/** One turn's calls as rows, with each subagent's under the tool call that spawned it. */
function workRows({ agents, toolCalls }: SessionDetail, calls: Call[]): Row[] {
  const unlisted = groupBy(calls, (call) => call.agentId);
  const toolsByCall = groupBy(toolCalls, (tool) => tool.callId);

  function agentRows(agentId: string, depth: number): Row[] {
    const own = unlisted.get(agentId) ?? [];
    unlisted.delete(agentId);
    const agent = agents.find(({ id }) => id === agentId);
    if (!agent?.parentId) return own.flatMap((call) => stepRows(call, depth));

    const rows = own.flatMap((call) => stepRows(call, depth + 1));
    const name = marked(`${agent.name} (subagent)`, 'ok', agent.description ?? '');
    return rows.length === 0 ? [] : [{ depth, name, calls: callsIn(rows) }, ...rows];
  }

  function stepRows(call: Call, depth: number): Row[] {
    const tools = (toolsByCall.get(call.id) ?? []).flatMap((tool) => {
      const spawned = agents.filter(({ spawnedBy }) => spawnedBy === tool.id);
      return [toolRow(tool, depth), ...spawned.flatMap(({ id }) => agentRows(id, depth + 1))];
    });
    return [callRow(call, depth), ...tools];
  }

  return [...unlisted.keys()].flatMap((agentId) => agentRows(agentId, 1));
}

function callsIn(rows: Row[]): Call[] {
  return [...new Set(rows.flatMap(({ calls }) => calls))];
}

function heading({ session, calls }: SessionDetail): string[] {
  const tally = tallyOf(calls);
  const [cost, tokens] = [costFigure(tally), tokensFigure(tally)];
  const duration = Date.parse(session.lastActiveAt) - Date.parse(session.startedAt);
  const dotted = (parts: (string | null)[]) => parts.filter(Boolean).join(' · ');
  return [
    session.title,
    dotted([
      session.id,
      session.client,
      session.status,
      session.workspace,
      session.branches.join(', '),
    ]),
    dotted([formatFullTime(session.startedAt), formatDuration(duration)]),
    dotted([
      cost.text,
      plural(session.callCount, 'call'),
      tokens.text && `${tokens.text} tokens`,
      cachedShare(tally.usage),
    ]),
    ...cost.notes,
    ...sourceNotes(session),
    ...session.gaps,
  ];
}

export function sessionText(detail: SessionDetail): string {
  const prompts = new Map(detail.turns.map(({ id, prompt }) => [id, `“${prompt}”`]));
  const rows = [...groupBy(detail.calls, (call) => call.turnId ?? '')].flatMap(([id, calls]) => {
    const turn: Row = { depth: 0, name: prompts.get(id) ?? 'Outside any turn', calls };
    return [turn, ...workRows(detail, calls)];
  });
  return `${heading(detail).map(inert).join('\n')}\n\n${table(COLUMNS, rows)}`;
}
