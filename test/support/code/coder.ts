import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { identityOf } from '../../../src/clients/identity';
import { Agent } from '../../../src/demo/agent';
import { API_SERVER } from '../../../src/demo/content/projects';
import { durationOf } from '../../../src/demo/exchange';
import { claudeCode } from '../../../src/demo/personas/claude-code';
import { codex } from '../../../src/demo/personas/codex';
import { geminiCli } from '../../../src/demo/personas/gemini-cli';
import { openCode } from '../../../src/demo/personas/opencode';
import type { Invocation } from '../../../src/demo/personas/persona';
import { Random } from '../../../src/demo/random';
import { Stage } from '../../../src/demo/stage';
import { text } from '../../../src/demo/thread';
import { journalIdOf, journalPath } from '../../../src/journal/files';
import { prepareStore } from '../../../src/journal/format';
import { JournalWriter } from '../../../src/journal/writer';
import { MINUTE } from '../../../src/model/units';
import { checkoutOf } from '../../../src/util/checkouts';
import type { Repository } from './repository';

export const CODERS = ['claude', 'codex', 'opencode', 'gemini'] as const;

export type CoderName = (typeof CODERS)[number];

const CASTING = {
  claude: { persona: claudeCode(null), model: 'claude-sonnet-4-6' },
  codex: { persona: codex(null), model: 'gpt-5.6-sol' },
  opencode: { persona: openCode, model: 'deepseek-v4-pro' },
  gemini: { persona: geminiCli, model: 'gemini-3.1-pro-preview' },
};

/** The names of each client's tools for files, and of their arguments. */
const TOOLS = {
  claude: {
    read: 'Read',
    write: 'Write',
    edit: 'Edit',
    path: 'file_path',
    old: 'old_string',
    new: 'new_string',
    all: 'replace_all',
  },
  opencode: {
    read: 'read',
    write: 'write',
    edit: 'edit',
    path: 'filePath',
    old: 'oldString',
    new: 'newString',
    all: 'replaceAll',
  },
  gemini: {
    read: 'read_file',
    write: 'write_file',
    edit: 'replace',
    path: 'file_path',
    old: 'old_string',
    new: 'new_string',
    all: 'allow_multiple',
  },
};

const NUMBERING = {
  claude: (line: string, at: number) => `${at + 1}\t${line}`,
  opencode: (line: string, at: number) => `${at + 1}: ${line}`,
  gemini: (line: string) => line,
};

/** One session of an agent that really changes a repository's files, in its client's own dialect and tools. */
export class Coder {
  private readonly agent: Agent;

  constructor(
    readonly name: CoderName,
    readonly repository: Repository,
    seed: string,
  ) {
    const { persona, model } = CASTING[name];
    const stage = new Stage(
      persona,
      { ...API_SERVER, workspace: repository.folder },
      new Random(seed),
    );
    this.agent = new Agent(stage, model, 0);
  }

  /** Takes a prompt, does the work and answers. */
  turn(prompt: string, work: () => void = () => undefined): this {
    const { agent } = this;
    const { clock = { now: Date.now() } } = this.repository;
    agent.at = Math.max(agent.at, clock.now + 2 * MINUTE);
    agent.hear(text(prompt));
    work();
    agent.say(`Done: ${prompt}`);
    this.noteCheckout();
    clock.now = agent.at + MINUTE;
    return this;
  }

  /** Plays a turn, and then takes it back from the conversation as a rewind does. */
  rewound(prompt: string, work: () => void): this {
    const { history } = this.agent;
    this.turn(prompt, work);
    this.agent.change({ history });
    return this;
  }

  /** Codex reads through its shell, which tells nothing of the file. */
  read(file: string, part?: { offset: number; limit: number }): void {
    if (this.name === 'codex') return;
    const { read, path } = TOOLS[this.name];
    const all = this.repository.read(file).split(/\r?\n/).map(NUMBERING[this.name]);
    const lines = part ? all.slice(part.offset - 1).slice(0, part.limit) : all;
    const input = { [path]: this.repository.pathOf(file), ...part };
    this.use({ name: read, input }, lines.join('\n'));
  }

