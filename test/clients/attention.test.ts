import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import type { SessionDetail, SessionList } from '../../src/model/api';
import { call } from '../integration/engine/support';
import {
  bashCall,
  CLAUDE_CODE_ENV,
  claudeCode,
  CODEX_QUIET_ARGS,
  OPENAI_KEY,
  openTerminal,
  outputOf,
  skipClaudeCodeOnboarding,
  type Terminal,
} from '../support/agents';
import { Site } from '../support/launch/site';
import type { Script, ScriptedToolCall } from '../support/model-server';
import { toolOutcomesOf } from '../support/tracing';

const [ENTER, ESC, UP] = ['\r', '\x1b', '\x1b[A'];
const site = new Site();

/** Answers a prompt with the tools for its last word, and anything else with that word. */
function script(tools: Record<string, ScriptedToolCall[]>): Script {
  return ({ body, lastUserText }) => {
    const format = JSON.stringify([body.text, body.output_config]);
    if (format.includes('title')) return { text: '{"title":"Shed work"}' };
    const word = lastUserText.trim().split(' ').at(-1)!;
    return word in tools ? { toolCalls: tools[word] } : { text: `Finished: ${word}.` };
  };
}

/** Waits until the test's nth session is as expected, and gives it. */
function becomes(expected: object, nth = 0): Promise<SessionDetail> {
  return vi.waitFor(async () => {
    const { sessions } = await site.engine.api<SessionList>('/api/sessions?order=asc');
    const own = sessions.filter(({ workspace }) => workspace === site.sandbox.workspace);
    const detail = await site.engine.api<SessionDetail>(`/api/sessions/${own[nth]?.id}`);
    const asking = detail.toolCalls.find(({ id }) => id === detail.session.attention?.toolCallId);
    const rewound = detail.turns.filter((turn) => turn.rewound).map(({ prompt }) => prompt);
    const tools = toolOutcomesOf(detail);
    expect({ ...detail.session, asking: asking?.target, tools, rewound }).toMatchObject(expected);
    return detail;
  }, 20_000);
}

/** A dialog ignores the keys of its first moments. */
async function pressUntil(terminal: Terminal, key: string, isDone: () => boolean): Promise<void> {
  for (let tries = 0; tries < 5 && !isDone(); tries++) {
    await sleep(300);
    terminal.press(key);
    await vi.waitUntil(isDone, 4000).catch(() => undefined);
  }
  expect(isDone(), terminal.text()).toBe(true);
}

async function answer(terminal: Terminal, dialog: string, key: string): Promise<void> {
  await terminal.shows(dialog);
  await pressUntil(terminal, key, () => !terminal.text().includes(dialog));
}

