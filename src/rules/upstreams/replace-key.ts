import { headerValue, type HeaderList, type Provider } from '../../model/wire';
import { withoutHeaders } from '../../relay/headers';
import type { RuledCall } from '../call';

/** The client's credential, and what names the account that it belongs to. */
const CLIENT_ACCOUNT = [
  'authorization',
  'x-api-key',
  'api-key',
  'x-goog-api-key',
  'openai-organization',
  'openai-project',
];

function keyHeader(provider: Provider, sent: HeaderList, key: string): [string, string] {
  // Azure takes a key under this name, whatever the dialect.
  if (headerValue(sent, 'api-key') !== undefined) return ['api-key', key];
  if (provider === 'openai') return ['authorization', `Bearer ${key}`];
  return [provider === 'gemini' ? 'x-goog-api-key' : 'x-api-key', key];
}

/** This beta flag says that the credential is a login. */
function withoutLoginFlag(headers: HeaderList): HeaderList {
  return headers.flatMap((header) => {
    const [name, value] = header;
    if (name.toLowerCase() !== 'anthropic-beta') return [header];
    const flags = value.split(',').filter((flag) => !flag.trim().startsWith('oauth-'));
    return flags.length > 0 ? [[name, flags.join(',')] as const] : [];
  });
}

function withoutKeyParameter(path: string): string {
  return path.replace(/(?<=[?&])key=[^&]*&?/g, '').replace(/[?&]$/, '');
}

/** Takes the client's credential off a call, and puts a key where its provider looks for one. */
export function replaceKey(call: RuledCall, key: string): void {
  const { headers, target } = call;
  const kept = withoutLoginFlag(withoutHeaders(headers, ...CLIENT_ACCOUNT));
  call.headers = [...kept, keyHeader(target.provider, headers, key)];
  call.target = { ...target, path: withoutKeyParameter(target.path) };
}
