import { expect, test } from 'vitest';
import { limitReadingsOf } from '../../../src/clients/limits';
import { cacheLines, quotaFigures, quotaLines } from '../../../src/extension/sessions/status-quota';
import type { Quota } from '../../../src/model/quota';
import { HOUR, MINUTE, SECOND } from '../../../src/model/units';
import { Program, SONNET } from '../../support/profile';
import { Tracing } from '../../support/tracing';

const tracing = new Tracing();
const RESET = Math.round((Date.now() + 2 * HOUR) / SECOND);

function report(program: Program, headers: Record<string, string>) {
  return program.say('Go on.', { text: `Reply ${program.messages.length}.`, headers });
}

function claude(used: number) {
  const prefix = 'anthropic-ratelimit-unified';
  return {
    [`${prefix}-5h-utilization`]: String(used),
    [`${prefix}-5h-reset`]: String(RESET),
    [`${prefix}-7d-utilization`]: '0.07',
  };
}

test("a subscription's rises are shared among its sessions, and shown in the status bar", async () => {
  const [first, second] = [new Program(tracing), new Program(tracing)];
  await report(first, claude(0.3));
  await report(first, claude(0.32));
  const { cacheRead, cacheWrite } = await report(second, claude(0.42));

  const [, { session, calls }] = await tracing.sessions();
  const quota = await tracing.engine.api<Quota>('/api/quota');
  expect(quota.limits).toMatchObject([
    {
      name: '5-hour',
      used: 0.42,
      shares: [{ sessionId: session.id, share: 0.1 }, { share: 0.02 }],
    },
    { name: 'weekly', used: 0.07 },
  ]);
  expect(quota.caches[0]!.costUsd).toBeCloseTo(
    (cacheRead + cacheWrite) * (SONNET.write - SONNET.read),
    9,
  );

  const start = Date.parse(calls[0]!.startedAt);
  expect(quotaFigures(quota, session, start)).toEqual(['5h 42%', '7d 7%']);
  expect(quotaFigures(quota, session, start + 3 * HOUR)).toEqual(['7d 7%']);
  expect(quotaLines(quota, session, start)[0]).toMatch(
    /^Claude 5-hour: 42% used, resets in .*this session about 10%$/,
  );
  expect(cacheLines(quota, session, start + MINUTE)[0]).toMatch(
    /expires in 4m; letting it lapse costs \$0\.0/,
  );
  expect(cacheLines(quota, session, start + 5 * MINUTE)).toEqual([]);
});

test("a deleted session's share goes to no other, and the limit stays as full as it was", async () => {
  const programs = [new Program(tracing), new Program(tracing), new Program(tracing)];
  await report(programs[0]!, claude(0.1));
  await report(programs[1]!, claude(0.4));
  await report(programs[2]!, claude(0.42));
  await report(programs[1]!, claude(0.5));
  const [first, greedy, last] = (await tracing.sessions()).map(({ session }) => session.id);

  await tracing.engine.fetch(`/api/sessions/${greedy}`, { method: 'DELETE' });
  await tracing.restartEngine();
  await tracing.engine.settled();
  expect((await tracing.engine.api<Quota>('/api/quota')).limits[0]).toMatchObject({
    used: 0.5,
    sessionId: null,
    shares: [
      { sessionId: last, share: 0.02 },
      { sessionId: first, share: 0 },
    ],
  });

  await tracing.engine.fetch('/api/sessions?all=true', { method: 'DELETE' });
  expect((await tracing.engine.api<Quota>('/api/quota')).limits).toEqual([]);
});

test("Codex's percentages and both providers' key limits are read, and nonsense is not", async () => {
  await report(new Program(tracing), {
    'x-codex-primary-used-percent': '12.5',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': '1e30',
    'x-codex-secondary-used-percent': 'many',
    'anthropic-ratelimit-requests-limit': '50',
    'anthropic-ratelimit-requests-remaining': '25',
    'x-ratelimit-limit-tokens': '1000',
    'x-ratelimit-remaining-tokens': '250',
    'x-ratelimit-reset-tokens': '1m30.5s',
  });

  await tracing.onlySession();
  const { limits } = await tracing.engine.api<Quota>('/api/quota');
  expect(limits).toMatchObject([
    { account: 'Codex', name: '5-hour', used: 0.125, resetsAt: null },
    { name: 'requests', used: 0.5, allowance: 50 },
    { name: 'tokens', used: 0.75 },
  ]);
  expect(Date.parse(limits[2]!.resetsAt!) - Date.parse(limits[2]!.at)).toBe(90_500);

  const event = {
    type: 'codex.rate_limits',
    rate_limits: { primary: { used_percent: 7, window_minutes: 10_080, reset_at: RESET } },
  };
  const events = [{ name: event.type, data: JSON.stringify(event), atMs: 1 }];
  const sources = { upstream: 'chatgpt.com', model: null, at: Date.now(), headers: [], events };
  expect(limitReadingsOf(sources)).toMatchObject([
    { name: 'weekly', used: 0.07, resetsAt: RESET * SECOND },
  ]);
});
