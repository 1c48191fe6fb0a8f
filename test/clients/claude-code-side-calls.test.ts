import { describe, expect, test, vi } from 'vitest';
import {
  bashCall,
  byPrompt,
  CLAUDE_CODE_ENV,
  inOrder,
  openTerminal,
  skipClaudeCodeOnboarding,
  type Environment,
} from '../support/agents';
import type { Script } from '../support/model-server';
import { promptsOf, purposesOf, servedUsage, toolOutcomesOf } from '../support/tracing';
import { ClaudeCodeTracing, HINT_MODES, PROMPT } from './claude-code-tracing';

const DONE = { text: 'Done.' };
const SUMMARY = { text: '<summary>The shed is half tidy.</summary>' };
const claude = new ClaudeCodeTracing();

const asksForSummary = (text: string) => text.includes('<summary>');

const interactiveScript: Script = ({ tools, lastUserText }) => {
  if (tools.length === 0) return { text: '{"title":"Shed"}' };
  if (lastUserText.includes('SUGGESTION MODE')) return { text: 'sweep the floor' };
  if (lastUserText.endsWith('what is a dibber')) return { text: 'A planting stick.' };
  return asksForSummary(lastUserText)
    ? SUMMARY
    : { text: `Finished: ${lastUserText.split(' ').at(-1)}.` };
};

async function openClaudeCode(env: Environment) {
  const { sandbox, engine, model } = claude;
  model.play(interactiveScript);
  skipClaudeCodeOnboarding(sandbox.home, sandbox.workspace);
  const terminal = await openTerminal(sandbox, {
    command: 'claude',
    args: [],
    env: { ...CLAUDE_CODE_ENV, ANTHROPIC_BASE_URL: engine.baseUrl('anthropic'), ...env },
  });
  await terminal.shows('❯');
  return terminal;
}

function recorded(purpose: string): Promise<void> {
  return vi.waitFor(
    async () => expect(purposesOf(await claude.onlySession())).toContain(purpose),
    30_000,
  );
}

describe.each(HINT_MODES)('Claude Code %s', (_mode, env) => {
  test('a web search is a side call, paid with its fee', async () => {
    const search = { name: 'WebSearch', input: { query: 'shed shelving' } };
    const found = () => ({ text: 'Shelves.', usage: { webSearches: 2 } });

    const detail = await claude.trace(
      byPrompt({ [PROMPT]: [{ toolCalls: [search] }, DONE] }, found),
      { env },
    );

    expect(purposesOf(detail)).toEqual(['step', 'web search', 'step']);
    expect(detail.toolCalls).toMatchObject([{ target: 'shed shelving', status: 'ok' }]);
    expect(promptsOf(detail)).toEqual([PROMPT]);
  });

  test("auto mode's classifier is a side call", async () => {
    const steps = inOrder({ toolCalls: [bashCall('node --eval 0')] }, DONE);
    const script: Script = (request) =>
      request.stream ? steps(request) : { text: '<severity>0</severity>' };
    const args = ['--permission-mode=auto'];

    const detail = await claude.trace(script, {
      args,
      env: { ...env, CLAUDE_CODE_AUTO_MODE_SERVER: '0' },
    });

    expect(purposesOf(detail)).toEqual(['step', 'classifier', 'step']);
    expect(toolOutcomesOf(detail)).toEqual(['Bash ok']);
    expect(detail.session.model).toBe(detail.calls[0]?.model);
  });

  test('a compaction in mid-turn keeps the turn, and lists each tool call once', async () => {
    const list = { toolCalls: [bashCall('ls')] };
    const nearlyFull = { ...list, usage: { input: 960_000 } };

    const detail = await claude.trace(inOrder(list, list, nearlyFull, SUMMARY, list, DONE), {
      env,
    });

    expect(purposesOf(detail)).toEqual(['step', 'step', 'step', 'compaction', 'step', 'step']);
    expect(promptsOf(detail)).toEqual([PROMPT]);
    expect(toolOutcomesOf(detail)).toEqual(Array(4).fill('Bash ok'));
    const story = (await claude.conversation(detail)).filter(({ type }) => type !== 'injected');
    expect(story.map(({ type }) => type).join(' ')).toBe(
      'prompt tool tool tool compaction tool reply',
    );
  });

  test('the interactive client’s side calls are counted, and kept out of the story', async () => {
    const terminal = await openClaudeCode({ ...env, CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' });
    await terminal.enter(PROMPT);
    await terminal.shows('Finished: shed.');
    await terminal.enter('Now the garage');
    await recorded('suggestion');
    await terminal.enter('/context');
    await terminal.shows('Free space');
    await terminal.enter('Then the cellar');
    await terminal.shows('Finished: cellar.');
    await terminal.enter('/compact');
    await terminal.shows('Compacted');
    await terminal.enter('And the attic');
    await terminal.shows('Finished: attic.');
    await terminal.enter('/btw what is a dibber');
    await terminal.shows('A planting stick.');
    await terminal.close();

    const detail = await claude.onlySession();
    const prompts = [PROMPT, 'Now the garage', 'Then the cellar', 'And the attic'];
    expect(new Set(purposesOf(detail))).toEqual(
      new Set(['title', 'step', 'suggestion', 'token count', 'compaction', 'side question']),
    );
    expect(promptsOf(detail)).toEqual(prompts);
    expect(detail.agents).toHaveLength(1);
    expect(detail.session).toMatchObject({
      title: 'Shed',
      usage: servedUsage(claude.model.generations),
    });
    const replies = (await claude.conversation(detail)).filter(({ type }) => type === 'reply');
    expect(replies).toHaveLength(prompts.length);
    await claude.expectSameFromTranscript(detail);
  });
});

test('after /clear a new session begins', async () => {
  const terminal = await openClaudeCode({});
  await terminal.enter(PROMPT);
  await terminal.shows('Finished: shed.');
  await recorded('title');
  await terminal.enter('/clear');
  await terminal.hides('Finished: shed.');
  await terminal.enter('Now the garage');
  await terminal.shows('Finished: garage.');

  // The call for the title may end after the reply.
  await vi.waitFor(async () => {
    const sessions = await claude.sessions();
    expect(sessions.map(({ session }) => session.title)).toEqual(['Shed', 'Shed']);
    expect(sessions.map(promptsOf)).toEqual([[PROMPT], ['Now the garage']]);
  }, 30_000);
  await terminal.close();
});
