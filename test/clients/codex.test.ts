import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test, vi } from 'vitest';
import {
  codex,
  CODEX_QUIET_ARGS,
  createSandbox,
  OPENAI_KEY,
  openTerminal,
  outputOf,
  runCodex,
  tracedSubagentTree,
  writeFile,
} from '../support/agents';
import type { ModelReply, ModelRequest, Script, ScriptedToolCall } from '../support/model-server';
import { promptsOf, purposesOf, servedUsage, toolOutcomesOf, Tracing } from '../support/tracing';
import { importTranscripts } from '../support/transcripts';

const PROMPT = 'Tidy up the garden shed';
const DONE = { text: 'Done.' };

function script(id: string, code: string): ModelReply {
  return { toolCalls: [{ id, name: 'exec', input: code }] };
}

function collaborate(name: string, input: ScriptedToolCall['input'], id?: string): ModelReply {
  return { toolCalls: [{ id, name, namespace: 'collaboration', input }] };
}

/** A child inherits its parent's history, so each thread's replies are counted here. */
function byThread(repliesFor: (request: ModelRequest) => ModelReply[]): Script {
  const remaining = new Map<unknown, ModelReply[]>();
  return (request) => {
    const thread = request.headers['thread-id'];
    if (!remaining.has(thread)) remaining.set(thread, repliesFor(request));
    return remaining.get(thread)!.shift() ?? DONE;
  };
}

function nestedSubagents(): Script {
  const delegate = (name: string, message: string) => [
    collaborate('spawn_agent', { task_name: name, message }, `call_${name}`),
    collaborate('wait_agent', {}),
  ];
  return byThread(({ lastUserText }) => {
    if (lastUserText.endsWith('Count the pots')) return [];
    if (lastUserText.endsWith('Sort the shelves')) return delegate('pots', 'Count the pots');
    const failing = script('call_list', 'text(await tools.exec_command({cmd: "ls missing"}))');
    return [failing, ...delegate('shelves', 'Sort the shelves')];
  });
}

