import { journalIdOf, journalPath } from '../../../src/journal/files';
import { prepareStore } from '../../../src/journal/format';
import { JournalWriter } from '../../../src/journal/writer';
import { SECOND, type EpochMs } from '../../../src/model/units';
import type { HeaderList } from '../../../src/model/wire';
import { temporaryDirectory } from '../environment';
import { requestHead } from './journals';

/** Round rates, so that a test can state a cost. A plain step costs $1.20. */
export const PRICES = {
  overrides: {
    small: { input: 10, output: 100, cacheRead: 1 },
    'small-plus': { input: 20, output: 200, cacheRead: 2 },
  },
};

export interface StoredStep {
  /** Ten seconds after the step before, unless given. */
  at?: string | EpochMs;
  model?: string;
  /** Null for a reply without usage. */
  usage?: { input: number; output: number; cacheRead?: number } | null;
  ttftMs?: number;
  durationMs?: number;
  status?: number;
  subagent?: string;
  /** The client leaves after the first event of a stream, so its usage is a lower bound. */
  isCutShort?: boolean;
  /** It only counts tokens, as each request of `/context` does. */
  isTokenCount?: boolean;
  /** Each as `Read src/a.ts`. One whose target starts with `!` fails. The next step answers them. */
  tools?: string[];
}

export interface StoredSession {
  /** Its first prompt, from which its id follows too. */
  title: string;
  workspace?: string;
  userAgent?: string;
  subscription?: boolean;
  system?: string;
  /** Descriptions by name. */
  tools?: Record<string, string>;
  steps: StoredStep[];
}

export const sessionIdOf = journalIdOf;

/** Writes Claude Code sessions of any date, with exactly these figures. Gives the data directory. */
export function storeSessions(sessions: StoredSession[], dataDir = temporaryDirectory()): string {
  prepareStore(dataDir);
  for (const session of sessions) {
    const writer = new JournalWriter(journalPath(dataDir, sessionIdOf(session.title)));
    const threads = new Map<string | undefined, object[]>();
    let startedAt = Date.now();
    for (const [index, step] of session.steps.entries()) {
      startedAt = step.at === undefined ? startedAt + 10 * SECOND : new Date(step.at).getTime();
      const messages = threads.get(step.subagent) ?? [{ role: 'user', content: session.title }];
      const id = `${sessionIdOf(session.title)}-${index}`;
      threads.set(step.subagent, writeStep(writer, { id, startedAt, session, step, messages }));
    }
    writer.flush();
  }
  return dataDir;
}

interface Writing {
  id: string;
  startedAt: EpochMs;
  session: StoredSession;
  step: StoredStep;
  messages: object[];
}

function headersOf({ title, userAgent }: StoredSession, { subagent }: StoredStep): HeaderList {
  const hints = { 'session-id': title, 'agent-id': subagent, 'agent-type': subagent };
  if (userAgent) return Object.entries({ 'user-agent': userAgent, 'x-session-id': title });
  return Object.entries(hints).flatMap(([name, value]) => {
    return value ? [[`x-claude-code-${name}`, value] as const] : [];
  });
}

/** Gives the messages of the thread's next step. */
function writeStep(writer: JournalWriter, { id, startedAt, session, step, messages }: Writing) {
  const { model = 'small', status = 200, ttftMs = 500, durationMs = 2000 } = step;
  const { usage = { input: 100_000, output: 2000 } } = step;
  const uses = (step.tools ?? []).map((tool, at) => {
    const [name, ...target] = tool.split(' ');
    return { type: 'tool_use', id: `${id}-${at}`, name, input: { command: target.join(' ') } };
  });
  const content = [{ type: 'text', text: 'On it.' }, ...uses];
  const counts = usage && {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_input_tokens: usage.cacheRead ?? 0,
  };
  const reply = { id, type: 'message', model, content, stop_reason: 'end_turn', usage: counts };
  const refusal = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  const start = { type: 'message_start', message: { ...reply, content: [], stop_reason: null } };
  const answered = step.isTokenCount ? { input_tokens: 9 } : reply;
  const response = Buffer.from(
    step.isCutShort
      ? `event: message_start\ndata: ${JSON.stringify(start)}\n\n`
      : JSON.stringify(status === 200 ? answered : refusal),
  );
  const url = `https://api.anthropic.com/v1/messages${step.isTokenCount ? '/count_tokens' : ''}`;
  const headers: HeaderList = step.isCutShort ? [['content-type', 'text/event-stream']] : [];
  const tools = Object.entries(session.tools ?? {}).map(([name, description]) => {
    return { name, description, input_schema: { type: 'object' } };
  });
  const origin = { id: 'window', kind: 'window' as const, workspace: session.workspace ?? null };
  writer.addWholeCall(
    {
      id,
      startedAt,
      run: 'past',
      request: requestHead({ url, headers: headersOf(session, step), origin }),
      subscription: session.subscription ?? false,
      response: { status, headers, atMs: ttftMs },
      end: { ending: step.isCutShort ? 'aborted' : 'complete', atMs: durationMs },
      gaps: [],
    },
    {
      request: Buffer.from(JSON.stringify({ model, system: session.system, tools, messages })),
      response,
      arrivals: [{ bytes: response.length, atMs: ttftMs }],
    },
  );
  if (status !== 200 || step.isCutShort || step.isTokenCount) return messages;
  const results = uses.map((use) => {
    const is_error = use.input.command.startsWith('!');
    return { type: 'tool_result', tool_use_id: use.id, is_error, content: 'x'.repeat(400) };
  });
  const answer = results.length > 0 ? results : 'Go on.';
  return [...messages, { role: 'assistant', content }, { role: 'user', content: answer }];
}
