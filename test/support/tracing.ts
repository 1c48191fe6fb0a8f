import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import type { Conversation, SessionDetail, SessionList } from '../../src/model/api';
import type { Usage } from '../../src/model/usage';
import { startTestEngine, type TestEngine } from './engine';
import { startModelServer, type Generation, type ModelServer } from './model-server';
import { expectSameBothWays } from './transcripts';

/** An engine in front of the scripted model, shared by a file and emptied before each test. */
export class Tracing {
  model!: ModelServer;
  engine!: TestEngine;
  /** It captures nothing, and reads only the transcripts that it is given. */
  private reader: TestEngine | undefined;

  constructor(options?: Parameters<typeof startModelServer>[1]) {
    beforeAll(async () => {
      this.model = await startModelServer(undefined, options);
      this.engine = await startTestEngine({ upstream: this.model.url });
    });
    beforeEach(() => this.clear());
    afterAll(async () => {
      await Promise.all([this.engine.stop(), this.reader?.stop()]);
      await this.model.close();
    });
  }

  /** Every session once all calls are indexed, oldest first. */
  async sessions(): Promise<SessionDetail[]> {
    await this.engine.settled();
    return this.sessionsSoFar();
  }

  /** The same without waiting, for while a call is held open. */
  async sessionsSoFar(): Promise<SessionDetail[]> {
    const { sessions } = await this.engine.api<SessionList>('/api/sessions');
    sessions.sort((first, second) => first.startedAt.localeCompare(second.startedAt));
    return Promise.all(
      sessions.map(({ id }) => this.engine.api<SessionDetail>(`/api/sessions/${id}`)),
    );
  }

  async onlySession(): Promise<SessionDetail> {
    const sessions = await this.sessions();
    expect(sessions.map(({ session }) => session.title)).toHaveLength(1);
    return sessions[0]!;
  }

  /** Holds the transcripts under `home` to what was captured, and gives the sessions made of them. */
  async sameFromTranscripts(home: string): Promise<SessionDetail[]> {
    this.reader ??= await startTestEngine();
    return expectSameBothWays(this.engine, this.reader, home);
  }

  async conversation({ session, agents }: SessionDetail, agentId = agents[0]!.id) {
    const path = `/api/sessions/${session.id}/conversation?agent=${agentId}`;
    return (await this.engine.api<Conversation>(path)).entries;
  }

  /** `laterMs` sets the new engine's clock ahead, in its workers too. */
  async restartEngine(laterMs = 0): Promise<void> {
    await this.engine.settled();
    await this.engine.stop();
    const { dataDir } = this.engine;
    const clock = `const now = Date.now; Date.now = () => now() + ${laterMs};`;
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(clock)}` };
    this.engine = await startTestEngine({ upstream: this.model.url, dataDir, env });
  }

  private async clear(): Promise<void> {
    this.model.play(({ step }) => ({ text: `Reply ${step + 1}.` }));
    await this.engine.settled();
    await this.engine.fetch('/api/sessions?all=true', { method: 'DELETE' });
  }
}

/** The usage that the model server reported for these replies. */
export function servedUsage(generations: Generation[]): Usage {
  const sum = (count: keyof Usage) =>
    generations.reduce((total, { answer }) => total + answer.usage[count], 0);
  return {
    input: sum('input'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
    output: sum('output'),
  };
}

/** Each call by its purpose, or else its kind. */
export function purposesOf({ calls }: SessionDetail): string[] {
  return calls.map(({ kind, purpose }) => purpose ?? kind);
}

export function promptsOf({ turns }: SessionDetail): string[] {
  return turns.map(({ prompt }) => prompt);
}

/** Each tool call as `Bash error`. */
export function toolOutcomesOf({ toolCalls }: SessionDetail): string[] {
  return toolCalls.map(({ name, status }) => `${name} ${status}`);
}

/** The number of each call's turn, from 1; 0 for a call outside any. */
export function turnNumbersOf({ calls, turns }: SessionDetail): number[] {
  return calls.map(({ turnId }) => turns.findIndex(({ id }) => id === turnId) + 1);
}
