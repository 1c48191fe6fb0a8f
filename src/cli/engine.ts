import { setTimeout as sleep } from 'node:timers/promises';
import { ensureEngine, findEngine, type EngineClient } from '../attach';
import { dataDirectory, demoDirectory } from '../config/paths';
import { SECOND } from '../model/units';
import { environmentWith, type HistoryFlags } from './options';

const POLL_INTERVAL = 50;
/** An engine that is never at rest must not hold a command up for ever. */
const SETTLE_TIMEOUT = 20 * SECOND;

async function reach(flags: HistoryFlags): Promise<EngineClient> {
  const { demo } = flags;
  const dataDir = await dataDirectory(process.env, flags);
  const running = await findEngine(demo ? demoDirectory(dataDir) : dataDir);
  const env = environmentWith(flags);
  return running ?? ensureEngine({ dataDir, distDir: __dirname, env, demo, temporary: true });
}

/** A temporary engine stays for as long as an event stream is open. */
async function hold(engine: EngineClient): Promise<EngineClient> {
  try {
    await engine.events(() => undefined);
    return engine;
  } catch (error) {
    engine.close();
    throw error;
  }
}

/** A call is pending for as long as it streams, and needs no waiting for. */
async function isSettled(engine: EngineClient, pending: number): Promise<boolean> {
  if (pending === 0) return true;
  return pending <= (await engine.api.get('/api/calls', { q: 'is:running', limit: 1 })).total;
}

/** Until then, lists and totals would leave calls out. */
export async function caughtUp(engine: EngineClient): Promise<void> {
  const deadline = performance.now() + SETTLE_TIMEOUT;
  let hasExplained = false;
  for (;;) {
    const { indexing, pending, problems, transcripts } = await engine.status();
    const isLate = performance.now() > deadline;
    const isBehind = indexing ?? transcripts?.reading;
    if (!isBehind && (isLate || (await isSettled(engine, pending)))) return;
    if (isLate && problems.length > 0) throw new Error(problems.join('\n'));
    const cause = indexing
      ? 'The index is being rebuilt from the journals'
      : 'Transcripts are being read';
    if (isLate && !hasExplained) console.error(`${cause}…`);
    hasExplained = isLate;
    await sleep(POLL_INTERVAL);
  }
}

/** Gives a command the history. When no engine runs, one is started for as long as `use` takes. */
export async function withEngine<T>(
  flags: HistoryFlags,
  use: (engine: EngineClient) => Promise<T>,
): Promise<T> {
  // Another command's temporary engine may leave just as this one finds it.
  const engine = await hold(await reach(flags)).catch(async () => hold(await reach(flags)));
  try {
    await caughtUp(engine);
    return await use(engine);
  } finally {
    engine.close();
  }
}

const SHORT_ID_LENGTH = 8;

export const SESSION_ARGUMENT = 'its id, the start of its id, or "last"';

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}
