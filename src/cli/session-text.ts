import { inert } from '../launch/inert';
import type { SessionDetail } from '../model/api';
import {
  cachedShare,
  costFigure,
  lengthOfSession,
  tallyOf,
  tokensFigure,
  toolTimeText,
} from '../model/figures';
import { formatDuration, formatFullTime, plural, shortModel } from '../model/format';
import { sourceNotes } from '../model/source-text';
import type { Call, ToolCall, Turn } from '../model/trace';
import { groupBy } from '../util/group-by';
import { table, type Column } from './output';

const UPPER_BOUND = "≤ marks a tool's time that includes any wait for approval.";

interface Row {
  depth: number;
  name: string;
  /** Those that its tokens and cost are the sum of. */
  calls: Call[];
  time?: string;
}

const COLUMNS: Column<Row>[] = [
  { label: 'Name', flexible: true, cell: ({ depth, name }) => '  '.repeat(depth) + name },
  { label: 'Tokens', numeric: true, cell: ({ calls }) => tokensFigure(tallyOf(calls)).text },
  { label: 'Cost', numeric: true, cell: ({ calls }) => costFigure(tallyOf(calls)).text },
  { label: 'Time', numeric: true, cell: ({ time = '' }) => time },
];

function marked(name: string, state: string, summary: string): string {
  return [name, state === 'ok' ? '' : `[${state}]`, summary].filter(Boolean).join('  ');
}

function callRow(call: Call, depth: number): Row {
  const summary = call.error ?? call.purpose ?? call.preview;
  const name = marked(shortModel(call.model ?? 'request'), call.outcome, summary);
  const time = call.durationMs === null ? '' : formatDuration(call.durationMs);
  return { depth, name, calls: [call], time };
}

function toolRow(tool: ToolCall, depth: number): Row {
  const { name, status, target } = tool;
  return { depth, name: marked(name, status, target), calls: [], time: toolTimeText(tool) };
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
    dotted([formatFullTime(session.startedAt), formatDuration(lengthOfSession(session))]),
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

function turnName({ prompt, rewound }: Turn, at: number): string {
  return marked(prompt === '' ? `Turn ${at + 1}` : `“${prompt}”`, rewound ? 'rewound' : 'ok', '');
}

export function sessionText(detail: SessionDetail): string {
  const prompts = new Map(detail.turns.map((turn, at) => [turn.id, turnName(turn, at)]));
  const rows = [...groupBy(detail.calls, (call) => call.turnId ?? '')].flatMap(([id, calls]) => {
    const turn: Row = { depth: 0, name: prompts.get(id) ?? 'Outside any turn', calls };
    return [turn, ...workRows(detail, calls)];
  });
  const legend = rows.some(({ time }) => time?.startsWith('≤')) ? [UPPER_BOUND] : [];
  return [heading(detail).map(inert).join('\n'), table(COLUMNS, rows), ...legend].join('\n\n');
}
