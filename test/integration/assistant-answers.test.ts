import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Api } from '../../src/api/client';
import { computeAnswer, EXAMPLES, type Setting } from '../../src/assistant/answer';
import { readQuestion } from '../../src/assistant/question';
import { FORMS } from '../../src/assistant/question/forms';
import { TOOLS } from '../../src/assistant/tools';
import type { Section } from '../../src/assistant/section';
import type { Latency } from '../../src/model/analytics';
import { formatDuration } from '../../src/model/format';
import { type AskedHistory, LEAKED_TOKEN, startAskedHistory } from '../support/asked-history';
import { connectProvider } from '../support/chat-provider';

let recorded: AskedHistory;
beforeAll(async () => void (recorded = await startAskedHistory()));
afterAll(() => recorded.stop());

const inDear = () => ({ sessionId: recorded.dear.sessionId });
const figuresOf = ({ rows }: Section) => rows.map(({ label, figure }) => `${label}: ${figure}`);

async function ask(text: string, open: Setting['open'] = {}): Promise<Section[]> {
  const api = new Api(async ({ path }) => {
    const response = await recorded.engine.fetch(path);
    return { status: response.status, body: await response.text() };
  });
  const question = readQuestion(text, {
    recorded: await api.get('/api/filter-values'),
    now: new Date(),
  });
  return (await computeAnswer(question!, { api, open, workspace: null })).sections;
}

describe('a computed answer', () => {
  it.each([
    [
      'what did I spend in the last 2 hours',
      '$0.95 for 5 calls in 2 sessions',
      ['claude-sonnet-4-5: $0.84', 'claude-haiku-4-5: $0.11'],
    ],
    ['spend on haiku', '$0.11 for 1 call', ['claude-haiku-4-5: $0.11']],
    [
      'spend on claude',
      '$0.95 for 5 calls',
      ['claude-sonnet-4-5: $0.84', 'claude-haiku-4-5: $0.11'],
    ],
    ['What would it have cost on haiku?', '$0.39', []],
    ['what did I spend last year', 'No calls were recorded', []],
    [
      'which model used the most tokens',
      '370k tokens',
      ['claude-sonnet-4-5: 268k', 'claude-haiku-4-5: 102k'],
    ],
    ['top 1 sessions', '$0.95', ['Fix the build: $0.84']],
    ['the two dearest steps', '$0.95', ['The registry refuses us.: $0.35', 'Bash: $0.32']],
    ['tool usage', '2 tool calls · 1 failed (50%)', ['Bash: 1', 'Read: 1']],
    ['which tools fail', '1 failed', ['Bash: 1 of 1']],
    ['am I being rate limited?', '1 call got status 429', ['Slow down: 429']],
    ['How much of my weekly quota have I used?', 'No provider has reported a weekly limit', []],
    ['Is it waiting for me?', 'It is waiting for you', []],
    ['error rate', '1 of 5 calls failed (20%) · 429 ×1', ['claude-sonnet-4-5: 1 of 4 calls']],
  ])('to %j', async (text, summary, figures) => {
    const [section] = await ask(text);
    expect(section!.summary).toContain(summary);
    expect(figuresOf(section!)).toEqual(figures);
  });

  it('is of the open session, unless the question reaches further', async () => {
    const open = { sessionId: recorded.cheap.sessionId };
    expect((await ask('how much did it cost?', open))[0]!.summary).toMatch(/^\$0\.11 /);
    expect((await ask('total cost overall', open))[0]!.summary).toMatch(/^\$0\.95 /);
  });

  it('gives the latency that Analytics gives', async () => {
    const { durationMs } = await recorded.engine.api<Latency>('/api/analytics/latency');
    const [latency, slowest] = await ask('latency');
    expect(latency!.summary).toContain(`Whole call: median ${formatDuration(durationMs!.median)}`);
    expect(slowest!.rows).toHaveLength(4);
  });

  it("explains a cost with the profiler's sources and findings, and links to them", async () => {
    const [sources, findings] = await ask('why did this cost so much?', inDear());
    expect(sources!.summary).toMatch(/^\$0\.84 for 4 calls/);
    const log = sources!.rows.find(({ label }) => label.includes('build.log'));
    expect(log?.place).toEqual({ view: 'session', ...inDear(), toolCallId: 'toolu_read' });
    const { findings: found } = await recorded.engine.api<{ findings: { title: string }[] }>(
      `/api/sessions/${recorded.dear.sessionId}/findings`,
    );
    expect(found).not.toEqual([]);
    expect(findings!.rows.map(({ label }) => label)).toEqual(
      found.slice(0, 5).map(({ title }) => title),
    );
  });

  it('ranks sessions by what they wasted, and by their length from either end', async () => {
    const titles = async (text: string) => (await ask(text))[0]!.rows.map(({ label }) => label);
    expect(await titles('Which session wasted the most?')).toEqual(['Fix the build']);
    expect((await titles('longest sessions'))[0]).toBe('Fix the build');
    expect((await titles('What was my fastest session?'))[0]).toMatch(/^Tidy/);
  });

  it('is not given for the session when a call was asked about', async () => {
    expect(await ask('what did this call cost', inDear())).toEqual([]);
  });

  it('prices the selected call', async () => {
    const [first] = (await recorded.dear.detail()).calls;
    const [section] = await ask('what did this call cost', { ...inDear(), callId: first!.id });
    expect(figuresOf(section!)).toEqual(['Fresh input (55k): $0.17', 'Output (1k): $0.015']);
  });

  it('exists for each question that is offered', async () => {
    const forms = FORMS.map(({ question, needs }) =>
      needs === 'tool'
        ? `Bash: ${question}`
        : needs === 'model'
          ? `${question} On haiku`
          : question,
    );
    for (const each of [...EXAMPLES, ...forms])
      expect(await ask(each, inDear()), each).not.toEqual([]);
  });
});

