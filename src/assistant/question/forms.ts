import { errorsBy, failuresOfBothKinds, rateLimits } from '../answers/errors';
import { latency, sessionsByLength } from '../answers/latency';
import { quota, sessionState } from '../answers/now';
import type { Answerer } from '../answers/parts';
import { savings } from '../answers/savings';
import { costliestSteps, ranking, series, type Dimension } from '../answers/spend';
import { costBySubject, onOtherModel, whatIf } from '../answers/subjects';
import { toolFailures, toolLatency, toolTokens, toolUse } from '../answers/tools';
import { waste, why } from '../answers/why';
import type { NameKey } from './qualifiers';

export type Slot = NameKey | 'period' | 'session' | 'call';

/** One question that can be computed. */
export interface Form {
  /** How it is offered, and how an answer says what was read. */
  question: string;
  /** Other ways to ask it, one a line. `(a|b)` is a choice, `[a]` is optional, and `#` a count. */
  wordings: string;
  answer: Answerer;
  /** What may narrow it. A question that is narrowed in any other way is not this one. */
  takes: Slot[];
  /** A `tool` or a `model` must be named. With no `session` open, it is about the latest. */
  needs?: 'tool' | 'model' | 'session';
}

const SESSIONS: Slot[] = ['period', 'client', 'workspace'];
const HISTORY: Slot[] = [...SESSIONS, 'model'];
const CALLS: Slot[] = [...HISTORY, 'session'];
const PROFILE: Slot[] = [...SESSIONS, 'session'];
const TOOLS: Slot[] = [...PROFILE, 'tool'];

const TOP = '[top] [#]';
const COST = '(cost|spend)';
const CALL = '[model|api] calls';
const RUN = '(sessions|runs)';

function form(question: string, answer: Answerer, takes: Slot[], needs?: Form['needs']) {
  return (raw: TemplateStringsArray, ...parts: string[]): Form => {
    return { question, answer, takes, needs, wordings: String.raw({ raw }, ...parts) };
  };
}

const costliest = (noun: string) => `
  ${TOP} most expensive ${noun}
  top [#] ${noun} [by ${COST}]
  [#] ${noun} [that] (${COST} most [money]|most expensive|by ${COST}|with highest ${COST})`;
const costBy = (noun: string) => `
  [how much|break down|average] ${COST} [breakdown] (by|[on|for|of] each) ${noun}
  [how much] each ${noun} ${COST}`;

const rankings = (by: Dimension, takes: Slot[], name = `${by}s`, noun = name) => [
  form(`Which ${name} cost the most?`, ranking(by, 'cost'), takes)`
    ${costliest(noun)} ${costBy(noun)}`,
  form(`Which ${name} used the most tokens?`, ranking(by, 'tokens'), takes)`
    ([how many] tokens [used]|usage) by ${noun}
    ${TOP} ${noun} (by|with most|[that] used most) tokens`,
  form(`Which ${name} made the most calls?`, ranking(by, 'calls'), takes)`
    [how many] ${CALL} by ${noun}
    ${TOP} (${noun} (by|[with] most) ${CALL}|most used ${noun}|${noun} used [most])`,
];

const overTime = (step: Dimension, adjective: string) => [
  form(`What did I spend per ${step}?`, series(step, 'cost'), HISTORY)`${costBy(step)}
    [average] ${adjective} ${COST}`,
  form(`How many tokens did I use per ${step}?`, series(step, 'tokens'), HISTORY)`
    (${adjective} (tokens [used]|usage)|([how many] tokens [used]|usage) by ${step})`,
  form(`Which ${step} cost the most?`, ranking(step, 'cost'), HISTORY)`${costliest(step)}`,
];

export const SPEND = form('What did I spend?', ranking('model', 'cost', 'Spend'), [
  ...CALLS,
  'call',
])`
  [how much [money]] [total] ${COST}`;

