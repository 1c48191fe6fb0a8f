import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { PAGE_LENGTH } from '../../src/assistant/pages';
import { byPrompt, createSandbox, runClaudeCode, writeFile } from '../support/agents';
import { type AskedHistory, LEAKED_TOKEN, LOG, startAskedHistory } from '../support/asked-history';
import { CLI, DIST } from '../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../support/environment';

const SKILL = readFileSync(path.join(DIST, '../skills/tracepane/SKILL.md'), 'utf8');
const MORE = /\n\[There is more\. Call again with cursor "(.+)"\.\]$/;

let recorded: AskedHistory;
const client = new Client({ name: 'test', version: '1' });
const server = () => ({
  command: process.execPath,
  args: [CLI, 'mcp', '--data-dir', recorded.engine.dataDir],
});

beforeAll(async () => {
  recorded = await startAskedHistory();
  const env = cleanEnvironment(temporaryDirectory());
  await client.connect(new StdioClientTransport({ ...server(), env }));
});
afterAll(async () => {
  await client.close();
  await recorded.stop();
});

async function call(name: string, given: Record<string, unknown> = {}) {
  const { content, isError } = await client.callTool({ name, arguments: given });
  return { text: (content as { text: string }[])[0]!.text, isError };
}

async function pagesOf(name: string, given: Record<string, unknown>): Promise<string[]> {
  const { text } = await call(name, given);
  const cursor = MORE.exec(text)?.[1];
  const rest = cursor ? await pagesOf(name, { ...given, cursor }) : [];
  return [text.replace(MORE, ''), ...rest];
}

describe('tracepane mcp', () => {
  it('offers only tools that read, and the skill names each', async () => {
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(11);
    for (const { name, annotations } of tools) {
      expect(annotations?.readOnlyHint).toBe(true);
      expect(SKILL).toContain(`\`${name}\``);
    }
  });

  it('says which lines of a file agents wrote, and what it cannot see', async () => {
    expect((await call('blame', { path: import.meta.filename, line: 1 })).text).toBe(
      'No recorded agent wrote these lines. Edits made through a shell command are not seen.',
    );
    expect(await call('blame', { path: 'nothing.ts' })).toEqual({
      text: 'There is no file nothing.ts.',
      isError: true,
    });
  });

  it('gives cost by subject, prices a change, and refuses one that it cannot price', async () => {
    expect((await call('get_subjects', { period: 'all' })).text).toMatch(/^- .+: .*\$\d/m);
    const priced = await call('what_if', { period: 'all', model: 'claude-opus-4-8' });
    expect(priced.text).toMatch(/instead of .+\n.+the same steps/);
    const refused = await call('what_if', { session: 'last', without: 'nothing.txt' });
    expect(refused).toMatchObject({
      isError: true,
      text: expect.stringContaining('no subject "nothing.txt"'),
    });
  });

  it("keeps the SDK out of the engine's bundle", () => {
    const hasSdk = (file: string) =>
      readFileSync(path.join(DIST, file), 'utf8').includes('tools/list');
    expect([hasSdk('mcp.js'), hasSdk('cli.js')]).toEqual([true, false]);
  });

  it('leads from a list to a session, a call and its raw parts', async () => {
    const { text: list } = await call('list_sessions', { filter: 'status:429' });
    expect(list).toMatch(
      /^1 session\nsession \w+ · "Fix the build" .* \$0\.84 · 4 calls · 1 failed/,
    );
    const { text: outline } = await call('get_session', {
      session: /session (\w+)/.exec(list)![1],
    });
    expect(outline).toContain('tool toolu_test · Bash "npm test" · ERROR');
    const id = /^call (\S+) .*ERROR, status 429/m.exec(outline)![1];
    expect((await call('get_call', { call: id })).text).toContain('Slow down');
    expect((await call('get_call', { call: id, part: 'headers' })).text).toContain('Response 429');
    expect((await call('get_call', { call: id, part: 'response' })).text).toContain('"Slow down"');
  });

  it('searches, and gives findings and spend', async () => {
    expect((await call('search', { query: 'E401' })).text).toContain('tool toolu_test');
    expect((await call('get_findings', { session: 'last' })).text).toContain('build.log');
    expect((await call('get_savings', { workspace: '/nowhere' })).text).toContain(
      'No agent has run',
    );
    const { text } = await call('get_spend', { period: 'last 7 days', by: 'session' });
    expect(text).toContain('$0.95 for 5 calls in 2 sessions');
    expect(text).toContain(`session ${recorded.dear.sessionId}`);
  });

  it('pages a long result and a long body, and loses nothing', async () => {
    const pages = await pagesOf('get_tool_call', { session: 'last', toolCall: 'toolu_read' });
    expect(pages.join('').split('Result:\n')[1]).toBe(LOG);
    const { id } = (await recorded.dear.detail()).calls.at(-1)!;
    const body = await pagesOf('get_call', { call: id, part: 'request' });
    expect(body.join('')).toBe(recorded.dear.sent.replace(LEAKED_TOKEN, `ghp_${'*'.repeat(36)}`));
    for (const page of [...pages, ...body]) expect(page.length).toBeLessThanOrEqual(PAGE_LENGTH);
  });

  it.each([
    ['get_session', { session: 'nothing' }, 'no session'],
    ['get_call', { call: '../status', part: 'request' }, 'no call'],
    ['list_sessions', { filter: 'colour:red' }, 'is not a filter'],
    ['list_sessions', { cursor: 'first' }, 'cursor'],
    ['list_sessions', { query: 'build' }, 'query'],
    ['get_spend', { period: 'since the release' }, 'not one period'],
  ])('says what is wrong with %s %j', async (name, given, cause) => {
    expect(await call(name, given)).toEqual({
      isError: true,
      text: expect.stringContaining(cause),
    });
  });

  it('serves the real Claude Code, which loads the skill and reads its own run', async () => {
    const sandbox = createSandbox();
    writeFile(path.join(sandbox.workspace, '.claude/skills/tracepane/SKILL.md'), SKILL);
    const use = (name: string, input: Record<string, unknown>) => ({
      toolCalls: [{ name, input }],
    });
    const prompt = 'Look into your own run';
    recorded.model.play(
      byPrompt({
        [prompt]: [
          use('Skill', { skill: 'tracepane' }),
          use('mcp__tracepane__get_session', { session: 'last' }),
          use('mcp__tracepane__get_tool_call', {
            session: recorded.dear.sessionId,
            toolCall: 'toolu_test',
          }),
          { text: 'Seen.' },
        ],
      }),
    );
    const config = JSON.stringify({ mcpServers: { tracepane: server() } });
    const args = [`--mcp-config=${config}`, '--allowedTools=Skill,mcp__tracepane'];
    const baseUrl = recorded.engine.baseUrl('anthropic');
    expect((await runClaudeCode(sandbox, { prompt, baseUrl, args })).result).toBe('Seen.');

    const { messages, body } = recorded.model.generations.at(-1)!.request;
    const [, own, earlier] = messages.flatMap(({ toolResults }) => toolResults);
    expect(JSON.stringify(body)).toContain('Inject faults only when asked');
    expect(own!.text).toContain(`user: "${prompt}"`);
    expect(earlier!.text).toContain('E401 with ghp_****');
  });
});
