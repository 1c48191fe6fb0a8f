import { cpSync, rmSync } from 'node:fs';
import { engineFilePath } from '../../src/attach/engine-file';
import type { CallList, SessionList } from '../../src/model/api';
import type { Session } from '../../src/model/trace';
import { MINUTE } from '../../src/model/units';
import { startTestEngine, type TestEngine, type TestEngineOptions, until } from './engine';
import { temporaryDirectory } from './environment';
import { madeOnce } from './once';

export interface DemoEngine extends TestEngine {
  /** Newest first. */
  sessions: Session[];
  /** The session with the most calls: subagents, failures, cache misses and a compaction. */
  messy: Session;
}

async function withSessions(engine: TestEngine): Promise<DemoEngine> {
  const { sessions } = await engine.api<SessionList>('/api/sessions');
  const [messy] = sessions.toSorted((first, second) => second.callCount - first.callCount);
  return { ...engine, sessions, messy };
}

/** Runs `tracepane start --demo` until its past can be queried. Its newest session still arrives. */
export async function startDemoEngine(options: TestEngineOptions = {}): Promise<DemoEngine> {
  const liveSince = Date.now() - 10 * MINUTE;
  const engine = await startTestEngine({ ...options, args: ['--demo', ...(options.args ?? [])] });
  const list = async () => (await engine.api<SessionList>('/api/sessions')).sessions;
  const openPastCalls = `/api/calls?q=${encodeURIComponent('is:running until:10m')}`;

  await until('the live session has begun', async () => {
    return (await list()).some(({ startedAt }) => Date.parse(startedAt) > liveSince);
  });
  await until('the past is whole', async () => {
    return (await engine.api<CallList>(openPastCalls)).total === 0;
  });
  return withSessions(engine);
}

async function storeWeek(directory: string): Promise<void> {
  const demo = await startDemoEngine();
  await demo.stop();
  // The live session was cut short at whatever call it had reached.
  const engine = await startTestEngine({ dataDir: demo.dataDir });
  await engine.settled();
  await engine.api(`/api/sessions/${demo.sessions[0].id}`, { method: 'DELETE' });
  await engine.stop();
  rmSync(engineFilePath(demo.dataDir));
  cpSync(demo.dataDir, directory, { recursive: true, preserveTimestamps: true });
}

/** An ordinary engine on its own copy of the demo's week, which is generated once in a run. */
export async function startOnDemoWeek(options: TestEngineOptions = {}): Promise<DemoEngine> {
  const dataDir = temporaryDirectory();
  const week = await madeOnce('demo-week', storeWeek);
  cpSync(week, dataDir, { recursive: true, preserveTimestamps: true });
  const engine = await startTestEngine({ ...options, dataDir });
  await engine.settled();
  return withSessions(engine);
}
