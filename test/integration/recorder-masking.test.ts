import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { identityOf, parentIdentityOf } from '../../src/clients/identity';
import { journalIdOf } from '../../src/journal/files';
import { decodeRecord, encodeRecord } from '../../src/journal/records';
import { journalText } from '../support/store/journals';
import { testRecorder } from '../support/store/recorder';

const KEY = 'sk-made-up-0123456789abcdef';
const STARS = '*'.repeat(KEY.length);
const KEYED = [['x-api-key', KEY]] as const;

describe('masking of headers and URLs', () => {
  it('hides credentials at equal length, and nothing else', async () => {
    const cases = [
      ['Authorization', 'Bearer short', 'Bearer *****'],
      ['Proxy-Authorization', 'Basic dTpw', 'Basic ****'],
      ['X-Goog-Api-Key', 'abc', '***'],
      ['api-key', 'abc', '***'],
      ['X-Amz-Security-Token', 'abc', '***'],
      ['CF-Access-Client-Secret', 'abc', '***'],
      ['Cookie', 'a=one; b=two', 'a=***; b=***'],
      ['X-Listed', 'abc', '***'],
      ['Referer', 'https://a.test/?key=abc', 'https://a.test/?key=***'],
      ['Sec-WebSocket-Protocol', 'realtime, x-api-key.abc', 'realtime, x-api-key.***'],
      ['X-Ratelimit-Remaining-Tokens', '100', '100'],
      ['Anthropic-Beta', 'oauth-2025-04-20', 'oauth-2025-04-20'],
    ] as const;
    const call = await testRecorder({ secretHeaders: ['X-LISTED'] }).record({
      url: 'https://me:pw@a.test/v1/models?key=abc&alt=sse&access_token=d&pageToken=e',
      headers: cases.map(([name, value]) => [name, value]),
      responseHeaders: [['Set-Cookie', 'id=abc; Path=/']],
    });
    expect(call.request.headers).toEqual(cases.map(([name, , masked]) => [name, masked]));
    expect(call.request.url).toBe(
      'https://*****@a.test/v1/models?key=***&alt=sse&access_token=*&pageToken=e',
    );
    expect(call.response?.headers).toEqual([['Set-Cookie', 'id=***; Path=/']]);
  });

  it("hides a gateway's credentials by their value, also where a reply repeats one", async () => {
    const generated = 'Ab3dE6gH9jK2mN5pQ8sTAb3dE6gH9jK2';
    const secret = [
      ['x-portkey-config', `{"provider":"openai","api_key":"${KEY}"}`],
      ['x-portkey-config', '{"virtual_key":"open-ai-prod"}'],
      ['x-bf-vk', 'team-a'],
      ['cf-access-jwt-assertion', `eyJ${generated}.eyJ${generated}.${generated}`],
      ['x-vercel-protection-bypass', generated.toLowerCase()],
      ['x-anything', generated],
    ] as const;
    const plain = [
      ['x-team', 'poets'],
      ['x-correlation-id', '0b9f6c1e-7a52-4c1d-9e0a-3d2f8b6a4c11'],
      ['traceparent', '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01'],
    ] as const;
    const { record, dataDir } = testRecorder();
    const call = await record({
      headers: [...secret, ...plain],
      responseHeaders: [['x-refused', `${KEY} and ${generated}`]],
    });
    const starred = secret.map(([name, value]) => [name, '*'.repeat(value.length)]);
    expect(call.request.headers).toEqual([...starred, ...plain]);
    expect(journalText(dataDir)).not.toMatch(/Ab3d|made-up|open-ai-prod|team-a/i);
  });

  it('hides every header that the user gave an agent, but an identity', async () => {
    const own = [
      ['user-agent', 'claude-cli/2.1.0'],
      ['anthropic-beta', 'context-1m-2025-08-07'],
      ['x-tracepane-session', 'nightly'],
    ] as const;
    const body = '{"text":"about the-billing-project"}';
    const call = await testRecorder().record({
      headers: [...own, ['x-door', 'the-billing-project']],
      body,
    });
    expect(call.request.headers).toEqual([...own, ['x-door', '*'.repeat(19)]]);
    expect(call.requestBody().toString()).toBe(body);
  });

  it('hides on reading what an earlier release stored in clear', () => {
    const head = { status: 200, atMs: 1, headers: [['x-bf-vk', 'team-a']] };
    const entry = decodeRecord(
      encodeRecord({ type: 'response', id: 'a', part: 0, sizes: [], times: [], head, later: 1 }),
    )!;
    const masked = { head: { headers: [['x-bf-vk', '******']] } };
    expect(entry.record).toMatchObject(masked);
    expect(JSON.parse(entry.line.toString())).toMatchObject({ ...masked, later: 1 });
  });

  it('follows a change of the listed headers', async () => {
    const { recorder, record } = testRecorder();
    recorder.configure({ secretHeaders: ['x-new'], maxBodyBytes: 100 });
    expect((await record({ headers: [['X-New', 'a']] })).request.headers).toEqual([['X-New', '*']]);
  });

  it('keeps threads apart and linked where an identity is a secret', async () => {
    const { record, dataDir } = testRecorder({ ownSecrets: [KEY, `${KEY}2`] });
    const parent = await record({ headers: [['thread-id', KEY]] });
    const child = await record({
      headers: [
        ['thread-id', `${KEY}2`],
        ['x-parent-thread-id', KEY],
      ],
    });
    expect(child.journalId).not.toBe(parent.journalId);
    expect(journalIdOf(identityOf(child.request.headers)!)).toBe(child.journalId);
    expect(journalIdOf(parentIdentityOf(child.request.headers)!)).toBe(parent.journalId);
    expect(journalText(dataDir)).not.toContain(KEY);
  });

  it.each([
    ['authorization', 'Bearer sk-ant-oat01-made-up', true],
    ['ChatGPT-Account-Id', 'account', true],
    ['authorization', 'Bearer sk-ant-api03-made-up', false],
  ])('tells a subscription before it masks %s: %s', async (name, value, expected) => {
    const call = await testRecorder().record({ headers: [[name, value]] });
    expect(call.subscription).toBe(expected);
  });
});

