import { Digests } from '../../src/api/profile/digests';
import { MeasuredSessions } from '../../src/api/profile/measured-sessions';
import { journalIdOf, journalPath } from '../../src/journal/files';
import { prepareStore } from '../../src/journal/format';
import { JournalWriter } from '../../src/journal/writer';
import { DAY, MINUTE, SECOND, type Ms } from '../../src/model/units';
import { ALL_TIME } from '../../src/profile/digest/digest';
import { temporaryDirectory } from './environment';
import { startModelServer, type ModelReply, type ModelServer } from './model-server';
import { prose, tool } from './profile';
import { openHistory } from './store/history';
import { requestHead } from './store/journals';

// One task, run against the scripted server in any set-up. The server's cache and the prices
// here share no code with the product, so their bill can judge a what-if.

/** Dollars a million tokens of input, output and cache reads. */
const PRICES: Record<string, [number, number, number]> = {
  'claude-opus-4-8': [5, 25, 0.5],
  'claude-sonnet-4-6': [3, 15, 0.3],
  'claude-haiku-4-5': [1, 5, 0.1],
};
export const SUMMARY_TOKENS = 3000;
const WORKSPACE = '/garden';
/** Before each step: some that both lifetimes survive, some that only the hour does, one that neither. */
const PAUSES: Ms[] = [0, 0.2, 4, 12, 0.1, 0.3, 25, 1, 70, 0.5, 8, 0.2].map(
  (minutes) => minutes * MINUTE,
);

export interface Setup {
  model: string;
  exploreModel: string;
  ttl: '5m' | '1h' | null;
  /** The tokens under each heading of CLAUDE.md. */
  headings: Record<string, number>;
  /** The step from which the MCP server's tools are sent. */
  serverFrom: number;
  hasLockFile: boolean;
  logTokens: number;
  compactAt: number;
  systemTokens: number;
  replyTokens: number;
  steps: number;
}

export const USUAL: Setup = {
  model: 'claude-opus-4-8',
  exploreModel: 'claude-opus-4-8',
  ttl: '5m',
  headings: { Testing: 6000, Style: 500 },
  serverFrom: 0,
  hasLockFile: true,
  logTokens: 4000,
  compactAt: Infinity,
  systemTokens: 3000,
  replyTokens: 100,
  steps: PAUSES.length,
};

interface Thread {
  model: string;
  system: string;
  headers: Record<string, string>;
  messages: { role: string; content: object[] }[];
}

const text = (text: string) => ({ type: 'text', text });

export class Runs {
  readonly dataDir = temporaryDirectory();
  /** What the server billed for each session. */
  readonly bills: number[] = [];
  private now = Date.now() - 2 * DAY;
  private callCount = 0;
  private writer!: JournalWriter;

  private constructor(private readonly server: ModelServer) {
    prepareStore(this.dataDir);
  }

  /** Runs the task once in each set-up, with a pause between two, on a server of their own. */
  static async of(setups: Partial<Setup>[], pause: Ms = 20 * MINUTE): Promise<Runs> {
    const runs = new Runs(await startModelServer());
    for (const setup of setups) {
      await runs.session({ ...USUAL, ...setup });
      runs.wait(pause);
    }
    await runs.server.close();
    return runs;
  }

  get billedUsd(): number {
    return this.bills.reduce((sum, usd) => sum + usd, 0);
  }

  /** The sessions as Tracepane reads them, until the test ends. */
  async open() {
    const store = await openHistory(this.dataDir);
    const kept = new Digests(store, new MeasuredSessions(store.history));
    const digests = await kept.within({ ...ALL_TIME, workspace: null });
    return { store, kept, digests, pricer: store.history.context().pricer };
  }

  private wait(pause: Ms): void {
    this.now += pause;
    this.server.advanceClock(pause);
  }

