import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCodeTranscripts } from '../../src/clients/opencode/transcripts';
import { nothingSkipped } from '../../src/model/transcript';
import { byPrompt, createSandbox, openCode, outputOf } from '../support/agents';
import type { ModelRequest } from '../support/model-server';
import { promptsOf, purposesOf, servedUsage, toolOutcomesOf, Tracing } from '../support/tracing';

const PROMPT = 'Tidy up the garden shed';
const TASK = 'Count the flower pots';
const tracing = new Tracing();

const isForTitle = ({ body }: ModelRequest) => /title generator/i.test(JSON.stringify(body.system));

async function callCountIn(home: string): Promise<number> {
  const file = join(home, '.local/share/opencode/opencode.db');
  const keys = [];
  for await (const { key } of openCodeTranscripts.open(file, nothingSkipped()).readOn([file]))
    keys.push(key);
  return keys.length;
}

test('OpenCode is traced with its subagent, title call and compaction', async () => {
  const sandbox = createSandbox();
  const task = { description: 'Count', prompt: TASK, subagent_type: 'explore' };
  const nearlyFull = { input: 990_000 };
  const steps = byPrompt({
    [PROMPT]: [
      { toolCalls: [{ id: 'toolu_task', name: 'task', input: task }] },
      {
        toolCalls: [{ name: 'bash', input: { command: 'ls', description: 'List' } }],
        usage: nearlyFull,
      },
      { text: 'Done.' },
    ],
    [TASK]: [
      { toolCalls: [{ name: 'read', input: { filePath: 'pots.txt' } }] },
      { text: 'No list.' },
    ],
  });
  const countsMidway: number[] = [];
  tracing.model.play(async (request) => {
    if (request.tools.length > 0) return steps(request);
    // While it runs, its latest rows are in the database's log alone.
    if (!isForTitle(request)) countsMidway.push(await callCountIn(sandbox.home));
    return { text: 'In brief.' };
  });

  outputOf(
    await sandbox.run(openCode({ prompt: PROMPT, baseUrl: tracing.engine.baseUrl('anthropic') })),
  );

  const detail = await tracing.onlySession();
  expect(detail.session).toMatchObject({
    client: 'OpenCode',
    title: 'In brief.',
    workspace: sandbox.workspace,
    usage: servedUsage(tracing.model.generations),
    unpricedCalls: 0,
  });
  expect(detail.agents).toMatchObject([
    { name: 'main' },
    {
      name: 'explore',
      description: 'Count',
      parentId: detail.agents[0]?.id,
      spawnedBy: 'toolu_task',
    },
  ]);
  expect(purposesOf(detail).filter((purpose) => purpose !== 'step')).toEqual([
    'title',
    'compaction',
  ]);
  expect(toolOutcomesOf(detail).slice(0, 2)).toEqual(['task ok', 'read error']);
  expect(promptsOf(detail)).toEqual([PROMPT]);
  const [{ session }] = await tracing.sameFromTranscripts(sandbox.home);
  const saved = tracing.model.generations.filter(({ request }) => !isForTitle(request));
  expect(session.usage).toEqual(servedUsage(saved));
  expect(countsMidway).toEqual([4]);
});
