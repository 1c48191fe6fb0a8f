import type { CallDetail } from '../../../../src/model/api';

type RequestLine = Pick<CallDetail, 'method' | 'url' | 'requestHeaders'>;

/** Where a provider takes its key. Beside a gateway's `Authorization`, the more particular one has it. */
const KEY_PLACES = ['x-api-key', 'x-goog-api-key', 'api-key', 'key', 'api_key', 'authorization'];
/** Those that curl works out itself, that describe an encoding the stored body no longer has, or that are masked. */
const LEFT_OUT =
  /^(host|connection|content-length|content-encoding|transfer-encoding|accept-encoding|cookie)$/i;
/** A header that is a mask, but for its scheme. `Accept` and its like hold a star of their own. */
const MASKED_HEADER = /^(\w+ +)?\*{2,}$/;
const MASK_IN_URL = /(?<=[?&]([^=&]+)=)\*+(?=&|$)|(?<=:\/\/)\*+(?=@)/g;
/** Stars for a value, and not those that draw a line in a comment. */
const MASK_IN_BODY = /[=:"_-] ?\*{3,}(?![*\p{L}])|(?<![/*])\*{16,}(?![/*])/u;

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The shell variable for each masked header and parameter, by its name in lower case. */
function variablesOf({ url, requestHeaders }: RequestLine): Map<string, string> {
  const masked = [
    ...requestHeaders.filter(([, value]) => MASKED_HEADER.test(value)).map(([name]) => name),
    ...[...url.matchAll(MASK_IN_URL)].map(([, name = 'login']) => name),
  ].map((name) => name.toLowerCase());
  const keyPlace = KEY_PLACES.find((name) => masked.includes(name));
  const own = (name: string) => `${name.toUpperCase().replace(/^(?=\d)|\W/g, '_')}_VALUE`;
  return new Map(masked.map((name) => [name, name === keyPlace ? 'API_KEY' : own(name)]));
}

/**
 * A POSIX shell command that repeats a request, with `$API_KEY` in the place of its key and a
 * variable of its own for any other credential. The body is piped from the shell's own `printf`,
 * since it is often too long for an argument.
 */
export function curlCommand({ method, url, requestHeaders }: RequestLine, body: string): string {
  const headers = requestHeaders.filter(([name]) => !LEFT_OUT.test(name));
  const variables = variablesOf({ method, url, requestHeaders: headers });
  const variable = (name: string) => `"$${variables.get(name.toLowerCase()) ?? ''}"`;
  // Splitting keeps each mask's parameter, so text and names take turns.
  const address = url.split(MASK_IN_URL).map((part: string | undefined, index) => {
    return index % 2 === 0 ? quoted(part ?? '') : variable(part ?? 'login');
  });
  const lines = [
    `curl --no-buffer --globoff -X ${quoted(method)} --url ${address.join('')}`,
    ...headers.map(([name, value]) => {
      const [mask, scheme = ''] = MASKED_HEADER.exec(value) ?? [];
      return `-H ${mask ? quoted(`${name}: ${scheme}`) + variable(name) : quoted(`${name}: ${value}`)}`;
    }),
  ];
  const notes = [
    variables.size > 1 && `# First set ${[...variables.values()].join(', ')}.\n`,
    MASK_IN_BODY.test(body) &&
      '# The body holds a masked secret. Put it back in place of the asterisks.\n',
  ];
  const pipe = body === '' ? '' : `printf %s ${quoted(body)} | `;
  if (body !== '') lines.push('--data-binary @-');
  return notes.filter(Boolean).join('') + pipe + lines.join(' \\\n  ');
}