  private async session(setup: Setup): Promise<void> {
    const id = `session-${this.bills.push(0)}`;
    this.writer = new JournalWriter(journalPath(this.dataDir, journalIdOf(id)));
    const sections = Object.entries(setup.headings).map(
      ([heading, tokens]) => `## ${heading}\n${prose('care', tokens)}\n`,
    );
    const opening = [
      text(
        `<system-reminder>\nContents of ${WORKSPACE}/CLAUDE.md:\n\n${sections.join('')}</system-reminder>`,
      ),
      text(`Tidy the shed, for ${id}`),
    ];
    const main: Thread = {
      model: setup.model,
      system: `Working directory: ${WORKSPACE}\n${prose('rule', setup.systemTokens)}`,
      headers: { 'x-claude-code-session-id': id },
      messages: [{ role: 'user', content: opening }],
    };
    for (let step = 0; step < setup.steps; step++) {
      this.wait(PAUSES[step % PAUSES.length]);
      const tools = [tool('Read'), tool('Bash')];
      if (step >= setup.serverFrom) tools.push(tool('mcp__almanac__look_up', 2500));
      if (JSON.stringify([tools, main.system, main.messages]).length / 4 > setup.compactAt) {
        const summary = await this.call(setup, main, tools, {
          text: prose('gist', SUMMARY_TOKENS),
        });
        main.messages = [{ role: 'user', content: [...opening, ...summary] }];
      }
      await this.step(setup, main, tools, step);
    }
    this.writer.flush();
  }

  private async step(setup: Setup, main: Thread, tools: object[], step: number): Promise<void> {
    const id = `toolu_${this.callCount}`;
    const isLockFile = step === 1 || step === 5;
    const [name, input, resultTokens] = isLockFile
      ? ['Read', { file_path: `${WORKSPACE}/package-lock.json` }, 7000]
      : step === 2
        ? ['Agent', { subagent_type: 'Explore', prompt: 'Count the pots' }, 50]
        : step === 9
          ? ['Write', { file_path: `${WORKSPACE}/plan.md`, content: prose('plan', 5000) }, 5]
          : ['Bash', { command: 'npm test' }, setup.logTokens];
    const toolCalls = isLockFile && !setup.hasLockFile ? [] : [{ id, name, input }];
    const reply = await this.call(setup, main, tools, {
      text: prose(`say${step}`, setup.replyTokens),
      toolCalls,
    });
    if (name === 'Agent') await this.explore(setup, main);
    const results = toolCalls.map(() => ({
      type: 'tool_result',
      tool_use_id: id,
      content: prose(`row${step}`, resultTokens),
    }));
    main.messages.push(
      { role: 'assistant', content: reply },
      { role: 'user', content: [...results, text('Go on.')] },
    );
  }

  private async explore(setup: Setup, { headers }: Thread): Promise<void> {
    const thread: Thread = {
      model: setup.exploreModel,
      system: prose('seek', 2000),
      headers: {
        ...headers,
        'x-claude-code-agent-id': 'a1',
        'x-claude-code-agent-type': 'Explore',
      },
      messages: [
        {
          role: 'user',
          content: [text('Count the pots'), text(prose(`s${this.bills.length}`, 10))],
        },
      ],
    };
    for (let step = 0; step < 5; step++) {
      const reply = await this.call(setup, thread, [tool('Read')], { text: prose('found', 300) });
      thread.messages.push(
        { role: 'assistant', content: reply },
        { role: 'user', content: [text(prose(`pot${step}`, 1200))] },
      );
    }
  }

  private async call(
    { ttl }: Setup,
    thread: Thread,
    tools: object[],
    reply: ModelReply,
  ): Promise<object[]> {
    const marker = ttl ? { cache_control: { type: 'ephemeral', ttl } } : {};
    const { model, messages, headers } = thread;
    const system = [{ ...text(thread.system), ...marker }];
    const body = JSON.stringify({ model, max_tokens: 9000, tools, system, messages, ...marker });
    this.server.play(() => reply);
    const answer = await (
      await fetch(`${this.server.url}/v1/messages`, { method: 'POST', body })
    ).text();

    const { input, output, cacheRead, cacheWrite, cacheWrite1h } =
      this.server.generations[0].answer.usage;
    const [inputRate, outputRate, readRate] = PRICES[model];
    const written = 1.25 * (cacheWrite - cacheWrite1h) + 2 * cacheWrite1h;
    this.bills[this.bills.length - 1] +=
      ((input + written) * inputRate + output * outputRate + cacheRead * readRate) / 1e6;

    const response = Buffer.from(answer);
    this.writer.addWholeCall(
      {
        id: `call-${this.callCount++}`,
        startedAt: this.now,
        run: 'run',
        request: requestHead({ headers: Object.entries(headers) }),
        subscription: false,
        response: { status: 200, headers: [['content-type', 'application/json']], atMs: 1 },
        end: { ending: 'complete', atMs: 3 },
        gaps: [],
      },
      { request: Buffer.from(body), response, arrivals: [{ bytes: response.length, atMs: 2 }] },
    );
    this.wait(SECOND);
    return JSON.parse(answer).content;
  }
}
