import { resolve } from './resolve';
import type { PricingSettings } from './settings';

/**
 * Names each entry of `priceAs` whose target has no price, as after a slip of the keys. A target
 * may be listed by one upstream alone, so `hostsInUse` is asked before an entry is given up.
 */
export function priceAsProblems(settings: PricingSettings, hostsInUse: () => string[]): string[] {
  const isPriced = (model: string, upstream: URL | null) =>
    resolve(model, upstream, settings)?.basis === 'override';
  const suspects = Object.entries(settings.priceAs).filter(([model]) => !isPriced(model, null));
  if (suspects.length === 0) return [];

  const upstreams = hostsInUse()
    .map((host) => `https://${host}`)
    .filter((url) => URL.canParse(url));
  return suspects
    .filter(([model]) => !upstreams.some((url) => isPriced(model, new URL(url))))
    .map(
      ([model, target]) =>
        `pricing.priceAs: "${model}" cannot be priced as "${target}", which has no price.`,
    );
}
