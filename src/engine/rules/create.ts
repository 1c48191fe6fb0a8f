import type { Logger } from '../../model/logger';
import type { RuleHistory } from '../../model/rule-queries';
import { MIB } from '../../model/units';
import type { Pricer, PricingSettings } from '../../pricing';
import { BodyDecoder, codingsOf } from '../../recorder/body-decoder';
import { Rules } from '../../rules';
import { RunningSpending } from '../../rules/budgets/spending';
import type { LiveConfig } from '../live-config';
import type { OriginRegistry } from '../origins/registry';
import { loadPrices, pricesSavedAt } from '../price-file';
import type { Recording } from '../recording';
import { hideCredentials } from './hide-credentials';

/** Several times what any provider takes, and still a size that can be one string. */
const MAX_DECODED_BYTES = 256 * MIB;

export interface RuleParts {
  dataDir: string;
  config: LiveConfig;
  origins: OriginRegistry;
  recording: Recording;
  /** The engine's own keys and tokens. */
  secrets: string[];
  logger: Logger;
  onStatus: () => void;
}

function historyOf(recording: Recording): RuleHistory {
  return {
    async spend(query) {
      await recording.recorder.drained();
      return recording.history.query((index) => index.spend(query));
    },
    replay: (query) => recording.history.query((index) => index.replay(query)),
  };
}

/** Only budgets price calls on this thread, so the catalogue is loaded when one first asks. */
function lazyPricer({ config, dataDir, logger }: RuleParts): () => Promise<Pricer> {
  let latest: { settings: PricingSettings; savedAt?: number; pricer: Pricer } | undefined;
  return async () => {
    const { createPricer } = await import('../../pricing');
    const settings = config.current.pricing;
    const savedAt = pricesSavedAt(dataDir);
    if (latest?.settings !== settings || latest.savedAt !== savedAt) {
      latest = { settings, savedAt, pricer: createPricer(settings, loadPrices(dataDir, logger)) };
    }
    return latest.pricer;
  };
}

export function createRules(parts: RuleParts): Rules {
  const { dataDir, config, origins, secrets, logger, onStatus } = parts;
  const history = historyOf(parts.recording);
  const pricer = lazyPricer(parts);
  return new Rules({
    settings: () => config.current.rules,
    upstreams: () => config.current.upstreams,
    windowOf: (originId) => origins.windowFor(originId),
    liveWindowIds: () => origins.windows().flatMap(({ id, alive }) => (alive ? id : [])),
    hasLiveReplay: () => origins.hasLiveReplay,
    history,
    startSpending: (options) => new RunningSpending({ dataDir, history, pricer, logger }, options),
    createDecoder: (side, headers) => new BodyDecoder(side, codingsOf(headers), MAX_DECODED_BYTES),
    hideCredentials: (head, json) => {
      return hideCredentials(head, json, { secrets, secretHeaders: config.current.secretHeaders });
    },
    env: process.env,
    logger,
    onStatus,
  });
}
