import { expect } from 'vitest';
import type { SessionDetail, SessionList } from '../../src/model/api';
import type { ImportResult } from '../../src/model/transfer';
import type { TestEngine } from './engine';

export async function importTranscripts(engine: TestEngine, path: string): Promise<ImportResult> {
  const init = { method: 'POST', body: JSON.stringify({ path }) };
  const result = await engine.api<ImportResult>('/api/transcripts/import', init);
  await engine.settled();
  return result;
}

/** Oldest first. */
export async function sessionsOf(engine: TestEngine): Promise<SessionDetail[]> {
  const { sessions } = await engine.api<SessionList>('/api/sessions?order=asc');
  return Promise.all(sessions.map(({ id }) => engine.api<SessionDetail>(`/api/sessions/${id}`)));
}

/** What the wire and a transcript must agree on. These clients save none of their side calls. */
function storyOf({ session, agents, turns, calls, toolCalls }: SessionDetail) {
  const agentAt = (id: string | null) => agents.findIndex((agent) => agent.id === id);
  const steps = calls.filter(({ kind }) => kind === 'step');
  return {
    client: session.client,
    workspace: session.workspace,
    prompts: turns.map(({ prompt }) => prompt),
    wasCompacted: calls.some(({ kind }) => kind === 'compaction'),
    agents: agents.map(({ id, name, description, parentId, spawnedBy }) => ({
      name,
      description,
      parent: agentAt(parentId),
      spawnedBy: toolCalls.find((tool) => tool.id === spawnedBy)?.target,
      steps: steps
        .filter(({ agentId }) => agentId === id)
        .map(({ model, usage, costUsd, turnId }) => {
          return { model, usage, costUsd, turn: turns.findIndex((turn) => turn.id === turnId) };
        }),
      tools: toolCalls
        .filter(({ agentId }) => agentId === id)
        .map(({ name, target, status }) => ({ name, target, hasFailed: status === 'error' })),
    })),
  };
}

/**
 * Holds that the transcripts under `home` add nothing to the engine that captured their run, and
 * tell the same story to one that did not. Gives the sessions of the second.
 */
export async function expectSameBothWays(captured: TestEngine, other: TestEngine, home: string) {
  await captured.settled();
  const onWire = await sessionsOf(captured);
  await other.fetch('/api/sessions?all=true', { method: 'DELETE' });

  const [{ skipped }] = await Promise.all(
    [other, captured].map((it) => importTranscripts(it, home)),
  );

  expect(skipped).toEqual({ brokenLines: 0, unknownRows: 0, unreadableFiles: 0 });
  const callsOf = ({ calls }: SessionDetail) => calls.map(({ id, source }) => `${id} ${source}`);
  expect((await sessionsOf(captured)).map(callsOf)).toEqual(onWire.map(callsOf));
  const transcribed = await sessionsOf(other);
  expect(transcribed.map(storyOf)).toEqual(onWire.map(storyOf));
  return transcribed;
}
