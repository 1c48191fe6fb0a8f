import { html, nothing, type TemplateResult } from 'lit';
import { cachedShare, costFigure, tokensFigure, tallyOf } from '../../../../src/model/figures';
import { formatDuration, formatFullTime, plural } from '../../../../src/model/format';
import type { Agent, Call, Turn } from '../../../../src/model/trace';
import { link } from '../../../controls';
import { groupBy } from '../../../core/collections';
import { dotted, figure } from '../../../ui/figures';
import type { TreeNode } from '../timeline/nodes';
import { treeOf } from '../timeline/tree';
import { lengthOf, lineageOf, overlaps, spanOf, type Timed, type Trace } from '../trace';
import type { SessionView } from '../view';
import { facts, paneBody, section, type Fact } from './parts';

function totalsOf(calls: readonly Call[]): Iterable<unknown> {
  const tally = tallyOf(calls);
  const cost = costFigure(tally);
  const tokens = tokensFigure(tally);
  return dotted([
    cost.text && figure(cost),
    plural(tally.callCount, 'call'),
    calls.length > tally.callCount && plural(calls.length - tally.callCount, 'other request'),
    tokens.text && html`${figure(tokens)} tokens`,
    cachedShare(tally.usage),
  ]);
}

function callsOf(trace: Trace, group: Agent | Turn): Timed<Call>[] {
  const calls = [...trace.calls.values()];
  if ('prompt' in group) return calls.filter((call) => call.turnId === group.id);
  const family = [...trace.agents.keys()].filter((id) => lineageOf(trace, id).includes(group));
  return calls.filter((call) => family.includes(call.agentId));
}

/** The timeline's rows for it: none for a main agent, and one a turn for a resumed subagent. */
function rowsOf(trace: Trace, group: Agent | Turn): TreeNode[] {
  return treeOf(trace).groups.filter(({ subject }) => {
    if (subject.kind === 'turn') return subject.turn === group;
    return subject.kind === 'agent' && subject.agent === group;
  });
}

/** The details of a turn or an agent: what it was asked, and where its money went. */
export function groupDetails(view: SessionView, group: Agent | Turn): TemplateResult {
  const { trace, range, now } = view;
  const isTurn = 'prompt' in group;
  const calls = callsOf(trace, group);
  const rows = rowsOf(trace, group);
  const own = calls.filter((call) => call.agentId === (isTurn ? group.agentId : group.id));
  const spawner = isTurn ? undefined : trace.toolCalls.get(group.spawnedBy ?? '');
  const byModel = [...groupBy(calls, (call) => call.model ?? call.upstream)];
  const summary: Fact[] = [
    [isTurn ? 'Prompt' : 'Task', isTurn ? group.prompt : group.description],
    ['Started', formatFullTime(group.startedAt)],
    ['Time', formatDuration(lengthOf(spanOf(rows.length > 0 ? rows : calls), now))],
    ['Own', totalsOf(own)],
    ['With subagents', own.length < calls.length && totalsOf(calls)],
    ['In the range', range && totalsOf(calls.filter((call) => overlaps(call, range)))],
    [
      'Spawned by',
      spawner &&
        link(`${spawner.name}: its prompt and result`, () =>
          view.select({ toolCallId: spawner.id }),
        ),
    ],
  ];
  const models = facts(byModel.map(([model, modelCalls]) => [model, totalsOf(modelCalls)]));
  return paneBody(
    'Summary',
    html`${facts(summary)} ${calls.length > 0 ? section('By model', models) : nothing}`,
  );
}
