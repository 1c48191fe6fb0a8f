import assert from 'node:assert/strict';
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Status } from '../../../src/model/api';
import { startTestEngine, type TestEngine, type TestEngineOptions } from '../../support/engine';
import { RecordedTarget } from './recorded';
import { Target } from './target';

/** Three ways to the same upstream, each in a process of its own. */
export interface Rig {
  direct: Target;
  pipe: Target;
  tracepane: RecordedTarget;
}

/** Measures on fresh processes, and then checks that Tracepane recorded all that it was sent. */
export async function withRig<T>(measure: (rig: Rig) => Promise<T>): Promise<T> {
  const children: ChildProcess[] = [];
  let tracepane: RecordedTarget | undefined;

  async function start(file: string, args: string[], execArgv: string[]): Promise<Target> {
    const child = fork(new URL(file, import.meta.url), args, { execArgv });
    children.push(child);
    const [port] = await once(child, 'message');
    return new Target(`http://127.0.0.1:${port}`, Number(child.pid));
  }

  try {
    const direct = await start('upstream.ts', [], process.execArgv);
    const pipe = await start('pipe.mjs', [direct.baseUrl], []);
    tracepane = await RecordedTarget.start(direct.baseUrl);
    const result = await measure({ direct, pipe, tracepane });
    await tracepane.checkRecord();
    return result;
  } finally {
    await tracepane?.engine.stop();
    for (const child of children) child.kill();
  }
}

/** Measures an engine of its own in front of the rig's upstream, which must drop no call. */
export async function withEngine<T>(
  { direct }: Rig,
  options: TestEngineOptions,
  measure: (relay: Target, engine: TestEngine) => Promise<T>,
): Promise<T> {
  const engine = await startTestEngine({ upstream: direct.baseUrl, ...options });
  try {
    await engine.settled();
    const baseUrl = engine.baseUrl('anthropic').replace(/\/$/, '');
    const result = await measure(new Target(baseUrl, engine.pid), engine);
    assert.equal((await engine.api<Status>('/api/status')).dropped, 0);
    return result;
  } finally {
    await engine.stop();
  }
}