describe.each([
  ['a WebSocket', true],
  ['HTTP', false],
])('Codex over %s', (_transport, webSockets) => {
  const tracing = new Tracing({ webSockets });

  test.each(['metered', 'subscription'])(
    'its subagent tree is traced on %s billing',
    async (billing) => {
      const sandbox = createSandbox();
      const { model, engine } = tracing;
      model.play(nestedSubagents());
      const chatGptUrl = billing === 'subscription' ? model.url : undefined;

      const own = await runCodex(sandbox, {
        prompt: PROMPT,
        baseUrl: engine.baseUrl('openai'),
        chatGptUrl,
      });

      const detail = await tracing.onlySession();
      const steps = detail.calls.filter(({ kind }) => kind === 'step');
      const pots = { name: 'pots', spawnedBy: 'call_pots', children: [] };
      expect(tracedSubagentTree(detail.agents)).toEqual([
        { name: 'shelves', spawnedBy: 'call_shelves', children: [pots] },
      ]);
      expect(detail.session).toMatchObject({
        client: 'Codex',
        title: PROMPT,
        workspace: sandbox.workspace,
        usage: servedUsage(model.generations),
      });
      expect(detail.agents[0]?.usage).toMatchObject({
        output: own.usage.output_tokens,
        cacheRead: own.usage.cached_input_tokens,
      });
      expect(promptsOf(detail)).toEqual([PROMPT]);
      expect(purposesOf(detail).includes('prewarm')).toBe(webSockets);
      expect(steps).toMatchObject(
        Array(8).fill({ billing, outcome: 'ok', turnId: detail.turns[0]?.id }),
      );
      expect(detail.toolCalls).toHaveLength(5);
      expect(detail.toolCalls.filter(({ status }) => status !== 'ok')).toMatchObject([
        { id: 'call_list', target: 'ls missing', status: 'error' },
      ]);
      const [{ session }] = await tracing.sameFromTranscripts(sandbox.home);
      expect(session).toMatchObject({ transcriptCalls: 8, missing: [] });
    },
  );

  test('subagents that one script spawns by id all stand under it', async () => {
    const spawnBoth = `
      for (const message of ["Sort the shelves", "Count the pots"]) {
        const agent = await tools.multi_agent_v1__spawn_agent({ message });
        text(agent);
        await tools.multi_agent_v1__wait_agent({ targets: [agent.agent_id] });
      }`;
    tracing.model.play(
      byThread(({ headers }) =>
        headers['x-openai-subagent'] ? [] : [script('call_spawn', spawnBoth)],
      ),
    );

    const baseUrl = tracing.engine.baseUrl('openai');
    const sandbox = createSandbox();
    await runCodex(sandbox, { prompt: PROMPT, baseUrl, args: ['--model=gpt-5.6-luna'] });

    const detail = await tracing.onlySession();
    const child = { parentId: detail.agents[0]?.id, spawnedBy: 'call_spawn' };
    expect(detail.agents.slice(1)).toMatchObject([
      { ...child, description: 'Sort the shelves' },
      { ...child, description: 'Count the pots' },
    ]);
    expect(toolOutcomesOf(detail)).toEqual(['exec ok']);
    expect(promptsOf(detail)).toEqual([PROMPT]);
    expect(detail.session.unpricedCalls).toBe(0);
    await tracing.sameFromTranscripts(sandbox.home);
  });

  test('the interactive client’s title call and compaction are part of its session', async () => {
    const sandbox = createSandbox();
    const { model, engine } = tracing;
    const trust = `[projects.${JSON.stringify(sandbox.workspace)}]\ntrust_level = "trusted"\n`;
    writeFile(join(sandbox.home, '.codex/config.toml'), trust);
    writeFile(join(sandbox.home, '.codex/auth.json'), {
      auth_mode: 'apikey',
      OPENAI_API_KEY: OPENAI_KEY,
    });
    model.play(({ body, lastUserText }) => {
      const wantsTitle = JSON.stringify(body.text).includes('title');
      return {
        text: wantsTitle ? '{"title":"Shed"}' : `Finished: ${lastUserText.split(' ').at(-1)}.`,
      };
    });

    const args = [
      ...CODEX_QUIET_ARGS,
      '-c',
      `openai_base_url="${engine.baseUrl('openai')}"`,
      PROMPT,
    ];
    const terminal = await openTerminal(sandbox, { command: 'codex', args, env: {} });
    await terminal.shows('Finished: shed.');
    await vi.waitFor(
      async () => expect((await tracing.sessions()).flatMap(purposesOf)).toContain('title'),
      30_000,
    );
    await terminal.enter('/compact');
    await terminal.shows('compacted');
    await terminal.enter('And the attic');
    // Codex shows a reply before it saves it.
    const rollouts = join(sandbox.home, '.codex/sessions');
    await vi.waitFor(() => {
      const files = globSync('**/*.jsonl', { cwd: rollouts, absolute: true });
      const saved = files.map((file) => readFileSync(file, 'utf8')).join('');
      expect(saved).toMatch(/"task_complete".*Finished: attic/);
    }, 30_000);
    await terminal.close();

    const detail = await tracing.onlySession();
    // It opens a WebSocket for each, or tries to.
    const handshakes = ['prewarm', 'GET /v1/responses'];
    const purposes = purposesOf(detail).filter((purpose) => !handshakes.includes(purpose));
    expect(purposes.sort()).toEqual(['compaction', 'step', 'step', 'title']);
    expect(detail.agents).toHaveLength(1);
    expect(detail.session.title).toBe('Shed');
    expect(promptsOf(detail)).toEqual([PROMPT, 'And the attic']);
    const story = (await tracing.conversation(detail)).filter(({ type }) => type !== 'injected');
    expect(story.map(({ type }) => type).join(' ')).toBe('prompt reply compaction prompt reply');
    await tracing.sameFromTranscripts(rollouts);
  });
});

describe('Codex past its shim', () => {
  const tracing = new Tracing({ webSockets: false });

  test('a captured run that is resumed and forked counts each call once, with its quota', async () => {
    const sandbox = createSandbox();
    const { model, engine } = tracing;
    const headers = {
      'x-codex-primary-used-percent': '12',
      'x-codex-primary-window-minutes': '300',
    };
    model.play(() => ({ ...DONE, headers }));
    const options = { prompt: PROMPT, baseUrl: engine.baseUrl('openai'), chatGptUrl: model.url };
    const { threadId } = await runCodex(sandbox, options);
    headers['x-codex-primary-used-percent'] = '34';
    for (const [verb, prompt] of [
      ['resume', 'And the attic'],
      ['fork', 'And the cellar'],
    ]) {
      const run = codex(sandbox.home, { ...options, prompt, baseUrl: `${model.url}/v1` });
      run.args.splice(-1, 0, verb, threadId);
      outputOf(await sandbox.run(run));
    }

    await importTranscripts(engine, sandbox.home);

    const [resumed, fork] = await tracing.sessions();
    expect(promptsOf(resumed)).toEqual([PROMPT, 'And the attic']);
    expect([...resumed.calls, ...fork.calls].filter(({ kind }) => kind === 'step')).toMatchObject(
      ['wire', 'transcript', 'transcript'].map((source, at) => {
        return { source, billing: 'subscription', usage: servedUsage([model.generations[at]]) };
      }),
    );
    expect(await engine.api(`/api/calls/${fork.calls[0].id}`)).toMatchObject({
      missing: [],
      messageCount: 6,
    });
    expect(await engine.api('/api/quota')).toMatchObject({
      limits: [{ name: '5-hour', used: 0.34 }],
    });
  });
});