describe('masking of bodies', () => {
  it('hides auth fields, also where they come earlier in the body', async () => {
    const body = (long: string, short: string) => ({
      messages: [{ role: 'user', content: `é ${long}` }],
      api_key: short,
      mcp_servers: [{ url: `https://a.test/?token=${short}`, authorization_token: long }],
      tools: [
        { type: 'mcp', authorization: short, headers: { 'X-Own': short, Accept: 'text/plain' } },
      ],
      data_sources: [{ parameters: { authentication: { type: 'api_key', key: short } } }],
    });
    const call = await testRecorder().record({ body: body(KEY, 'abc') });
    expect(call.requestBody().toString()).toBe(JSON.stringify(body(STARS, '***')));
  });

  it('leaves look-alikes, schemas and the conversation as they are', async () => {
    const properties = { api_key: { type: 'string' }, headers: { description: 'To send' } };
    const input = { api_key: 'typed-by-the-model-itself', headers: { a: 'b' } };
    const body = JSON.stringify({
      max_tokens: 5,
      prompt_cache_key: 'a-cache-key-of-some-length',
      tools: [{ input_schema: { properties, required: ['api_key'] } }],
      messages: [{ content: [{ type: 'tool_use', input }, { text: JSON.stringify(input) }] }],
    });
    const response = '{"logprobs":[{"token":"Hi"}],"usage":{"input_tokens":1}}';
    const call = await testRecorder().record({ headers: KEYED, body, response });
    expect(call.requestBody().toString()).toBe(body);
    expect(call.responseBody().toString()).toBe(response);
  });

  it('hides the keys of a form, and those that a response hands out', async () => {
    const call = await testRecorder().record({
      headers: [['content-type', 'application/x-www-form-urlencoded']],
      body: 'grant_type=x&client_secret=abc',
      response: '{"access_token":"abc","expires_in":1}',
    });
    expect(call.requestBody().toString()).toBe('grant_type=x&client_secret=***');
    expect(call.responseBody().toString()).toBe('{"access_token":"***","expires_in":1}');
  });

  it('hides every kind of credential in a compressed 401 that echoes it', async () => {
    const marker = (name: string) => `MARKER/${name}+0123456789`;
    const names = ['own', 'bearer', 'basic', 'cookie', 'query', 'userinfo', 'mcp'];
    const echo = names.map(marker).join(' ');
    const { record, dataDir, log } = testRecorder({ ownSecrets: [marker('own')] });
    const [userinfo, query] = ['userinfo', 'query'].map(marker).map(encodeURIComponent);
    const call = await record({
      url: `https://me:${userinfo}@a.test/v1/messages?key=${query}`,
      headers: [
        ['authorization', `Bearer ${marker('bearer')}`],
        ['proxy-authorization', `Basic ${btoa(`me:${marker('basic')}`)}`],
        ['cookie', `id="${marker('cookie')}"`],
        ['x-note', echo],
      ],
      body: { system: echo, mcp_servers: [{ authorization_token: marker('mcp') }] },
      status: 401,
      responseHeaders: [
        ['content-encoding', 'gzip'],
        ['x-error', echo],
      ],
      response: gzipSync(`${echo} ${echo.replaceAll('/', '\\/')} ${encodeURIComponent(echo)}`),
    });
    expect(call.responseBody().toString()).toMatch(/^[* %20]{500,}$/);
    expect(journalText(dataDir) + log.join()).not.toContain('MARKER');
  });

  it('hides a secret of one call in later ones, also in pieces it has seen', async () => {
    const { record } = testRecorder();
    const body = { messages: [`It is ${KEY}`] };
    expect((await record({ body })).requestJson()).toEqual(body);
    await record({ headers: KEYED });
    expect((await record({ body })).requestJson()).toEqual({ messages: [`It is ${STARS}`] });
  });

  it('hides credentials in the cause of an ending', async () => {
    const { recorder, open, calls } = testRecorder();
    open({ headers: KEYED }).end('unreachable', `${KEY} failed at http://u:p@proxy.test/?key=k`);
    await recorder.drained();
    expect(calls()[0]?.end?.cause).toBe(`${STARS} failed at http://***@proxy.test/?key=*`);
  });

  it('hides the start of a key that a limit cuts through', async () => {
    const { record } = testRecorder({ maxBodyBytes: 24 });
    const call = await record({ headers: KEYED, body: `key ${KEY}`, response: `key ${KEY}` });
    const expected = `key ${'*'.repeat(20)}`;
    expect([call.requestBody(), call.responseBody()].map(String)).toEqual([expected, expected]);
  });
});