describe('tracepane ask', () => {
  it('prints a computed answer with links, and captured text as text', async () => {
    const { code, stdout } = await recorded.run('ask', 'dearest', 'sessions');
    expect(code).toBe(0);
    expect(stdout).toContain('Read as: Which sessions cost the most?');
    expect(stdout).toContain('- Fix the build: $0.84');
    expect(stdout).toContain(`${recorded.engine.url}/#/session/${recorded.dear.sessionId}`);
    expect(stdout).toContain('<img src=x>');
    expect(stdout).not.toContain('\u001b');
  });

  it('offers the nearest questions when it has no model', async () => {
    const { code, stdout, stderr } = await recorded.run('ask', 'What is the price of haiku?');
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toContain('What did I spend on haiku?');
  });

  it.each(['anthropic', 'openai'])('lets a model of %s look into the history', async (id) => {
    const { engine, model, run } = recorded;
    await connectProvider(engine, id, { baseUrl: model.url });
    const lookups = [
      { name: 'get_tool_call', input: { session: 'last', toolCall: 'toolu_test' } },
      { name: 'get_spend', input: { by: 'colour' } },
    ];
    const replies = [{ toolCalls: lookups }, { text: 'The token \u001b[2Jexpired.' }];
    model.play(() => replies.shift()!);
    const line = ['ask', `is ${LEAKED_TOKEN} the fix?`, '--session', 'last'];
    const { sent } = JSON.parse((await run(...line, '--dry-run', '--json')).stdout);
    expect(model.exchanges).toEqual([]);

    const { code, stdout, stderr } = await run(...line);
    expect([code, stdout]).toEqual([0, 'The token  [2Jexpired.\n']);
    expect(stderr).toMatch(/scripted-small at 127.0.0.1[^]*Looking up get_tool_call/);
    const { body, messages } = model.generations[1]!.request;
    expect(sent.system).toContain(`session ${recorded.dear.sessionId}`);
    for (const { name } of TOOLS) expect(JSON.stringify(body.tools)).toContain(`"${name}"`);
    const [found, refused] = messages.flatMap(({ toolResults }) => toolResults);
    expect(found!.text).toContain('E401 with ghp_****');
    expect(refused!.text).toMatch(/^Error: .*expected one of "model"/);
    expect(JSON.stringify([body, sent])).not.toContain(LEAKED_TOKEN);
  });

  it('ends a model that never stops looking', async () => {
    recorded.model.play(() => ({ toolCalls: [{ name: 'list_sessions', input: {} }] }));
    const { code, stderr } = await recorded.run('ask', 'anything odd?');
    expect([code, stderr]).toEqual([1, expect.stringContaining('no answer after 20 look-ups')]);
  });
});
