import { Dispatcher } from 'undici';
import type { ChatHost, Send } from '../assistant/models/host';
import { sealedFile } from '../assistant/models/sealed-file';
import type { Config } from '../config/schema';
import { isShared } from '../config/sharing';
import type { Logger } from '../model/logger';
import type { NetworkSettings } from '../model/origin';
import { Network } from '../relay/network/network';

/** Through the proxy, and with the certificate authorities, that the relay would use. */
export function sendThrough(network: Network, settings: NetworkSettings): Send {
  return async (url, { method, headers, body, signal }) => {
    const route = network.route(url, settings);
    const path = url.pathname + url.search;
    const dispatcher = Object.assign(new Dispatcher(), {
      dispatch(_: unknown, handler: Dispatcher.DispatchHandler) {
        route.dispatch({ method, path, body, headers: Object.entries(headers) }, handler);
        return true;
      },
      // Any interceptor turns the older kind of handler that `request` makes into a route's kind.
    }).compose((dispatch) => dispatch);
    try {
      const response = await dispatcher.request({ method, path, signal });
      return { status: response.statusCode, body: response.body };
    } catch (cause) {
      throw new Error(route.failed(cause), { cause });
    }
  };
}

/** The assistant's models, for the browser dashboard and the command line. */
export function engineChatHost(
  { dataDir, network, logger }: { dataDir: string; network: NetworkSettings; logger: Logger },
  config: () => Config,
): ChatHost {
  const shared = isShared(config());
  return {
    vault: sealedFile(dataDir),
    send: sendThrough(new Network(logger), network),
    isReadOnly: () => config().readOnly,
    allowedBaseUrls: () => (shared ? Object.values(config().upstreams) : null),
  };
}
