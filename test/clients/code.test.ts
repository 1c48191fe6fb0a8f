import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import type { Blame, RangeCost } from '../../src/model/code';
import {
  agentCall,
  byPrompt,
  claudeCode,
  codex,
  createSandbox,
  geminiCli,
  openCode,
  outputOf,
} from '../support/agents';
import { Repository } from '../support/code/repository';
import { CLI, startTestEngine } from '../support/engine';
import type { ModelReply, ScriptedToolCall } from '../support/model-server';
import { Tracing } from '../support/tracing';

const CLIENTS = ['claude', 'codex', 'gemini', 'opencode'];
const tracing = new Tracing();

const mark = (client: string) => `// Room for ${client}`;
const codeOf = (client: string) => `export const ${client}Price = lookUp('${client}');`;
/** Each client first fails to write this, and a person then types it. */
const MINE = 'export const discount = chosenBy(person);';

function steps(...uses: ScriptedToolCall[]): ModelReply[] {
  return [
    ...uses.map((use) => ({ text: 'The price is missing.', toolCalls: [use] })),
    { text: 'Done.' },
  ];
}

test('the lines of all four agents name their prompts, and their commit has their cost', async () => {
  const sandbox = createSandbox();
  const files = { 'prices.js': `${CLIENTS.map(mark).join('\n')}\n` };
  const repository = Repository.create(files, undefined, sandbox.workspace);
  repository.git('switch', '--create', 'prices');
  const path = repository.pathOf('prices.js');

  const both = (client: string, edit: (old: string, next: string) => ScriptedToolCall) => [
    edit('no such line', MINE),
    edit(mark(client), codeOf(client)),
  ];
  const patch = (old: string, next: string) =>
    `*** Begin Patch\n*** Update File: prices.js\n@@\n-${old}\n+${next}\n*** End Patch`;
  const script = byPrompt({
    'Hand it over': steps(agentCall('general-purpose', 'Price', 'Do the job')),
    'Do the job': steps(
      { name: 'Read', input: { file_path: path } },
      ...both('claude', (old_string, new_string) => ({
        name: 'Edit',
        input: { file_path: path, old_string, new_string },
      })),
    ),
    'Patch it': steps(
      ...both('codex', (old, next) => ({
        name: 'exec',
        input: `text(await tools.apply_patch(${JSON.stringify(patch(old, next))}));`,
      })),
    ),
    'Replace it': steps(
      ...both('gemini', (old_string, new_string) => ({
        name: 'replace',
        input: { file_path: 'prices.js', instruction: 'Price', old_string, new_string },
      })),
    ),
    'Edit it': steps(
      { name: 'read', input: { filePath: path } },
      ...both('opencode', (oldString, newString) => ({
        name: 'edit',
        input: { filePath: path, oldString, newString },
      })),
    ),
  });
  tracing.model.play((request) =>
    request.tools.length > 0 || request.dialect === 'openai-responses'
      ? script(request)
      : { text: '{}' },
  );

  const { engine } = tracing;
  const { home } = sandbox;
  for (const invocation of [
    claudeCode({ prompt: 'Hand it over', baseUrl: engine.baseUrl('anthropic') }),
    codex(home, {
      prompt: 'Patch it',
      baseUrl: engine.baseUrl('openai'),
      args: ['--sandbox', 'danger-full-access'],
    }),
    geminiCli(home, { prompt: 'Replace it', baseUrl: engine.baseUrl('gemini'), args: ['--yolo'] }),
    // OpenAI's format has no flag for a tool that failed.
    openCode({
      prompt: 'Edit it',
      model: 'openai/gpt-4.1',
      env: { OPENAI_BASE_URL: engine.baseUrl('openai') },
    }),
  ]) {
    outputOf(await sandbox.run(invocation));
  }
  expect(repository.read('prices.js')).toBe(`${CLIENTS.map(codeOf).join('\n')}\n`);
  repository.write('prices.js', `${MINE}\n${repository.read('prices.js')}`);
  repository.commit('Add prices');
  const sessions = (await tracing.sessions()).map(({ session }) => session);
  expect(sessions.map(({ branches }) => branches)).toEqual(CLIENTS.map(() => ['prices']));

  async function tracepane(...args: string[]): Promise<string> {
    const options = { cwd: repository.folder, env: sandbox.env };
    return (
      await promisify(execFile)(
        process.execPath,
        [CLI, ...args, '--data-dir', engine.dataDir],
        options,
      )
    ).stdout;
  }
  const { lines, edits } = JSON.parse(await tracepane('blame', 'prices.js', '--json')) as Blame;
  expect(lines.map(({ line, prompt }) => `${line} ${prompt}`)).toEqual([
    '2 Hand it over',
    '3 Patch it',
    '4 Replace it',
    '5 Edit it',
  ]);
  expect(edits[0]).toMatchObject({
    subagent: 'general-purpose',
    reasoning: 'The price is missing.',
  });

  const fromTranscripts = await startTestEngine({
    env: { HOME: home, TRACEPANE_TRANSCRIPTS: 'on' },
  });
  await fromTranscripts.settled();
  const body = JSON.stringify({ path, text: repository.read('prices.js') });
  const past = await fromTranscripts.api<Blame>('/api/code/blame', { method: 'POST', body });
  await fromTranscripts.stop();
  expect(past.lines.map(({ line, prompt }) => [line, prompt])).toEqual(
    lines.map(({ line, prompt }) => [line, prompt]),
  );
  expect(past.edits.map(({ branch }) => branch)).toEqual(['prices', 'prices', null, null]);

  const cost = JSON.parse(await tracepane('cost', 'main..HEAD', '--json')) as RangeCost;
  expect(cost.costUsd).toBeCloseTo(
    sessions.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0),
    9,
  );
  expect(await tracepane('cost')).toMatch(/^main\.\.HEAD: \S+ for 4 turns in 1 commit\.$/m);
});

test('calls follow Claude Code into a worktree and out again', async () => {
  const sandbox = createSandbox();
  const { folder } = Repository.create({ 'README.md': 'A shop.\n' }, undefined, sandbox.workspace);
  const moves = steps(
    { name: 'EnterWorktree', input: { name: 'side' } },
    { name: 'ExitWorktree', input: { action: 'keep' } },
  );
  tracing.model.play(byPrompt({ 'Work aside': moves }));

  outputOf(
    await sandbox.run(
      claudeCode({ prompt: 'Work aside', baseUrl: tracing.engine.baseUrl('anthropic') }),
    ),
  );

  const { session, calls } = await tracing.onlySession();
  expect(calls.filter(({ kind }) => kind === 'step').map(({ branch }) => branch)).toEqual([
    'main',
    'worktree-side',
    'main',
  ]);
  expect(session).toMatchObject({
    repository: folder,
    worktrees: [folder, `${folder}/.claude/worktrees/side`],
  });
});