test('a session follows Claude Code through approvals, Esc, a question, /rename, /rewind and /clear', async () => {
  const read = { name: 'Read', input: { file_path: site.write('cart.ts', 'cart') } };
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which paint?', header: 'Paint', multiSelect: false, options }];
  site.provider.play(
    script({
      sweep: [read, bashCall('touch first'), bashCall('touch second')],
      watch: [bashCall('touch log; tail -f log')],
      paint: [{ name: 'AskUserQuestion', input: { questions } }],
    }),
  );
  skipClaudeCodeOnboarding(site.sandbox.home, site.sandbox.workspace);
  const env = await site.terminal(CLAUDE_CODE_ENV);
  const args = ['--permission-mode=default', 'Please sweep'];
  const terminal = await openTerminal(site.sandbox, { command: 'claude', args, env });

  const approval = { status: 'running', attention: { reason: 'approval' } };
  await becomes({ ...approval, asking: 'touch first', title: 'Shed work' });
  await call(site.engine.url, 'Newer');
  await site.engine.settled();
  const firstBy = async (sort: string) =>
    (await site.engine.api<SessionList>(`/api/sessions?${sort}`)).sessions[0]!.title;
  expect([await firstBy(''), await firstBy('sort=attention')]).toEqual(['Newer', 'Shed work']);
  await pressUntil(terminal, ENTER, () => existsSync(join(site.sandbox.workspace, 'first')));
  await becomes({ ...approval, asking: 'touch second' });
  await answer(terminal, 'Do you want', ESC);
  const declined = ['Read unanswered', 'Bash unanswered', 'Bash declined'];
  await becomes({ status: 'waiting', attention: null, tools: declined });

  await terminal.enter('Now watch');
  await answer(terminal, 'Do you want', ENTER);
  const tools = ['Read ok', 'Bash ok', 'Bash declined', 'Bash running'];
  await becomes({ status: 'running', attention: null, noResultYet: false, tools });
  terminal.press(ESC);
  const stopped = (await becomes({ status: 'waiting' })).toolCalls.at(-1)!;
  expect(stopped).toMatchObject({ status: 'unanswered', durationMs: expect.any(Number) });

  await terminal.enter('Then paint');
  const { toolCalls } = await becomes({
    attention: { reason: 'question' },
    asking: 'Which paint?',
  });
  expect(toolCalls.at(-2)).toMatchObject({ status: 'declined', durationMs: stopped.durationMs });
  await answer(terminal, 'enter to select', ESC);

  await terminal.enter('And rest');
  await terminal.shows('Finished: rest.');
  await terminal.enter('/rename My shed');
  await terminal.enter('/context');
  await terminal.shows('/400k tokens');
  await terminal.shows('Autocompact buffer: 33k');
  await becomes({ title: 'My shed', compactsAt: 400_000 - 33_000, rewound: [] });

  await terminal.enter('/rewind');
  await terminal.shows('(current)');
  terminal.press(UP);
  await terminal.shows('❯ And rest');
  await answer(terminal, '(current)', ENTER);
  await answer(terminal, 'Restore conversation', ENTER);
  await terminal.enter(' no more');
  await becomes({ status: 'waiting', rewound: ['And rest'] });

  await terminal.enter('/clear');
  await becomes({ status: 'ok', title: 'My shed' });
  await terminal.enter('Please sweep');
  await becomes(approval, 1);
  await terminal.close();
  await becomes({ status: 'ok', attention: null }, 1);
});

test('Claude Code that was started by hand ends its session as it exits', async () => {
  const env = await site.terminal();
  await site.client.registerWindow('by-hand', {
    workspace: null,
    network: {},
    upstreams: {},
    settings: {},
    homes: { HOME: env.HOME! },
  });
  const baseUrl = site.engine.baseUrl('anthropic');
  outputOf(await site.sandbox.run(claudeCode({ prompt: 'Say hello', baseUrl })));
  await becomes({ status: 'ok', originId: null });
});

test('Codex, which does not say that it asks, has no result yet until Esc', async () => {
  const { workspace, home } = site.sandbox;
  const ask = '{cmd: "touch a", sandbox_permissions: "require_escalated", justification: "May I?"}';
  site.provider.play(
    script({ sweep: [{ name: 'exec', input: `await tools.exec_command(${ask})` }] }),
  );
  site.write('~/.codex/config.toml', `[projects."${workspace}"]\ntrust_level = "trusted"\n`);
  site.write('~/.codex/auth.json', { auth_mode: 'apikey', OPENAI_API_KEY: OPENAI_KEY });
  const env = await site.terminal({ CODEX_HOME: join(home, '.codex') });
  const args = [...CODEX_QUIET_ARGS, 'Please sweep'];
  const terminal = await openTerminal(site.sandbox, { command: 'codex', args, env });

  await terminal.shows('May I?');
  await becomes({ status: 'running', noResultYet: true, attention: null, title: 'Shed work' });
  await answer(terminal, 'May I?', ESC);
  await becomes({ status: 'waiting', tools: ['exec unanswered'], compactsAt: 244_800 });
  await terminal.enter('And rest');
  await terminal.shows('Finished: rest.');
  await terminal.enter('/rename My shed');
  await becomes({ status: 'waiting', tools: ['exec declined'], title: 'My shed' });

  await terminal.enter('/clear');
  await terminal.hides('Finished: rest.');
  await terminal.enter('The garage');
  await becomes({ status: 'ok' });
  await becomes({ status: 'waiting' }, 1);
  await terminal.enter('/quit');
  await becomes({ status: 'ok' }, 1);
  await terminal.close();
});
