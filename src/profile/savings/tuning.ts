// How the same work might run for less.

import { formatCount, formatTokens, plural } from '../../model/format';
import { HOUR, MINUTE, type Tokens } from '../../model/units';
import { promptTokens } from '../../model/usage';
import { groupBy } from '../../util/group-by';
import { itemAt } from '../digest/digest';
import { costOf, type Candidate, type Source, type Step } from './record';

const SHORT_LIFETIME = 5 * MINUTE;
/** One long break is no habit, and nor are a few sessions without any. */
const LEAST_PAUSES = 3;
const LEAST_SESSIONS_WITHOUT_PAUSES = 5;
/** Some 400 lines: enough for a failing test, and about half of what the clients let through. */
const CAP: Tokens = 4000;
const LEAST_CAPPED = 3;
/** The whole window of most models until lately, in which agents worked well. */
const COMPACT_AT: Tokens = 200_000;

function sessionCountOf(steps: readonly Step[]): number {
  return new Set(steps.map(({ digest }) => digest)).size;
}

function latestOf(steps: [Step, ...Step[]]): Step {
  return steps.at(-1) ?? steps[0];
}

export const subagentModels: Source = ({ stepsByAgent, fixer, site }) => {
  const moves = [...stepsByAgent].flatMap(([agent, steps]) => {
    const latest = latestOf(steps);
    const from = latest.call.model ?? '';
    const move = agent === 'main' ? null : fixer?.cheaperModel(agent, from, site);
    return move ? { move, from, steps, sessionId: latest.digest.sessionId } : [];
  });
  return [...groupBy(moves, ({ move }) => move.agent).values()].map((group): Candidate => {
    const [{ move, from, sessionId }] = group;
    const steps = group.flatMap((each) => each.steps);
    const calls = plural(steps.filter(({ call }) => call.model === from).length, 'call');
    const who = move.agent === 'subagents' ? 'subagents' : `the ${move.agent} subagent`;
    return {
      kind: 'subagent-model',
      key: move.agent,
      title: `Run ${who} on ${move.model}`,
      evidence: [
        `In ${plural(sessionCountOf(steps), 'session')}, ${who} made ${calls} on ${from}.`,
      ],
      advice: 'A smaller model may take more steps or miss more, so check its first few answers.',
      changes: [move],
      fix: { kind: 'subagent-model', ...move },
      mostUsd: costOf(steps),
      sessionId,
    };
  });
};

function followsPause({ call, digest }: Step): boolean {
  const idleMs = call.at - (digest.calls[call.previous]?.at ?? call.at);
  return idleMs > SHORT_LIFETIME && idleMs < HOUR;
}

export const cacheLifetimes: Source = (record) => {
  const marked = record.steps.filter(({ call, digest }) => {
    return call.ttlMs !== null && itemAt(digest.tariffs, call.tariff).caching === 'explicit';
  });
  const byAgent = groupBy(marked, ({ agent }) => (agent === 'main' ? 'main' : 'subagents'));
  return [...byAgent].flatMap(([name, steps]) => {
    const agent = name === 'main' ? 'main' : 'subagents';
    const pauses = steps.filter(followsPause);
    const latest = latestOf(steps);
    const isShort = latest.call.ttlMs === SHORT_LIFETIME;
    const hasEvidence = isShort
      ? pauses.length >= LEAST_PAUSES
      : sessionCountOf(steps) >= LEAST_SESSIONS_WITHOUT_PAUSES;
    if (!hasEvidence) return [];
    const ttl = isShort ? '1h' : '5m';
    const whose = agent === 'main' ? 'the' : "subagents'";
    const candidate: Candidate = {
      kind: 'cache-lifetime',
      key: `${agent}:${ttl}`,
      title: `Keep ${whose} cache for ${isShort ? 'an hour' : '5 minutes'}`,
      evidence: [
        `${formatCount(pauses.length)} of ${plural(steps.length, 'call')} came after a pause of between 5 minutes and an hour.`,
        isShort
          ? 'After such a pause the cache is gone, and the whole prompt is paid for again.'
          : "An hour's cache costs more to write, and only helps after such a pause.",
      ],
      advice: isShort
        ? "An hour's cache costs more to write, which the figure allows for."
        : 'After a longer pause the whole prompt is paid for again, which the figure allows for.',
      changes: [{ agent, cacheTtl: ttl }],
      fix: { kind: 'cache-lifetime', agent, ttl },
      mostUsd: costOf(steps),
      sessionId: (pauses.at(-1) ?? latest).digest.sessionId,
    };
    return candidate;
  });
};

export const outputCaps: Source = ({ digests, fixer, steps }) =>
  (fixer?.cappedTools ?? []).flatMap(({ tool, label }) => {
    const large = digests.flatMap(({ results, pieces, sessionId }) => {
      return results
        .filter(([name]) => tool === '*' || name === tool || name.startsWith(`${tool}__`))
        .flatMap(([, numbers]) => numbers.map((piece) => itemAt(pieces.tokens, piece)))
        .filter((tokens) => tokens > CAP)
        .map((tokens) => ({ tokens, sessionId }));
    });
    if (large.length < LEAST_CAPPED) return [];
    const largest = large.reduce((most, it) => (it.tokens > most.tokens ? it : most));
    const candidate: Candidate = {
      kind: 'output-cap',
      key: tool,
      title: `Cap the output of ${label} at ${formatCount(CAP)} tokens`,
      evidence: [
        `${plural(large.length, 'result')} were larger, up to ${formatTokens(largest.tokens)} tokens, and every later call carried them.`,
      ],
      advice: 'The agent may take a further step to see what was cut, which the figure leaves out.',
      changes: [{ cap: { tool, tokens: CAP } }],
      fix: { kind: 'output-cap', tool, tokens: CAP },
      mostUsd: costOf(steps),
      isTradeOff: true,
      sessionId: largest.sessionId,
    };
    return candidate;
  });

export const earlierCompaction: Source = ({ steps }) => {
  const long = steps.filter(({ call }) => promptTokens(call) > COMPACT_AT);
  if (long.length === 0) return [];
  const peak = long.reduce((most, it) =>
    promptTokens(it.call) > promptTokens(most.call) ? it : most,
  );
  const candidate: Candidate = {
    kind: 'compaction',
    key: '',
    title: `Compact at ${formatTokens(COMPACT_AT)} tokens`,
    evidence: [
      `${plural(long.length, 'call')} in ${plural(sessionCountOf(long), 'session')} carried more, up to ${formatTokens(promptTokens(peak.call))} tokens.`,
    ],
    advice: 'A summary loses detail, so the agent may read some files again.',
    changes: [{ compactAt: COMPACT_AT }],
    fix: { kind: 'compaction', tokens: COMPACT_AT },
    mostUsd: costOf(long),
    isTradeOff: true,
    sessionId: peak.digest.sessionId,
  };
  return [candidate];
};
