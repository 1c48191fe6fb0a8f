import type { CallDetail, SessionDetail, ToolCallDetail } from '../model/api';
import { costFigure, tallyOf, toolTimeText } from '../model/figures';
import { contextText, plural } from '../model/format';
import type { Block, Message } from '../model/message';
import { isPartOf, tallyText, type Tally } from '../model/shares';
import { sourceNotes } from '../model/source-text';
import type { Call, Session, ToolCall } from '../model/trace';
import { groupBy } from '../util/group-by';
import { costText, durationText, tokensText } from './answers/parts';
import { dotted } from './section';

// A trace as plain text for a model, with the ids that lead to more.

/** With a `share`, the figures are those of the chosen calls, and the whole stands beside them. */
export function sessionLine(session: Session & { share?: Tally }): string {
  const { share = session } = session;
  return dotted(
    `session ${session.id}`,
    JSON.stringify(session.title),
    session.client,
    session.workspace,
    session.status,
    session.startedAt,
    costText(share),
    plural(share.callCount, 'call'),
    share.failedCallCount > 0 && `${share.failedCallCount} failed`,
    tokensText(share),
    isPartOf(share, session) && `whole session: ${tallyText(session)}`,
  );
}

function callLine(call: Call): string {
  const tally = tallyOf([call]);
  return dotted(
    `call ${call.id}`,
    call.startedAt,
    call.model,
    call.kind !== 'step' && (call.purpose ?? call.kind),
    call.outcome !== 'ok' && `${call.outcome.toUpperCase()}, status ${call.status ?? 'none'}`,
    call.source === 'transcript' && 'rebuilt from a transcript',
    call.retryOf && `retries ${call.retryOf}`,
    ...call.ruleMarks.map(({ rule, note }) => `RULE ${rule}: ${note}`),
    costText(tally),
    tokensText(tally),
    durationText(call.durationMs),
    JSON.stringify(call.error ?? call.preview),
  );
}

function toolCallLine(tool: ToolCall): string {
  const { id, name, target, status } = tool;
  const state = status !== 'ok' && status.toUpperCase();
  return dotted(`tool ${id}`, `${name} ${JSON.stringify(target)}`, state, toolTimeText(tool));
}

/** Its agents, then a line for each prompt, call and tool call, in order of time. */
export function outlineLines({
  session,
  agents,
  turns,
  calls,
  toolCalls,
}: SessionDetail): string[] {
  const subagents = agents.filter(({ parentId }) => parentId !== null);
  const numbers = new Map(subagents.map(({ id }, index) => [id, `subagent ${index + 1}`]));
  const prompts = new Map(turns.map(({ id, prompt }) => [id, prompt]));
  const toolsOf = groupBy(toolCalls, ({ callId }) => callId);

  const lines = [sessionLine(session), ...costFigure(session).notes, ...session.gaps];
  lines.push(...sourceNotes(session));
  for (const { id, name, description, spawnedBy, ...totals } of subagents) {
    const parent = spawnedBy && `started by tool ${spawnedBy}`;
    lines.push(dotted(numbers.get(id), name, description, parent, costText(totals)));
  }
  for (const call of calls) {
    const prompt = prompts.get(call.turnId ?? '');
    if (prompt !== undefined) lines.push(`user: ${JSON.stringify(prompt)}`);
    prompts.delete(call.turnId ?? '');
    lines.push(
      dotted(numbers.get(call.agentId), callLine(call)),
      ...(toolsOf.get(call.id) ?? []).map((tool) => `  ${toolCallLine(tool)}`),
    );
  }
  return lines;
}

function blockText(block: Block): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'reasoning':
      return `[reasoning] ${block.text}`;
    case 'image':
    case 'document':
      return `[${block.type}]`;
    case 'tool-use':
      return `[tool use ${dotted(block.id, block.name)}] ${JSON.stringify(block.input)}`;
    case 'tool-result':
      return `[tool result ${dotted(block.toolUseId, block.isError && 'ERROR')}] ${blocksText(block.content)}`;
    case 'unknown':
      return `[${block.wireType}]`;
  }
}

function blocksText(blocks: Block[]): string {
  return blocks.map(blockText).join('\n');
}

function messageText({ role, blocks }: Message): string {
  return `${role}: ${blocksText(blocks)}`;
}

/** The reply comes before the request, whose new messages may run to many pages. */
export function callText(detail: CallDetail): string {
  const { call, reply, changed, newMessages, messageCount, tools } = detail;
  const lines = [
    callLine(call),
    dotted(`session ${call.sessionId}`, `${detail.method} ${detail.url}`, call.dialect),
    dotted(
      `first token ${durationText(call.ttftMs)}`,
      call.contextTokens !== null && `context ${contextText(call)}`,
      plural(tools.length, 'tool definition'),
      call.usage && `usage ${JSON.stringify(call.usage)}`,
    ),
    changed.length > 0 ? `Changed since the previous call: ${changed.join(', ')}` : '',
    ...detail.problems,
    ...(reply
      ? [
          `Reply (stop reason ${reply.stopReason ?? 'none'}, ${reply.finished ? 'finished' : 'NOT FINISHED'}):`,
          blocksText(reply.blocks) || '(empty)',
        ]
      : ['No reply.']),
    `New in the request (${newMessages.length} of ${plural(messageCount, 'message')}):`,
    ...newMessages.map(messageText),
  ];
  return lines.filter(Boolean).join('\n');
}

export function toolCallText({ toolCall, input, result }: ToolCallDetail): string {
  return [
    dotted(toolCallLine(toolCall), `asked for by call ${toolCall.callId}`),
    `Input: ${JSON.stringify(input)}`,
    result ? `Result:\n${blocksText(result)}` : 'No request has carried its result.',
  ].join('\n');
}
