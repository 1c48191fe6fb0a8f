import { setTimeout as sleep } from 'node:timers/promises';
import { dashboardLink, type EngineClient, type Launch, signInLink } from '../attach';
import type { CallList, CallListing } from '../model/api';
import { formatTokens, formatUsd, plural } from '../model/format';
import { totalsOf, type CountedCall } from '../model/totals';
import { SECOND } from '../model/units';
import { totalTokens } from '../model/usage';

const SETTLE_TIMEOUT = 5 * SECOND;
const POLL_INTERVAL = 25;
const PAGE_SIZE = 1000;

export async function costOfLaunch(engine: EngineClient, launchId: string): Promise<string> {
  const calls = await callsOfLaunches(engine, await launchesWithin(engine, launchId));
  return costLine(calls) + linkTo(engine, calls);
}

/** This process's launch, and then those of the agents that it started. */
export async function launchesWithin(engine: EngineClient, launchId: string) {
  const launches = await engine.launches();
  const own = launches.find(({ id }) => id === launchId);
  if (!own) throw new Error('The engine no longer knows this launch.');
  const isNested = ({ ancestorPids, startedAt }: Launch) => {
    return ancestorPids.includes(own.pid) && Date.parse(startedAt) >= Date.parse(own.startedAt);
  };
  return [own, ...launches.filter(isNested)] as const;
}

/** The calls of those launches, newest first. */
export async function callsOfLaunches(
  engine: EngineClient,
  [own, ...nested]: readonly [Launch, ...Launch[]],
): Promise<CallListing[]> {
  const origins = new Set([own, ...nested].map(({ id }) => id));

  const deadline = performance.now() + SETTLE_TIMEOUT;
  for (;;) {
    const { pending, indexing } = await engine.status();
    const recent = await callsSince(engine, Date.parse(own.startedAt));
    const calls = recent.filter(({ originId }) => originId !== null && origins.has(originId));
    // Other agents' calls are pending for as long as they stream, and need no waiting for.
    const othersRunning = recent.filter((call) => isRunning(call) && !calls.includes(call)).length;
    const isFinal = indexing === null && pending <= othersRunning && !calls.some(isRunning);
    if (isFinal || performance.now() > deadline) return calls;
    await sleep(POLL_INTERVAL);
  }
}

export function costLine(calls: readonly CountedCall[]): string {
  const modelCalls = calls.filter(({ kind }) => kind !== 'other');
  if (modelCalls.length === 0) return 'Tracepane: no model call was recorded.';

  const totals = totalsOf(calls);
  const { costUsd, subscriptionUsd, estimatedUsd, unpricedCalls, unknownUsageCalls } = totals;
  const tokens = totalTokens(totals.usage);
  const running = calls.filter(isRunning).length;
  const parts = [
    costUsd === null ? 'cost unknown' : formatUsd(costUsd),
    plural(modelCalls.length, 'call'),
  ];
  if (tokens > 0) parts.push(`${formatTokens(tokens)} tokens`);
  if (subscriptionUsd !== null) {
    parts.push(`${formatUsd(subscriptionUsd)} of it is the API-price equivalent of a subscription`);
  }
  if (unpricedCalls > 0) parts.push(`${unpricedCalls} unpriced`);
  if (estimatedUsd !== null) parts.push(`an estimated ${formatUsd(estimatedUsd)} not included`);
  if (unknownUsageCalls > 0) parts.push(`${unknownUsageCalls} with unknown usage`);
  if (totals.partialCalls > 0) parts.push(`${totals.partialCalls} cut short or not fully priced`);
  if (running > 0) parts.push(`${running} still running`);
  return `Tracepane: ${parts.join(' · ')}`;
}

/** Only a terminal gets a link that signs in, since anything else may be a log. */
function linkTo({ file }: EngineClient, calls: readonly CallListing[]): string {
  const first = calls.findLast(({ kind }) => kind !== 'other');
  if (!first) return '';
  const link = process.stderr.isTTY ? signInLink : dashboardLink;
  return ` · ${link(file, { view: 'session', sessionId: first.sessionId })}`;
}

function isRunning({ outcome }: CountedCall): boolean {
  return outcome === 'running';
}

async function callsSince(engine: EngineClient, since: number): Promise<CallListing[]> {
  const calls: CallListing[] = [];
  let cursor: string | undefined;
  for (;;) {
    const page: CallList = await engine.api.get('/api/calls', { limit: PAGE_SIZE, cursor });
    const recent = page.calls.filter(({ startedAt }) => Date.parse(startedAt) >= since);
    calls.push(...recent);
    if (page.next === null || recent.length < page.calls.length) return calls;
    cursor = page.next;
  }
}
