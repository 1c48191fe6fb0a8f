import { createRequire } from 'node:module';
import { onTestFinished } from 'vitest';
import { openStore, type Store } from '../../../src/history/store';
import { createPricer, pricingSettingsSchema } from '../../../src/pricing';
import { until } from '../engine';

export const WASM_PATH = createRequire(import.meta.url).resolve('sql.js/dist/sql-wasm.wasm');

export function pricerWith(settings: object = {}) {
  return createPricer(pricingSettingsSchema.parse(settings));
}

/** The history of a data directory, indexed in this process. It closes when the test ends. */
export async function openHistory(dataDir: string, pricing?: object): Promise<Store> {
  const errors: string[] = [];
  const ignore = () => undefined;
  const store = await openStore({
    dataDir,
    wasmPath: WASM_PATH,
    context: { pricer: pricerWith(pricing), run: 'test' },
    journals: { delete: async () => undefined, annotate: async () => undefined },
    logger: { info: ignore, warn: ignore, error: (message) => errors.push(message) },
    emit: ignore,
    onProgress: ignore,
  });
  onTestFinished(() => store.close());
  await until('all is indexed', () => store.indexer.progress.indexing === null);
  if (errors.length > 0) throw new Error(errors.join('\n'));
  return store;
}