  write(file: string, content: string): void {
    if (this.name === 'codex') {
      const isNew = !existsSync(this.repository.pathOf(file));
      assert(isNew, 'Codex changes a file by a patch.');
      this.patch([`*** Add File: ${file}`, ...marked('+', content)]);
    } else {
      const { write, path } = TOOLS[this.name];
      this.use({ name: write, input: { [path]: this.repository.pathOf(file), content } });
    }
    this.repository.write(file, content);
  }

  /** For Codex, both texts must be whole lines. */
  edit(
    file: string,
    before: string,
    after: string,
    options: { all?: boolean; fails?: string } = {},
  ): void {
    const { all = false, fails } = options;
    if (this.name === 'codex') {
      this.patch([`*** Update File: ${file}`, '@@', ...hunkOf(before, after)], fails);
    } else {
      const names = TOOLS[this.name];
      const change = { [names.old]: before, [names.new]: after, [names.all]: all };
      this.use(
        { name: names.edit, input: { [names.path]: this.repository.pathOf(file), ...change } },
        fails,
        !!fails,
      );
    }
    if (fails) return;
    const old = this.repository.read(file).replaceAll('\r\n', '\n');
    assert(old.includes(before), `${file} does not hold ${before}`);
    this.repository.write(
      file,
      all ? old.replaceAll(before, () => after) : old.replace(before, () => after),
    );
  }

  /** Writes the session's journal. */
  store(dataDir: string): void {
    prepareStore(dataDir);
    const { exchanges, sessionId } = this.agent.stage;
    const journalId = journalIdOf(identityOf(exchanges[0].request.headers) ?? sessionId);
    const writer = new JournalWriter(journalPath(dataDir, journalId));
    for (const [at, exchange] of exchanges.entries()) {
      const { startedAt, request, status, responseHeaders: headers, chunks } = exchange;
      const response = Buffer.from(chunks.map((chunk) => chunk.text).join(''));
      const end = { ending: exchange.ending, atMs: durationOf(exchange) };
      const call = {
        id: `${journalId}-${at}`,
        startedAt,
        run: 'past',
        request,
        subscription: false,
        gaps: [],
      };
      writer.addWholeCall(
        { ...call, response: { status, headers, atMs: 0 }, end },
        {
          request: Buffer.from(exchange.requestBody()),
          response,
          arrivals: [{ bytes: response.length, atMs: end.atMs }],
        },
      );
    }
    writer.flush();
  }

  private patch(lines: string[], fails?: string): void {
    const patch = ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
    const input = `text(await tools.apply_patch(${JSON.stringify(patch)}));`;
    this.use({ name: 'exec', input }, fails && `Script failed\n${fails}`, !!fails);
  }

  /** Uses any tool, and changes no file. */
  use(invocation: Invocation, output = 'Done.', failed = false): void {
    const use = this.agent.useOf(invocation);
    this.agent.ask(`Next comes ${invocation.name}.`, [use]);
    this.agent.receive([{ use, output, failed, durationMs: 10 }]);
    this.noteCheckout();
  }

  private noteCheckout(): void {
    const checkout = checkoutOf(this.repository.folder);
    for (const { request } of this.agent.stage.exchanges.slice(-1)) request.checkout = checkout;
  }
}

function marked(mark: string, lines: string): string[] {
  return lines === ''
    ? []
    : lines
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line);
}

/** The lines that both texts begin and end with are the patch's context. */
function hunkOf(before: string, after: string): string[] {
  const [old, next] = [marked('', before), marked('', after)];
  const [above, below]: string[][] = [[], []];
  while (old.length > 0 && old[0] === next[0]) above.push(` ${(old.shift(), next.shift())}`);
  while (old.length > 0 && old.at(-1) === next.at(-1)) below.unshift(` ${(old.pop(), next.pop())}`);
  return [...above, ...old.map((line) => `-${line}`), ...next.map((line) => `+${line}`), ...below];
}
