import { expect, test } from 'vitest';
import { curlCommand } from '../../webview/pages/session/details/curl';

function command(headers: Record<string, string>, url = 'https://a.test/v1', body = '{}') {
  return curlCommand({ method: 'POST', url, requestHeaders: Object.entries(headers) }, body);
}

test('$API_KEY goes only where the key was, and any other credential has its own variable', () => {
  const text = command({
    authorization: 'Basic ****',
    'x-api-key': '****',
    'idempotency-key': '****',
    'x-cache-key': 'plain',
    accept: '*/*',
  });
  expect(text.split('\n').map((line) => line.replace(/ \\$/, '').trim())).toEqual([
    '# First set AUTHORIZATION_VALUE, API_KEY, IDEMPOTENCY_KEY_VALUE.',
    `printf %s '{}' | curl --no-buffer --globoff -X 'POST' --url 'https://a.test/v1'`,
    `-H 'authorization: Basic '"$AUTHORIZATION_VALUE"`,
    `-H 'x-api-key: '"$API_KEY"`,
    `-H 'idempotency-key: '"$IDEMPOTENCY_KEY_VALUE"`,
    `-H 'x-cache-key: plain'`,
    `-H 'accept: */*'`,
    '--data-binary @-',
  ]);
});

test('a key in the URL or behind Bearer is $API_KEY', () => {
  expect(command({}, 'https://a.test/?key=***&alt=sse')).toContain(`?key='"$API_KEY"'&alt=sse'`);
  expect(command({ Authorization: 'Bearer ***' })).toContain(`'Authorization: Bearer '"$API_KEY"`);
});

test('it says when the body holds a mask, and only then', () => {
  const noteFor = (body: string) => command({}, undefined, body).startsWith('# The body holds');
  expect(noteFor('{"authorization_token":"*****"}')).toBe(true);
  expect(noteFor(`{"text":"my key is ${'*'.repeat(20)}"}`)).toBe(true);
  expect(noteFor(`{"text":"**bold** /${'*'.repeat(40)}/"}`)).toBe(false);
});
