import type { EngineClient } from '../attach';
import type { CallListing } from '../model/api';
import { plural } from '../model/format';
import { callsOfLaunch } from './cost-line';
import { inertLines } from './inert';

/** A title or a token count that the recording lacks does not change how a run goes. */
function hasStrayed({ kind, status }: CallListing): boolean {
  return (kind === 'step' || kind === 'compaction') && status !== null && status >= 400;
}

/** How a replay went, with the diff of the first request that strayed. */
export async function reportReplay(engine: EngineClient, launchId: string) {
  const calls = await callsOfLaunch(engine, launchId);
  const replayed = calls.filter(({ kind, status }) => kind !== 'other' && status === 200);
  const strayed = calls.filter(hasStrayed);
  const line = `Tracepane: replayed ${plural(replayed.length, 'call')} at no cost`;
  const first = strayed.at(-1);
  if (!first) return { text: `${line}.`, hasStrayed: false };

  const { reply } = await engine.api.get('/api/calls/:id', { id: first.id });
  const diff = inertLines(reply?.error?.message ?? '');
  return {
    text: `${diff}\n${line}; ${plural(strayed.length, 'request')} strayed.`,
    hasStrayed: true,
  };
}
