import { sessionDetail } from '../../history/queries/session';
import type { ConversationEntry, SessionDetail } from '../../model/api';
import { cachedShare, costFigure, tallyOf, tokensFigure } from '../../model/figures';
import { formatDuration, plural } from '../../model/format';
import type { Block } from '../../model/message';
import { sourceNotes } from '../../model/source-text';
import { hasFailed, type Agent, type Call } from '../../model/trace';
import type { Masker } from '../../secrets/masker';
import { entriesOf } from './conversation';
import { advance, sessionsOf, type ExportJob } from './job';
import { fenced, folded, inline, quoted } from './markdown-text';

/** For each session: its figures, the main conversation, and then each subagent's. */
export async function* writeMarkdown(job: ExportJob): AsyncGenerator<string> {
  for await (const { id } of sessionsOf(job)) {
    const detail = sessionDetail(job.history, id);
    const transcript = new Transcript(detail, job.masker);
    yield paragraphs(transcript.opening());
    for (const agent of detail.agents) {
      yield paragraphs(transcript.heading(agent));
      for await (const entry of entriesOf(job, id, agent.id)) {
        yield paragraphs(transcript.entry(entry));
      }
      await advance(job, detail.calls.filter((call) => call.agentId === agent.id).length);
    }
    yield paragraphs(transcript.failures());
  }
}

function paragraphs(texts: string[]): string {
  return texts.map((text) => `${text}\n\n`).join('');
}

function figuresOf(calls: Call[]): string {
  const tally = tallyOf(calls);
  const tokens = tokensFigure(tally).text;
  const parts = [costFigure(tally).text, tokens && `${tokens} tokens`, cachedShare(tally.usage)];
  return inline(parts.filter(Boolean).join(' · '));
}

class Transcript {
  private readonly calls: Map<string, Call>;
  /** The call whose heading was written last. */
  private speaking = '';

  constructor(
    private readonly detail: SessionDetail,
    private readonly masker: Masker,
  ) {
    this.calls = new Map(detail.calls.map((call) => [call.id, call]));
  }

  opening(): string[] {
    const { session, calls } = this.detail;
    const duration = Date.parse(session.lastActiveAt) - Date.parse(session.startedAt);
    const facts = [
      this.inline([session.client, session.workspace].filter(Boolean).join(' in ')),
      session.branches.length > 0 && this.inline(`On ${session.branches.join(', ')}`),
      `${session.startedAt}, for ${formatDuration(duration)}`,
      `${plural(session.callCount, 'call')}, ${plural(session.toolCallCount, 'tool call')}`,
      figuresOf(calls),
      ...[...costFigure(tallyOf(calls)).notes, ...sourceNotes(session), ...session.gaps].map(
        inline,
      ),
    ];
    const list = facts.flatMap((fact) => (fact ? `- ${fact}` : []));
    return [`# ${this.inline(session.title)}`, list.join('\n')];
  }

  heading({ parentId, name, description }: Agent): string[] {
    if (parentId === null) return ['## Conversation'];
    return [`## Subagent: ${this.inline([name, description].filter(Boolean).join(', '))}`];
  }

  entry(entry: ConversationEntry): string[] {
    switch (entry.type) {
      case 'prompt':
        return ['### Prompt', ...this.said(entry.blocks)];
      case 'injected':
        return [folded('Added by the client', this.verbatim(entry.blocks))];
      case 'compaction':
        return ['### Compaction', folded('Summary', this.verbatim(entry.blocks))];
      case 'reply':
        return [...this.speaker(entry.callId), ...this.said(entry.blocks)];
      case 'tool':
        return [...this.speaker(entry.callId), ...this.tool(entry)];
    }
  }

  failures(): string[] {
    const lines = this.detail.calls
      .filter((call) => hasFailed(call.outcome))
      .map((call) => `- ${call.startedAt}: ${this.inline(call.error ?? call.outcome)}`);
    return lines.length > 0 ? ['## Failed calls', lines.join('\n')] : [];
  }

  private speaker(callId: string): string[] {
    const call = this.calls.get(callId);
    if (!call || callId === this.speaking) return [];
    this.speaking = callId;
    const figures = figuresOf([call]);
    return [`### ${this.inline(call.model ?? 'Model')}${figures && ` · ${figures}`}`];
  }

  private tool({ name, input, result, isError }: Extract<ConversationEntry, { type: 'tool' }>) {
    const call =
      typeof input === 'string'
        ? this.fenced(input)
        : this.fenced(JSON.stringify(input, null, 2), 'json');
    const outcome = result
      ? folded(isError ? 'Failed' : 'Result', this.verbatim(result))
      : '_No result was recorded._';
    return [`Tool: **${this.inline(name)}**`, call, outcome];
  }

  private said(blocks: Block[]): string[] {
    return blocks.flatMap((block) => {
      if (block.type === 'text') return quoted(this.masker.text(block.text));
      if (block.type !== 'reasoning') return this.verbatim([block]);
      return block.text ? folded('Reasoning', quoted(this.masker.text(block.text))) : [];
    });
  }

  private verbatim(blocks: Block[]): string {
    const parts = blocks.map((block) => {
      if ('text' in block) return this.fenced(block.text);
      if (block.type === 'tool-result') return this.verbatim(block.content);
      if ('mediaType' in block) return `_(${block.type}, not shown)_`;
      const value = block.type === 'unknown' ? block.raw : { [block.name]: block.input };
      return this.fenced(JSON.stringify(value, null, 2), 'json');
    });
    return parts.join('\n\n');
  }

  private inline(text: string): string {
    return inline(this.masker.text(text));
  }

  private fenced(text: string, language?: string): string {
    return fenced(this.masker.text(text), language);
  }
}
