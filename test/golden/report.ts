import type { SessionDetail } from '../../src/model/api';
import type { Agent, Call, ToolCall } from '../../src/model/trace';
import type { Totals } from '../../src/model/usage';
import { attribute } from '../../src/profile/attribution';
import { compactionsOf } from '../../src/profile/compactions';
import { digestOf } from '../../src/profile/digest';
import { findingsOf } from '../../src/profile/findings';
import { contextOver } from '../../src/profile/make-up';
import type { MeasuredSession } from '../../src/profile/session';
import { subjectsOf } from '../../src/profile/subjects';

/** Smaller charges are summed in one line. */
const LISTED_CHARGES = 15;

const line = (...parts: unknown[]) => parts.filter((part) => part).join(' · ');
const indented = (lines: string[]) => lines.map((text) => `  ${text}`);
const usd = (amount: number | null) => (amount === null ? 'no cost' : `$${amount.toFixed(6)}`);

function figures({ usage, costUsd }: Pick<Call, 'usage' | 'costUsd'> | Totals): string {
  if (!usage) return line('no usage', usd(costUsd));
  const { input, cacheRead, cacheWrite, output } = usage;
  return line(`in ${input} read ${cacheRead} write ${cacheWrite} out ${output}`, usd(costUsd));
}

/** A session's trace and profile as text for a person to read. Calls go by their number. */
export function reportOf(detail: SessionDetail, measured: MeasuredSession): string {
  const { session, agents, turns, calls, toolCalls } = detail;
  const callName = (id: string | null) => `call ${calls.findIndex((call) => call.id === id) + 1}`;

  function toolLines(tool: ToolCall): string[] {
    const files = tool.files.map(({ action, path }) => `${action}s ${path}`);
    const result =
      tool.resultCallId && `${tool.resultTokens} tokens in ${callName(tool.resultCallId)}`;
    const time =
      tool.durationMs !== null &&
      `${tool.durationMs} ms${tool.durationInferred ? ' inferred' : ''}`;
    const spawned = agents.filter(({ spawnedBy }) => spawnedBy === tool.id);
    return [
      line(`tool ${tool.name}`, tool.target, tool.status, result, time, ...files),
      ...indented(spawned.flatMap(agentLines)),
    ];
  }

  function callLines(call: Call): string[] {
    const turn = turns.findIndex(({ id }) => id === call.turnId) + 1;
    const heading = line(
      `${callName(call.id)} ${call.purpose ?? call.kind}`,
      turn && `turn ${turn}`,
      call.previousCallId && `after ${callName(call.previousCallId)}`,
      call.retryOf && `retries ${callName(call.retryOf)}`,
      call.model,
      `${call.status} ${call.outcome}`,
      call.error,
      call.billing === 'subscription' && call.billing,
      call.incomplete && 'incomplete',
      call.preview && JSON.stringify(call.preview),
    );
    const tools = toolCalls.filter(({ callId }) => callId === call.id);
    return [heading, ...indented([figures(call), ...tools.flatMap(toolLines)])];
  }

  function agentLines(agent: Agent): string[] {
    const own = calls.filter(({ agentId }) => agentId === agent.id);
    const unlinked = agents.filter((child) => child.parentId === agent.id && !child.spawnedBy);
    return [
      line(`agent ${agent.name}`, agent.description, figures(agent)),
      ...indented([...own.flatMap(callLines), ...unlinked.flatMap(agentLines)]),
    ];
  }

  const charges = attribute(measured);
  const rest = charges.slice(LISTED_CHARGES);
  const sections = {
    Session: [
      line(session.title, session.client, session.workspace, session.status),
      line(session.model, `context ${session.contextTokens} of ${session.contextWindow}`),
      line(`${session.callCount} calls`, `${session.failedCallCount} failed`, figures(session)),
      ...session.gaps,
    ],
    Turns: turns.map(({ prompt }, at) => `turn ${at + 1} ${JSON.stringify(prompt)}`),
    Trace: agents.filter(({ parentId }) => parentId === null).flatMap(agentLines),
    Context: contextOver(measured).map(({ callId, tokens, byKind }) => {
      const kinds = Object.entries(byKind).map(([kind, size]) => `${kind} ${size}`);
      return line(callName(callId), `${tokens} tokens`, kinds.join(', '));
    }),
    Cost: [
      ...charges.slice(0, LISTED_CHARGES).map(({ costUsd, source, tokens, callCount }) => {
        return line(usd(costUsd), source, `${tokens} tokens in ${callCount} calls`);
      }),
      line(usd(rest.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0)), `${rest.length} more`),
    ],
    Subjects: subjectsOf([digestOf(session, measured)]).subjects.map((it) => {
      return line(usd(it.costUsd), it.kind, it.name, it.useCount && `used ${it.useCount}`);
    }),
    Compactions: compactionsOf(measured).flatMap((it) => [
      line(callName(it.callId), `${it.tokensBefore} to ${it.tokensAfter} tokens`, it.summary),
      ...indented(
        it.dropped.map(({ kind, name, tokens }) => line(`dropped ${kind}`, name, tokens)),
      ),
    ]),
    Findings: findingsOf(measured).flatMap((it) => [
      line(it.kind, it.cause, it.title, usd(it.costUsd), it.callIds.map(callName).join(', ')),
      ...indented(it.evidence),
    ]),
  };
  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  return filled.map(([name, lines]) => `# ${name}\n${lines.join('\n')}\n`).join('\n');
}
