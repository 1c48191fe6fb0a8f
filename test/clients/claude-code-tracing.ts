import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, vi } from 'vitest';
import type { SessionDetail, SessionList } from '../../src/model/api';
import {
  claudeCodeSubagentTree,
  createSandbox,
  runClaudeCode,
  tracedSubagentTree,
  type ClaudeCodeOptions,
  type Environment,
  type Sandbox,
} from '../support/agents';
import { startTestEngine, type TestEngine } from '../support/engine';
import { temporaryDirectory } from '../support/environment';
import type { Script } from '../support/model-server';
import { promptsOf, Tracing } from '../support/tracing';

export const PROMPT = 'Tidy up the garden shed';

export const HINT_MODES: [name: string, env: Environment][] = [
  ['with hint headers', { CLAUDE_CODE_GATEWAY_HINT_HEADERS: '1' }],
  ['without hint headers', {}],
];

export class ClaudeCodeTracing extends Tracing {
  sandbox!: Sandbox;
  /** Sees no traffic, and only the transcripts that are copied to its folder. */
  private reader!: TestEngine;
  private readonly readerFolder = temporaryDirectory();

  constructor() {
    super();
    beforeAll(async () => {
      const env = { CLAUDE_CONFIG_DIR: this.readerFolder, TRACEPANE_TRANSCRIPTS: 'on' };
      this.reader = await startTestEngine({ env });
    });
    afterAll(() => this.reader.stop());
    beforeEach(() => void (this.sandbox = createSandbox()));
  }

  /** Runs the real client to its end, and gives its own account of the run. */
  run(options: Partial<ClaudeCodeOptions>) {
    const baseUrl = this.engine.baseUrl('anthropic');
    return runClaudeCode(this.sandbox, { prompt: PROMPT, baseUrl, ...options });
  }

  /** Runs it, and holds the session to the client's own cost and subagent files. */
  async trace(script: Script, options: Partial<ClaudeCodeOptions>) {
    this.model.play(script);
    const result = await this.run(options);
    const detail = await this.onlySessionWithItsTree();
    expect(detail.session.costUsd).toBeCloseTo(result.total_cost_usd, 9);
    return detail;
  }

  /** The one session, held to the client's own subagent files. */
  async onlySessionWithItsTree() {
    const detail = await this.onlySession();
    expect(tracedSubagentTree(detail.agents)).toEqual(claudeCodeSubagentTree(this.sandbox.home));
    expect(detail.agents.filter(({ parentId }) => parentId === null)).toHaveLength(1);
    await this.expectSameFromTranscript(detail);
    return detail;
  }

  async expectSameFromTranscript(wire: SessionDetail): Promise<void> {
    const projects = join(this.sandbox.home, '.claude', 'projects');
    cpSync(projects, join(this.readerFolder, 'projects'), { recursive: true });
    await vi.waitFor(async () => {
      await this.reader.settled();
      const { sessions } = await this.reader.api<SessionList>('/api/sessions');
      expect(sessions.map(({ id }) => id)).toContain(wire.session.id);
      const read = await this.reader.api<SessionDetail>(`/api/sessions/${wire.session.id}`);
      expect(storyOf(read)).toEqual(storyOf(wire));
    }, 30_000);
  }
}

/** What both records have. The client writes down neither refused calls nor most side calls. */
function storyOf(detail: SessionDetail) {
  const calls = detail.calls.filter(({ kind, outcome }) => {
    return outcome === 'ok' && (kind === 'step' || kind === 'compaction');
  });
  const agents = detail.agents.filter(({ id }) => calls.some(({ agentId }) => agentId === id));
  return {
    prompts: promptsOf(detail),
    tree: tracedSubagentTree(agents),
    calls: agents
      .toSorted((first, second) => first.id.localeCompare(second.id))
      .map(({ id }) => calls.filter(({ agentId }) => agentId === id))
      .map((own) =>
        own.map(({ kind, usage, costUsd, billing }) => [kind, usage, costUsd, billing]),
      ),
    tools: detail.toolCalls.map(({ id, status }) => `${id} ${status}`).sort(),
  };
}
