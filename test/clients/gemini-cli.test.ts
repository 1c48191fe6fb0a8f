import { expect, test } from 'vitest';
import { byPrompt, createSandbox, geminiCli, inOrder, outputOf } from '../support/agents';
import { promptsOf, purposesOf, servedUsage, toolOutcomesOf, Tracing } from '../support/tracing';

const PROMPT = 'Tidy up the garden shed';
const TASK = 'Count the flower pots';
const tracing = new Tracing();

test('Gemini CLI is traced with its subagent, though it sends no ids', async () => {
  const sandbox = createSandbox();
  const invoke = { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: TASK } };
  const complete = { name: 'complete_task', input: { result: { response: 'No list.' } } };
  tracing.model.play(
    byPrompt({
      [PROMPT]: [
        { thinking: 'Best delegated.', text: 'I will ask.', toolCalls: [invoke] },
        { text: 'Done.' },
      ],
      [TASK]: [
        { toolCalls: [{ name: 'read_file', input: { file_path: 'pots.txt' } }] },
        { toolCalls: [complete] },
      ],
    }),
  );

  const baseUrl = tracing.engine.baseUrl('gemini');
  outputOf(await sandbox.run(geminiCli(sandbox.home, { prompt: PROMPT, baseUrl })));

  const detail = await tracing.onlySession();
  expect(detail.session).toMatchObject({
    client: 'Gemini CLI',
    title: PROMPT,
    workspace: sandbox.workspace,
    status: 'waiting',
    usage: servedUsage(tracing.model.generations),
    unpricedCalls: 0,
  });
  expect(detail.agents).toMatchObject([
    { name: 'main' },
    {
      name: 'generalist',
      description: TASK,
      parentId: detail.agents[0]?.id,
      spawnedBy: detail.toolCalls[0]?.id,
    },
  ]);
  expect(toolOutcomesOf(detail)).toEqual([
    'invoke_agent ok',
    'read_file error',
    'complete_task ok',
  ]);
  expect(promptsOf(detail)).toEqual([PROMPT]);
  await tracing.sameFromTranscripts(sandbox.home);
});

test('its choice of a model is a side call, and a resumed chat goes on in its thread', async () => {
  const sandbox = createSandbox();
  const verdict = {
    reasoning: 'Simple.',
    model_choice: 'flash',
    complexity_reasoning: 'Simple.',
    complexity_score: 1,
  };
  tracing.model.play(({ stream }) => ({ text: stream ? 'Done.' : JSON.stringify(verdict) }));
  const options = { baseUrl: tracing.engine.baseUrl('gemini'), model: 'auto' };

  outputOf(await sandbox.run(geminiCli(sandbox.home, { ...options, prompt: PROMPT })));
  outputOf(
    await sandbox.run(
      geminiCli(sandbox.home, { ...options, prompt: 'And the attic', args: ['--resume=latest'] }),
    ),
  );

  const detail = await tracing.onlySession();
  expect(purposesOf(detail)).toEqual(['classifier', 'step', 'classifier', 'step']);
  expect(detail.agents).toHaveLength(1);
  expect(promptsOf(detail)).toEqual([PROMPT, 'And the attic']);
  await tracing.sameFromTranscripts(sandbox.home);
});

test('what it tells a model that repeats itself is no prompt', async () => {
  const sandbox = createSandbox();
  const baseUrl = tracing.engine.baseUrl('gemini');
  tracing.model.play(inOrder({ text: 'Swept. '.repeat(2000) }, { text: 'Done.' }));

  outputOf(await sandbox.run(geminiCli(sandbox.home, { baseUrl, prompt: PROMPT })));

  expect(tracing.model.generations[1]?.request.lastUserText).toContain('Potential loop');
  expect(promptsOf(await tracing.onlySession()).join('')).toBe(PROMPT);
});

test('the step after a compaction goes on in the same thread and turn', async () => {
  const sandbox = createSandbox();
  const baseUrl = tracing.engine.baseUrl('gemini');
  const list = { name: 'list_directory', input: { dir_path: '.' } };
  const steps = inOrder(
    { text: Array.from({ length: 2000 }, (_, shelf) => `Swept ${shelf}.`).join(' ') },
    { toolCalls: [list], usage: { input: 900_000 } },
    { text: 'Done.' },
  );
  const snapshot = { text: '<state_snapshot>The shed is swept.</state_snapshot>' };
  tracing.model.play((request) => (request.stream ? steps(request) : snapshot));

  outputOf(await sandbox.run(geminiCli(sandbox.home, { baseUrl, prompt: PROMPT })));
  outputOf(
    await sandbox.run(
      geminiCli(sandbox.home, { baseUrl, prompt: 'And the attic', args: ['--resume=latest'] }),
    ),
  );

  const detail = await tracing.onlySession();
  expect(purposesOf(detail)).toEqual(['step', 'step', 'compaction', 'compaction', 'step']);
  expect(detail.agents).toHaveLength(1);
  expect(promptsOf(detail)).toEqual([PROMPT, 'And the attic']);
  expect(toolOutcomesOf(detail)).toEqual(['list_directory ok']);
  const [{ session }] = await tracing.sameFromTranscripts(sandbox.home);
  expect(session.unknownUsageCalls).toBe(1);
});
