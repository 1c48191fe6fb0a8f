import { expect, it } from 'vitest';
import type { SessionList } from '../../src/model/api';
import type { ModelReply } from '../support/model-server';
import { type App, isInView, poll, ScriptedSuite, textOf } from './panel-suite';

const suite = new ScriptedSuite();
const planted = new Set<string>();

/** Markup that names the field it is in. It is short, so that no preview cuts it. */
function markup(field: string): string {
  planted.add(field);
  return `"'><img data-planted src=x onerror=ran=1>[${field}]`;
}

function script(field: string): string {
  return `${markup(field)}<script data-planted>ran=1</script><style data-planted>*{}</style>`;
}

/** Every way for Markdown to load or run something. The address is the test's own server. */
function markdown(field: string): string {
  const address = `${suite.model.url}/remote.png`;
  const lines = [`![a](${address})`, `<iframe data-planted src="${address}"></iframe>`];
  return [script(field), ...lines, '[b](javascript:ran=1)', '[c](command:x)'].join('\n\n');
}

async function recordSession(): Promise<void> {
  const headers = {
    'x-claude-code-session-id': 'markup',
    // A header of the user's own would be masked.
    'anthropic-beta': script('request header'),
  };
  const tool = markup('tool name');
  const svg = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" onload="ran=1"/>');
  const opening = [
    { type: 'text', text: `<system-reminder>${script('reminder')}</system-reminder>` },
    { type: 'text', text: markdown('prompt') },
    {
      type: 'image',
      source: { type: 'url', url: `${suite.model.url}/${markup('image address')}` },
    },
    {
      type: 'image',
      source: { type: 'base64', media_type: 'image/svg+xml', data: svg.toString('base64') },
    },
    { type: 'image', source: { type: 'base64', media_type: markup('media type'), data: 'AAAA' } },
    { type: markup('block type'), value: script('unknown block') },
  ];
  const request = {
    model: markup('model'),
    max_tokens: 100,
    stream: true,
    metadata: { [markup('setting name')]: script('setting') },
    system: `${script('system')}\nworking directory: /${markup('workspace')}`,
    tools: [
      {
        name: tool,
        description: script('tool description'),
        input_schema: { title: script('schema') },
      },
      { name: `mcp__${markup('server')}__x`, input_schema: {} },
    ],
    messages: [{ role: 'user', content: opening }],
  };
  const task = {
    description: markup('task'),
    prompt: script('task prompt'),
    subagent_type: markup('agent'),
  };
  const uses = [
    { id: 'one', name: tool, input: { [markup('argument name')]: script('argument') } },
    {
      id: 'two',
      name: 'Edit',
      input: { file_path: `/${markup('path')}`, old_string: 'a', new_string: script('edit') },
    },
    { id: 'three', name: 'Agent', input: task },
  ];
  const call = (body: object, reply: ModelReply, more = {}) => {
    suite.model.play(() => reply);
    const path = `/v1/messages?note=${encodeURIComponent(script('prompt'))}`;
    return suite.send(body, { ...headers, ...more }, path);
  };

  const reply = { text: markdown('reply'), thinking: markdown('reasoning'), toolCalls: uses };
  await call(request, { ...reply, headers: { 'x-note': script('response header') } });
  const subagent = { ...request, messages: [{ role: 'user', content: task.prompt }] };
  await call(subagent, { text: markdown('subagent reply') }, { 'x-claude-code-agent-id': 'a1' });
  const results = uses.map(({ id }) => ({
    type: 'tool_result',
    tool_use_id: id,
    content: script('result'),
  }));
  const messages = [
    ...request.messages,
    { role: 'assistant', content: uses.map((use) => ({ type: 'tool_use', ...use })) },
    { role: 'user', content: results },
  ];
  await call({ ...request, messages }, { error: { status: 400, message: script('error') } });
  await suite.engine.settled();
}

