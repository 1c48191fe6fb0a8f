import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { createApi } from '../api/app';
import type { RouteCall, RouteResult } from '../api/handler';
import { sql } from '../history/index/database';
import type { IndexProgress } from '../history/index/indexer';
import { sessionIdsOf } from '../history/queries/history';
import { spendBefore } from '../history/queries/spend';
import { openStore } from '../history/store';
import type { EngineEvent } from '../model/api';
import type { Logger } from '../model/logger';
import { createPricer } from '../pricing';
import { priceAsProblems } from '../pricing/price-as';
import { Player } from '../rules/replay/player';
import {
  streamsIn,
  type Envelope,
  type IndexHostApi,
  type IndexSetup,
  type IndexWorkerApi,
} from './index-protocol';
import { IndexTransfers } from './index-transfers';
import { loadPrices } from './price-file';

const setup = workerData as IndexSetup;
const requests = new Map<number, AbortController>();
const state: { progress: IndexProgress; otlpProblem: string | null; priceProblems: string[] } = {
  progress: { indexing: null, problems: [] },
  otlpProblem: null,
  priceProblems: [],
};
let unsent: EngineEvent[] = [];

const host = createBirpc<IndexHostApi, IndexWorkerApi>(
  {
    routes: async () => (await api).routes(),
    answer,
    abort: (id) => requests.get(id)?.abort(),
    knownModels: async () => (await store).history.context().pricer.knownModels(),
    spend: async (query) => {
      const { history, indexer } = await store;
      await indexer.update([]);
      return spendBefore(history, query);
    },
    sessionsOf: async (journalIds) => {
      const { history, indexer } = await store;
      await indexer.update(journalIds);
      return sessionIdsOf(history, journalIds);
    },
    replay: async (query) => (await player).match(query),
    update: async (journalIds) => (await store).indexer.update(journalIds),
    setPricing: async (pricing) => {
      setup.pricing = pricing;
      await (
        await store
      ).indexer.reconfigure({ pricer: createPricer(pricing, loadPrices(setup.dataDir, logger)) });
    },
    setKeeping: async (rules, mayPrune) => (await store).retention.configure(rules, mayPrune),
    setTransfers: async (settings) => (await transfers).configure(settings),
    setRun: async (run) => (await store).indexer.reconfigure({ run }),
    rescan: async () => (await store).indexer.reconfigure({}),
    launchEnded: async (originId) => (await store).indexer.launchEnded(originId),
    followAgents: async (sources) => (await store).presence.configure(sources),
    close: async () => {
      await (await transfers).otlp.close();
      await (await store).close();
    },
  },
  {
    post: (message: Envelope) => parentPort?.postMessage(message, streamsIn(message)),
    on: (receive) => parentPort?.on('message', receive),
    eventNames: ['emit', 'progress', 'log'],
    timeout: -1,
  },
);

const logger: Logger = {
  info: (message) => void host.log('info', message),
  warn: (message) => void host.log('warn', message),
  error: (message) => void host.log('error', message),
};

const store = openStore({
  dataDir: setup.dataDir,
  wasmPath: join(__dirname, 'sql-wasm.wasm'),
  context: {
    pricer: createPricer(setup.pricing, loadPrices(setup.dataDir, logger)),
    run: setup.run,
  },
  logger,
  journals: { delete: host.deleteJournals, annotate: host.annotate },
  onProgress(progress) {
    report({ progress });
    if (progress.indexing === null) void checkPricing();
  },
  emit,
});
const transfers: Promise<IndexTransfers> = store.then(({ history }) => {
  const onProblem = (otlpProblem: string | null) => report({ otlpProblem });
  return new IndexTransfers(setup, history, host.adoptJournals, onProblem);
});
const player = store.then(({ history }) => new Player(history));
const api = store.then(async (opened) => createApi(opened, logger, await transfers));

/** For when all calls are indexed, as they are anew after each change of prices. */
async function checkPricing(): Promise<void> {
  const { db } = (await store).history;
  const hosts = () => db.texts(sql`SELECT DISTINCT upstream FROM calls`);
  report({ priceProblems: priceAsProblems(setup.pricing, hosts) });
}

function report(change: Partial<typeof state>): void {
  const { progress, otlpProblem, priceProblems } = Object.assign(state, change);
  void host.progress({
    ...progress,
    problems: progress.problems.concat(otlpProblem ?? [], priceProblems),
  });
}

/** The events of one write cross to the main thread together. */
function emit(event: EngineEvent): void {
  if (unsent.push(event) > 1) return;
  queueMicrotask(() => {
    const events = unsent;
    void host.emit(events);
    void transfers.then(({ otlp }) => events.forEach((one) => otlp.notice(one)));
    unsent = [];
  });
}

async function answer(call: RouteCall, id: number): Promise<RouteResult> {
  const controller = new AbortController();
  requests.set(id, controller);
  try {
    return await (await api).answer(call, controller.signal);
  } finally {
    requests.delete(id);
  }
}
