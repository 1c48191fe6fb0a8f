import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallList } from '../../../src/model/api';
import type { TestEngine } from '../../support/engine';
import type { Figure } from '../harness/report';
import { withEngine, withRig } from '../harness/rig';
import { medianOfRounds } from '../harness/rounds';
import { KB, type Target } from '../harness/target';
import { Conversation, PAUSE_HEADER, type BenchRequest } from '../harness/traffic';

/** An agent starts its history afresh this often, so requests are as large in a long session. */
const CALLS_A_CONTEXT = 50;
const [SHORT, LONG] = [300, 3000];
const LONGEST = 3400;
const SESSIONS_AT_ONCE = 3;
const NEW_CALLS = 15;
/** 48 events at this pace take 6 seconds. */
const EVENT_PAUSE_MS = 125;
/** Long enough that each call is indexed by itself. */
const CALL_PAUSE_MS = 60;

class LiveSession {
  calls = 0;
  private readonly id = randomUUID();
  private conversation!: Conversation;

  next(): BenchRequest {
    if (this.calls++ % CALLS_A_CONTEXT === 0) this.conversation = new Conversation(KB, this.id);
    return this.conversation.next(KB);
  }
}

class Bench {
  private readonly sessions: LiveSession[] = [];

  constructor(
    private readonly relay: Target,
    private readonly engine: TestEngine,
  ) {}

  async sessionOf(calls: number): Promise<LiveSession> {
    const session = new LiveSession();
    this.sessions.push(session);
    while (session.calls < calls) await this.relay.call(session.next());
    return session;
  }

  /** The processor time of one slow reply. */
  replyCpuMs(session: LiveSession): Promise<number> {
    return this.cpuMsOf(async () => {
      await text(await this.relay.open(session.next(), { [PAUSE_HEADER]: EVENT_PAUSE_MS }));
    });
  }

  /** The processor time of a call, while the sessions take turns. */
  async callCpuMs(sessions: LiveSession[]): Promise<number> {
    for (const session of sessions) {
      while (session.calls % CALLS_A_CONTEXT !== 0) await this.relay.call(session.next());
    }
    const cpuMs = await this.cpuMsOf(async () => {
      for (let call = 0; call < NEW_CALLS * sessions.length; call++) {
        await this.relay.call(sessions[call % sessions.length].next());
        await sleep(CALL_PAUSE_MS);
      }
    });
    return cpuMs / (NEW_CALLS * sessions.length);
  }

  async checkRecord(): Promise<void> {
    const sent = this.sessions.reduce((sum, { calls }) => sum + calls, 0);
    assert.equal((await this.engine.api<CallList>('/api/calls?limit=1&q=status:ok')).total, sent);
  }

  private async cpuMsOf(work: () => Promise<void>): Promise<number> {
    await this.engine.settled();
    const before = await this.relay.usage();
    await work();
    await this.engine.settled();
    return (await this.relay.usage()).cpuMs - before.cpuMs;
  }
}

async function replies(bench: Bench): Promise<Figure[]> {
  const [short, long] = [await bench.sessionOf(SHORT), await bench.sessionOf(LONG)];
  const { shortMs, longMs, growth } = await medianOfRounds(async () => {
    const [shortMs, longMs] = [await bench.replyCpuMs(short), await bench.replyCpuMs(long)];
    return { shortMs, longMs, growth: longMs / shortMs };
  });
  return [
    { measure: `Processor time for a 6 s reply, after ${SHORT} calls (ms)`, value: shortMs },
    { measure: `The same after ${LONG.toLocaleString('en')} calls (ms)`, value: longMs },
    { measure: 'The second over the first', value: growth, target: { atMost: 1.3 } },
  ];
}

async function newCalls(bench: Bench): Promise<Figure[]> {
  const sessionsOf = (calls: number) =>
    Promise.all(Array.from({ length: SESSIONS_AT_ONCE }, () => bench.sessionOf(calls)));
  const long = await sessionsOf(LONGEST);
  const { shortMs, longMs, growth } = await medianOfRounds(async () => {
    const shortMs = await bench.callCpuMs(await sessionsOf(CALLS_A_CONTEXT));
    const longMs = await bench.callCpuMs(long);
    return { shortMs, longMs, growth: longMs / shortMs };
  });
  const sessions = `${SESSIONS_AT_ONCE} live sessions`;
  return [
    {
      measure: `Processor time a new call, ${sessions} of ${CALLS_A_CONTEXT} (ms)`,
      value: shortMs,
    },
    { measure: `The same, ${sessions} of ${LONGEST.toLocaleString('en')} (ms)`, value: longMs },
    { measure: 'The second over the first', value: growth, target: { atMost: 1.5 } },
  ];
}

/** Whether the work for a call grows with the session that it joins. */
export function live(): Promise<Figure[]> {
  return withRig(async (rig) => {
    const figures: Figure[] = [];
    for (const measure of [replies, newCalls]) {
      await withEngine(rig, {}, async (relay, engine) => {
        const bench = new Bench(relay, engine);
        figures.push(...(await measure(bench)));
        await bench.checkRecord();
      });
    }
    return figures;
  });
}