/** Unfolds all there is, checks that nothing planted came alive, and gives the text. */
async function inspect({ page }: App): Promise<string> {
  await poll(() =>
    page.evaluate(async () => {
      const folded = document.querySelectorAll<HTMLElement>('.fold-summary[aria-expanded="false"]');
      folded.forEach((summary) => summary.click());
      await new Promise((resolve) => setTimeout(resolve));
      return document.querySelectorAll('.fold-summary[aria-expanded="false"], .progress').length;
    }),
  ).toBe(0);
  const alive = '[data-planted], iframe, tracepane-app :is(img, script, style, a[href])';
  expect(await page.locator(alive).count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();
  return (await page.locator('body').textContent()) ?? '';
}

it('keeps markup and script in every captured field as text, and loads nothing', async () => {
  await recordSession();
  const { sessions } = await suite.engine.api<SessionList>('/api/sessions');
  const { session, turns, agents, calls, toolCalls } = await suite.detail(sessions[0].id);
  const app = await suite.open({ width: 1600 });
  const within = { view: 'session', sessionId: session.id };
  let seen = '';
  const visitTabs = async (list: string) => {
    for (const tab of await app.page.getByRole('tablist', { name: list }).getByRole('tab').all()) {
      await tab.dispatchEvent('click');
      seen += await inspect(app);
    }
  };

  await app.page.getByRole('table').first().waitFor();
  await visitTabs('Pages');
  await app.go({ view: 'search', q: 'onerror' });
  await app.page.locator('.hit').first().waitFor();
  await app.filter.fill('model:');
  await app.page.getByRole('option').waitFor();
  seen += await inspect(app);

  await app.go(within);
  await app.tree.waitFor();
  await visitTabs('Session');
  const selections = [
    { turnId: turns[0].id },
    { agentId: agents[1].id },
    ...toolCalls.map(({ id }) => ({ toolCallId: id })),
    ...[calls[2], calls[0]].map(({ id }) => ({ callId: id })),
  ];
  for (const selection of selections) {
    await app.go({ ...within, ...selection });
    await app.details.waitFor();
    seen += await inspect(app);
  }
  await visitTabs('Call');
  await app.showTab('Response');
  await visitTabs('Form');

  expect([...planted].filter((field) => !seen.includes(markup(field)))).toEqual([]);
  expect(suite.model.exchanges).toHaveLength(1);
});

it('is stopped by its policy from loading or running whatever did get into the page', async () => {
  const { page, problems } = await suite.open();
  await page.evaluate((address) => {
    document.body.insertAdjacentHTML('beforeend', `<img src="${address}" onerror="ran=1">`);
  }, `${suite.model.url}/remote.png`);

  await poll(() => problems.join()).toContain('img-src');
  await poll(() => problems.join()).toContain('script-src');
  expect(problems.splice(0).join()).not.toContain('Tried to load');
  expect(await page.evaluate('window.ran')).toBeUndefined();
});

it('shows tools as the work that they are, exactly, and opens a search hit at its phrase', async () => {
  const filler = (count: number) =>
    Array.from({ length: count }, (_, at) => `const line${at} = ${at}; // of a file`);
  const system = [...filler(900), 'Mind the quokka.'].join('\n');
  const chat = suite.chat('work', { system });
  const lines = filler(600).with(519, '// a rare').with(520, 'marmot();');
  const toolCalls = [
    { id: 'read', name: 'Read', input: { file_path: '/a.ts' } },
    { id: 'bash', name: 'Bash', input: { command: 'npm test' } },
    {
      id: 'edit',
      name: 'Edit',
      input: { file_path: '/a.py', old_string: '        return  1', new_string: '    return 1' },
    },
    {
      id: 'todo',
      name: 'TodoWrite',
      input: { todos: [{ content: 'Mend it', status: 'completed' }] },
    },
  ];
  await chat.say('Work', { toolCalls });
  const results = [
    lines.map((line, at) => `${at + 1}\t${line}`).join('\n'),
    '9%\r\x1b[31mFAIL\x1b[0m one',
    'Done',
    'Done',
  ];
  await chat.say(
    toolCalls.map(({ id }, at) => ({ type: 'tool_result', tool_use_id: id, content: results[at] })),
  );

  const app = await suite.open({ place: { view: 'search' }, width: 450 });
  const { details, page } = app;
  const mark = details.locator('mark').first();
  await app.filter.fill('"rare marmot"');
  await page.locator('.hit').waitFor();
  await page.keyboard.press('Enter');
  await page.locator('.hit:focus').press('Enter');
  await poll(() => isInView(mark)).toBe(true);
  expect(
    await details
      .locator('[data-line]:has(mark)')
      .evaluateAll((rows) => rows.map((row) => row.dataset.line)),
  ).toEqual(['520', '521']);
  await textOf(details.locator('[data-line="1"] .token-keyword')).toBe('const');
  expect(await page.evaluate(() => document.activeElement?.localName)).not.toBe('body');
  // The call said nothing, so its cost stands on the row of its first tool.
  await textOf(app.selectedRow).toMatch(/^Read \/a\.ts \$0\.\d+/);

  await app.press('Back');
  await app.filter.fill('quokka');
  await app.press(/^system/);
  await poll(() => isInView(mark)).toBe(true);
  await page.reload();
  await poll(() => isInView(mark)).toBe(true);
  await textOf(details.getByRole('tab', { selected: true })).toBe('System');

  const show = (toolCallId: string) =>
    app.go({ view: 'session', sessionId: chat.sessionId, toolCallId });
  await show('bash');
  await textOf(details.locator('.command-use')).toBe('npm test FAIL one');
  expect(await details.getByText('FAIL').getAttribute('style')).toContain('--ansi-red');
  await show('edit');
  await poll(() => details.locator('tp-diff .text').allTextContents()).toEqual([
    '        return  1',
    '    return 1',
  ]);
  await show('todo');
  await details.getByRole('listitem').getByRole('img', { name: 'Done' }).waitFor();

  const input = '{"id":1234567890123456789,"pad":" 1"}';
  suite.model.play(() => ({ toolCalls: [{ id: 'exact', name: 'Fetch', input }] }));
  const messages = [...chat.messages, { role: 'user', content: 'Fetch it' }];
  await suite.send(
    { model: 'claude-sonnet-4-5', max_tokens: 9, stream: true, system, messages },
    { 'x-tracepane-session': 'work' },
  );
  await show('exact');
  await poll(() => details.locator('tp-arguments dd').allInnerTexts()).toEqual([
    '1234567890123456789',
    '" 1"',
  ]);

  await app.go({
    view: 'session',
    sessionId: chat.sessionId,
    tab: 'conversation',
    q: 'tool:Read marmot',
  });
  await page.getByText('1 match').waitFor();
  await app.filter.press('Enter');
  await poll(() => isInView(app.messages.locator('mark'))).toBe(true);
});
