import { describe, expect, it } from 'vitest';
import { createMessage, parsePrompt } from '../../../src/dialects';
import { textOf } from '../../../src/model/message';
import { HOUR, MINUTE } from '../../../src/model/units';
import type { Json, JsonObject } from '../../../src/util/json';
import { wholeReply } from '../../support/dialects';

const MARKER = { type: 'ephemeral' };

const parse = (body: JsonObject) => parsePrompt('anthropic', body, 'https://a.example/v1/messages');
const messageOf = (content: Json, role = 'user') =>
  parse({ messages: [{ role, content }] }).messages[0]!;

describe('the hash of a message', () => {
  it('ignores cache markers, and string versus block content', () => {
    const marked = messageOf([{ type: 'text', text: 'hi', cache_control: MARKER }]);
    expect(marked.hash).toBe(messageOf('hi').hash);
    const reference = { type: 'tool_reference', tool_name: 'Read' };
    const result = (inner: JsonObject) => [{ type: 'tool_result', content: [inner] }];
    expect(messageOf(result({ ...reference, cache_control: MARKER })).hash).toBe(
      messageOf(result(reference)).hash,
    );
  });

  it('depends on the text and the role', () => {
    const hashes = [messageOf('hi'), messageOf('ho'), messageOf('hi', 'system')].map((m) => m.hash);
    expect(new Set(hashes).size).toBe(3);
  });

  it('is the same for a reply and for its echo in the next request', () => {
    const content = [{ type: 'tool_use', id: 't1', name: 'Read', input: { path: 'a' } }];
    const { blocks } = wholeReply('anthropic', { content });
    expect(createMessage('assistant', blocks).hash).toBe(messageOf(content, 'assistant').hash);
  });
});

it('converts an element once, however many requests hold it', () => {
  const [message, tool] = [{ role: 'user', content: 'hi' }, { name: 'Read' }];
  const first = parse({ messages: [message], tools: [tool] });
  const second = parse({
    messages: [message, { role: 'assistant', content: 'ho' }],
    tools: [tool],
  });
  expect(second.messages[0]).toBe(first.messages[0]);
  expect(second.tools[0]).toBe(first.tools[0]);
});

it('drops the attribution line, and places cache markers without it', () => {
  const prompt = parse({
    system: [
      { type: 'text', text: 'x-anthropic-billing-header: cc_version=2.1.358.abc;' },
      { type: 'text', text: 'Be brief.', cache_control: { ...MARKER, ttl: '1h' } },
    ],
    tools: [{ name: 'Read' }, { name: 'Edit', cache_control: MARKER }],
    messages: [
      { role: 'user', content: [{ type: 'text', text: 'hi', cache_control: MARKER }] },
      { role: 'system', content: [] },
    ],
    cache_control: MARKER,
  });
  expect(prompt.system.map(({ blocks }) => textOf(blocks))).toEqual(['Be brief.']);
  expect(prompt.tools[1]?.definition).toEqual({ name: 'Edit' });
  expect(prompt.messages.map(({ role }) => role)).toEqual(['user', 'system']);
  expect(prompt.cacheMarkers).toEqual([
    { section: 'tools', index: 1, ttlMs: 5 * MINUTE },
    { section: 'system', index: 0, ttlMs: HOUR },
    { section: 'messages', index: 0, ttlMs: 5 * MINUTE },
    { section: 'messages', index: 1, ttlMs: 5 * MINUTE },
  ]);
});

it('says who runs each tool, which server it is from, and whether it is deferred', () => {
  const { tools } = parse({
    tools: [
      { name: 'mcp__git_hub__get_issue', defer_loading: true },
      { name: 'web_search', type: 'web_search_20250305' },
      { name: 'bash', type: 'bash_20250124' },
    ],
  });
  expect(tools).toMatchObject([
    { group: 'git_hub', runBy: 'client', deferred: true },
    { group: null, runBy: 'server', deferred: false },
    { group: null, runBy: 'client' },
  ]);
});

it('reads media and failed results, and keeps a block that it does not know', () => {
  const { blocks } = messageOf([
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
    { type: 'document', source: { type: 'url', url: 'https://a.example/b.pdf' } },
    { type: 'tool_result', tool_use_id: 't1', content: 'No such file', is_error: true },
    { type: 'hologram', depth: 3 },
  ]);
  expect(blocks).toEqual([
    { type: 'image', mediaType: 'image/png', data: 'AAAA', reference: null },
    { type: 'document', mediaType: null, data: null, reference: 'https://a.example/b.pdf' },
    {
      type: 'tool-result',
      toolUseId: 't1',
      content: [{ type: 'text', text: 'No such file' }],
      isError: true,
    },
    { type: 'unknown', wireType: 'hologram', raw: { type: 'hologram', depth: 3 } },
  ]);
});

it('names the message that a thread continues, and keeps the other fields as settings', () => {
  const thread = { type: 'continue', previous_message_id: 'msg_1' };
  const prompt = parse({ model: 'm', stream: true, messages: [], max_tokens: 5, thread });
  expect(prompt).toMatchObject({ model: 'm', stream: true, previousResponseId: 'msg_1' });
  expect(prompt.settings).toEqual({ max_tokens: 5, thread });
});
