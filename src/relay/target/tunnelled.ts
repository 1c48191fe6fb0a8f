import { providerOf, routeOf } from '../../dialects';
import { DEFAULT_UPSTREAMS, type Upstreams } from '../../model/origin';
import { headerValue, type HeaderList, type Provider } from '../../model/wire';
import type { Passage } from '../tunnel';
import { isForResponses } from '../websocket/observer';
import { providerOfPlainPath } from './plain';
import { onUpstream, rooted, upstreamName, urlOf, type Target } from './resolve';

/** The part of each vendor's host that a configured upstream stands in for. */
const VENDOR_APIS: { provider: Provider; base: string }[] = [
  { provider: 'anthropic', base: DEFAULT_UPSTREAMS.anthropic },
  { provider: 'openai', base: DEFAULT_UPSTREAMS.openai },
  { provider: 'openai', base: DEFAULT_UPSTREAMS.chatgpt },
  { provider: 'gemini', base: DEFAULT_UPSTREAMS.gemini },
];

/** What belongs with model calls without being one, such as the list of models. */
const MODEL_API = /^[^?]*\/(models|responses|v1\/messages)(?=$|[/?])/;

/** Where a request goes that came through the tunnel: to its own host, or a configured upstream. */
export function tunnelledTarget(
  { server, path: given, originId, isModelHost }: Passage,
  method: string,
  headers: HeaderList,
  upstreams: Partial<Upstreams>,
): Target {
  const path = rooted(given);
  const route = routeOf(method, path);
  const isSocket = headerValue(headers, 'upgrade') !== undefined && isForResponses(path);
  const isCall = isModelHost && (route !== null || isSocket);
  const own: Target = {
    provider: route ? providerOf(route.dialect) : providerOfPlainPath(path, headers),
    server,
    path,
    originIds: [originId],
    mount: null,
    isRecorded: isCall,
    isRuled: isCall || (isModelHost && MODEL_API.test(path)),
  };

  const url = server.origin + path;
  const vendor = VENDOR_APIS.find(({ base }) => url.startsWith(`${base}/`));
  if (!isModelHost) return own;
  if (!vendor) return { ...own, fallback: accountFallback(own, upstreams.chatgpt) };
  const name = upstreamName(vendor.provider, headers);
  const upstream = upstreams[name] ?? DEFAULT_UPSTREAMS[name];
  if (upstream === DEFAULT_UPSTREAMS[name]) return { ...own, provider: vendor.provider };

  const rest = url.slice(vendor.base.length);
  const configured = { ...own, ...onUpstream(vendor.provider, name, upstream, rest) };
  if (own.isRuled || !isForAnthropicAccount(vendor.provider, headers)) return configured;
  // The organisation's policy comes from Anthropic, even where a gateway serves the models.
  return { ...own, fallback: configured };
}

/** A gateway for ChatGPT's back end may serve the account's pages beside it, as ChatGPT does. */
function accountFallback(own: Target, upstream = DEFAULT_UPSTREAMS.chatgpt): Target | undefined {
  const [vendor, gateway] = [new URL('.', DEFAULT_UPSTREAMS.chatgpt), new URL('.', upstream)];
  const isAccountPage = urlOf(own).startsWith(vendor.href);
  if (!isAccountPage || gateway.href === vendor.href) return undefined;
  const path = gateway.pathname + own.path.slice(vendor.pathname.length);
  return { ...own, server: gateway, path };
}

/** Any other credential is the gateway's own, which Anthropic must not see. */
function isForAnthropicAccount(provider: Provider, headers: HeaderList): boolean {
  const credentials = ['x-api-key', 'authorization'].flatMap((name) => {
    return headerValue(headers, name) ?? [];
  });
  return provider === 'anthropic' && credentials.every((each) => /^(bearer +)?sk-ant-/i.test(each));
}