/** Where two fit equally well, the earlier is taken or offered. */
export const FORMS: Form[] = [
  SPEND,
  form('Where did the money go?', why, [...PROFILE, 'call'], 'session')`
    why (cost so much|[so] expensive|${COST} so (high|much))
    (where [all] (money|tokens|quota) go|why quota vanish)
    [a] ${COST} breakdown`,
  form('What was wasted?', waste(), PROFILE)`
    [how much [money]|any] (waste|findings)`,
  form('How can I spend less?', savings, ['workspace'])`
    [any] savings
    how can (save money|spend less|make cheaper|(cut|reduce) costs)`,
  form('Which subjects cost the most?', costBySubject, PROFILE)`
    ${costliest('subjects')} ${costBy('subjects')}`,
  form('What if the cache lasted an hour?', (asked) => whatIf(asked, { cacheTtl: '1h' }), PROFILE)`
    (if|[how much] would cost with [a]) (1h|1-hour|hour) cache`,
  form(
    'What if the cache lasted five minutes?',
    (asked) => whatIf(asked, { cacheTtl: '5m' }),
    PROFILE,
  )`
    (if|[how much] would cost with [a]) (5m|5-minute) cache`,
  form('What would it have cost?', onOtherModel, [...PROFILE, 'model'], 'model')`
    [how much] would [everything] cost
    if [only] (used|switched to)`,
  ...rankings('session', HISTORY, 'sessions', RUN),
  ...rankings('model', CALLS),
  form('Which steps cost the most?', costliestSteps, CALLS)`${costliest(CALL)}`,
  form('How many tokens did I use?', ranking('model', 'tokens', 'Tokens'), [...CALLS, 'call'])`
    [how many|total] tokens [used]
    cache hit rate`,
  form('How many calls did I make?', ranking('model', 'calls', 'Calls'), CALLS)`
    (how many|number of) ${CALL} [made]`,
  form('How many sessions did I have?', ranking('session', 'cost', 'Sessions'), HISTORY)`
    (how many|number of) ${RUN} [run]`,
  form('Which sessions wasted the most?', waste(), SESSIONS)`
    ${TOP} (${RUN} wasted most [money]|most wasteful ${RUN})`,
  form('Why did the cache miss?', waste('cache-miss'), PROFILE, 'session')`[any] cache misses`,
  form('How much of my quota have I used?', quota(), [])`
    [how much [of]] quota [used|left]
    when (quota|limit) reset`,
  ...['weekly', '5-hour'].map(
    (window) => form(`How much of my ${window} quota have I used?`, quota(window), [])`
      [how much [of]] ${window} (quota|limit) [used|left]
      when ${window} (quota|limit) reset`,
  ),
  form('Is it waiting for me?', sessionState, ['session'], 'session')`
    [still] (waiting [for]|running|working|finished|done)`,
  form('How long did it take?', sessionState, ['session', 'call'], 'session')`how long [run]`,
  form('Did anything fail?', failuresOfBothKinds, PROFILE)`([any|how many] errors|go wrong)`,
  form('What is the error rate?', errorsBy('model'), CALLS)`
    [any|how many] (errors|failed calls|calls failed)
    (errors [rate] by model|model fails most|model most errors)`,
  form('Am I being rate limited?', rateLimits, CALLS)`
    [getting] (rate limited|rate-limited)
    (any|how many) 429s [get]`,
  form('Which sessions had the most failed calls?', errorsBy('session'), HISTORY)`
    (${RUN} [with] most errors|errors by session)`,
  form('Which tools are used most?', toolUse, TOOLS)`
    (${TOP} most used tools|top [#] tools|tools [get] (used|called) most [often])
    [how many] tool (calls|usage)`,
  form('Which tools fail?', toolFailures, TOOLS)`
    tool [calls] [keep] fail [most] [often|rate]
    [any|how many] (failed tools [calls]|tool [calls] errors)`,
  form('Which tools are slowest?', toolLatency, TOOLS)`
    (${TOP} slowest tools|tool (latency|takes longest|takes most time))`,
  form('Which tools return the most tokens?', toolTokens, TOOLS)`tokens by tool`,
  form('How many calls were there?', toolUse, TOOLS, 'tool')`how (often|many times) (called|used)`,
  form('How many failures were there?', toolFailures, TOOLS, 'tool')`
    [any|how often|how many [times|calls]] errors [rate]`,
  form('How long do calls take?', toolLatency, TOOLS, 'tool')`(how (long take|fast|slow)|latency)`,
  form('How slow are the calls?', latency('slowest'), [...CALLS, 'call'])`
    [average|median|p95] (latency|response time|time to first token|ttft)
    (${TOP} slowest ${CALL}|how (fast|slow) [${CALL}]|tokens per second)`,
  form('Which model is fastest?', latency('fastest'), CALLS)`(fastest model|latency by model)`,
  form('Which model is slowest?', latency('slowest'), CALLS)`slowest model`,
  form('Which sessions were the longest?', sessionsByLength('Longest'), HISTORY)`
    ${TOP} ((longest|slowest) ${RUN}|${RUN} took longest)`,
  form('Which sessions were the shortest?', sessionsByLength('Shortest'), HISTORY)`
    ${TOP} ((shortest|fastest|quickest) ${RUN}|${RUN} (fastest|quickest))`,
  ...overTime('day', 'daily'),
  ...overTime('week', 'weekly'),
  ...overTime('month', 'monthly'),
  ...rankings('subagent', CALLS),
  ...rankings('workspace', HISTORY, 'projects'),
  ...rankings('client', HISTORY),
];
